"""Sizes one recipe's compile for one host, and makes the worker's request for it."""

from labrig.component.recipes import JOBS, CMakeBuild, Recipe, WheelBuild
from labrig.plan.builds.costs import compile_time
from labrig.plan.parts import packages_request
from labrig.plan.stack import Stack
from labrig.shared.requests import ArtefactRequest, CompilePrograms, CompileRequest, CompileWheel

_SHARE_OF_MEMORY = 0.85


class Compile:
    def __init__(self, stack: Stack, name: str, recipe: Recipe) -> None:
        self._stack, self._context, self._recipe = stack, stack.context, recipe
        times = compile_time(self._context, name, stack.chosen[name], len(recipe.targets))
        self.job_seconds, self._least_seconds, most_jobs = times
        gigabytes, machine = self._context.settings["build_memory_gb"], self._context.machine
        self._memory_megabytes = int(gigabytes * 1024 if gigabytes else machine.ram_mb * _SHARE_OF_MEMORY)
        self.fitting_jobs = max(1, min(machine.cpus, self._memory_megabytes // recipe.megabytes_per_job))
        """How many jobs of this size the host has cores and memory for."""
        self.jobs = int(recipe.env.get(JOBS, min(self.fitting_jobs, most_jobs or self.fitting_jobs)))

    @property
    def seconds(self) -> float:
        """Return how long the compile takes if nothing else runs on the host."""
        return max(self._least_seconds, self.job_seconds / min(self.jobs, self._context.machine.cpus))

    def env(self) -> dict[str, str]:
        toolkit, defaults = self._recipe.toolkit, {}
        if isinstance(self._recipe, WheelBuild):
            defaults = {JOBS: str(self.jobs)} | (self._context.system.toolkit_variables(toolkit) if toolkit else {})
        return {**defaults, **self._recipe.env}

    def request(self, artefact: ArtefactRequest) -> CompileRequest:
        recipe, stack = self._recipe, self._stack
        assert isinstance(recipe, (CMakeBuild, WheelBuild))
        common = CompileRequest(
            **vars(artefact),
            patches=recipe.patches,
            arguments=recipe.arguments,
            options=recipe.options,
            env={**recipe.tuning, **self.env()} if isinstance(recipe, CMakeBuild) else self.env(),
            toolkit=recipe.toolkit,
            toolset=self._context.system.toolset(recipe.toolkit),
            jobs=self.jobs,
            jobs_are_fixed=JOBS in recipe.env,
            job_seconds=self.job_seconds,
            least_seconds=self._least_seconds,
            megabytes_per_job=recipe.megabytes_per_job,
            memory_megabytes=self._memory_megabytes,
        )
        if isinstance(recipe, CMakeBuild):
            prefix = recipe.exported_prefix
            return CompilePrograms(**vars(common), programs=recipe.programs, fork=recipe.fork, exported_prefix=prefix)
        packages = packages_request(stack, recipe.against)
        new = {name: part for name, part in packages.parts.items() if stack.is_new(name)}
        env = {variable: value for name in new for variable, value in stack.chosen[name].env.items()}
        return CompileWheel(
            **vars(common) | vars(packages),
            folder=recipe.folder,
            requires=recipe.requires,
            vendored=recipe.vendored,
            many_jobs=recipe.many_jobs,
            prechecks={name: part.proof for name, part in new.items() if part.proof},
            precheck_env=env | stack.context.settings["runtime_env"],
        )
