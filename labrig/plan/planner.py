"""Plans one host."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from labrig.catalogue import Catalogue
from labrig.component import gpus
from labrig.component.choices import DriverChoice
from labrig.component.context import Context, RunState
from labrig.component.loader import Tasks
from labrig.component.options import prefix_of
from labrig.component.recipes import BinaryArchive, CMakeBuild, Recipe
from labrig.component.validation import check_choice
from labrig.errors import Problem, Refusal
from labrig.inputs.lock import Lock
from labrig.inputs.proxy import download_env
from labrig.inputs.settings import Settings
from labrig.machine.installation import Installation
from labrig.machine.model import Machine
from labrig.plan import holds, huggingface, publishing
from labrig.plan.applications import environments_of, live_applications
from labrig.plan.builds.build import builds_of
from labrig.plan.builds.limits import PREBUILT_FAILED, within_limits
from labrig.plan.entries import entry_of
from labrig.plan.estimate import Estimator
from labrig.plan.generation_steps import environment_title, explain_generations
from labrig.plan.labrig_env import plan_labrig_env
from labrig.plan.launchers import plan_launchers
from labrig.plan.metrics import plan_metrics
from labrig.plan.model import NO_DRIVER, EnvironmentPlan, HostPlan, SlotPlan
from labrig.plan.packages import adopted_torch, adoption
from labrig.plan.packages.environment import plan_environment
from labrig.plan.programs import plan_program
from labrig.plan.services import plan_services
from labrig.plan.stack import Stack, choose_stack
from labrig.plan.system_components import plan_system_components
from labrig.plan.system_packages import plan_system_packages
from labrig.prerequisites.tools import merge_tool_steps
from labrig.shared.paths import ADOPTED, DEFAULT_ENVIRONMENT
from labrig.shared.records import RECORD_FORMAT, Record
from labrig.shared.sources import Source, SourceRequest
from labrig.systems import system_of
from labrig.work.steps import Step

# A component that is skipped for one of these reasons could be installed, so the plan reports it.
_WORTH_REPORTING = ("missing-tools", PREBUILT_FAILED)
_REMOVED = {"how": "remove", "why": "no longer in the stack"}


@dataclass(frozen=True)
class Planner:
    site: Path
    catalogue: Catalogue
    tasks: Tasks
    lock: Lock

    def detect(self, machine: Machine, settings_for: Callable[[Sequence[str]], Settings]) -> Settings:
        """Return the host's settings once it has joined the groups for its hardware."""
        return settings_for(self.detected_groups(machine, settings_for(())))

    def detected_groups(self, machine: Machine, settings: Settings) -> Sequence[str]:
        try:
            cards = gpus.select(gpus.identify(machine, settings, self.catalogue), settings)
            return gpus.detected_groups(system_of(machine, self.catalogue).kind, machine.wsl, cards)
        except Refusal:
            return ()  # `plan` meets the same refusal, and reports it

    def plan(
        self, machine: Machine, settings: Settings, sources: Mapping[SourceRequest, Source], run_state: RunState
    ) -> HostPlan:
        processor = "" if machine.processor == "x86_64" else f" on {machine.processor}"
        plan = HostPlan(f"{machine.release}{processor}, {machine.cpus} CPUs, {machine.ram_mb / 1024:.0f} GB")
        try:
            context = self._plan_hardware(plan, machine, settings, run_state)
            plan.applications = live_applications(context.installation)
            if holds.is_held(context.installation, settings):
                holds.apply_hold(plan, context.installation)
                _check_owner(plan, context, has_stack=False)
                plan.worker_python = worker_python(context)
                return plan
            as_set = environments_of(settings, self.tasks, self.catalogue)
            choose = partial(self._choose, sources=sources)
            environments = publishing.with_ipykernel(as_set, context, self.tasks.applications, choose)
            stacks = [
                self._choose(name, replace(context, settings=environment_settings), sources)
                for name, environment_settings in environments.items()
            ]
            plan.stacks, plan.download_env = stacks, download_env(settings)
            choices = [choice for stack in stacks for choice in stack.chosen.values()]
            plan.pins += [pin for choice in choices for pin in choice.source_pins]
            # A recipe's steps are added with its compile, so that they delay nothing else.
            without_recipe = [choice for choice in choices if not isinstance(choice.install, Recipe)]
            plan.steps += [step for choice in without_recipe for step in choice.steps]
            plan_system_packages(plan, context)
            estimator = Estimator()
            slots = [
                (stack.name, slot) for stack in stacks for slot in self._plan_stack(plan, stack, context, estimator)
            ]
            wanted = {(name, slot.slot) for name, slot in slots if slot.slot != ADOPTED}
            plan.steps += [step for _, slot in slots for step in slot.steps]
            _list_applications(plan, [stack.name for stack in stacks if stack.name in self.tasks.applications])
            plan_labrig_env(plan, context, wanted)
            later = _group_compiles([step for _, slot in slots for step in slot.later_steps])
            plan.steps += merge_tool_steps(context, later, plan.steps)
            plan_launchers(plan, context, wanted)
            adoption.plan_releases(plan, context, self.tasks)
            for stack in stacks:
                afterwards = (step for choice in stack.chosen.values() for step in choice.afterwards)
                plan.steps += (replace(step, environments=(stack.name,)) for step in afterwards)
            plan_services(plan, context)
            publishing.plan_publishing(plan, context)
            huggingface.plan_models(plan, context)
            plan_metrics(plan, context, worker_python(context, stacks))
            plan_system_components(plan, context, self.tasks)
            if context.installation.hold:  # or the hold would apply again if the old settings came back
                plan.steps.append(holds.release_step(context, "the settings have changed since the rollback"))
            plan.steps = sorted(_deduplicate(plan.steps), key=lambda step: step.runs_last)
            plan.worker_python, plan.estimate = worker_python(context, stacks), estimator.estimate(context, plan.steps)
            _check_owner(plan, context, has_stack=bool(wanted or context.installation.live or plan.changes))
            _check_root(plan, context)
            if not plan.driver.usable:
                plan.steps = list(plan.driver.steps)
                plan.stopped = None if plan.steps else "deferred"
        except Refusal as refusal:
            plan.stopped, plan.steps, plan.pins = "refused", [], []
            plan.problems.insert(0, refusal.problem)
        return plan

    def _plan_hardware(self, plan: HostPlan, machine: Machine, settings: Settings, run_state: RunState) -> Context:
        system = system_of(machine, self.catalogue)
        plan.gpus = gpus.identify(machine, settings, self.catalogue)
        plan.gpus = gpus.select(plan.gpus, settings)
        gpus.check_supported(plan.gpus, settings)
        plan.problems += gpus.advice(plan.gpus, machine, settings)
        used = tuple(gpu for gpu in plan.gpus if gpu.used)
        context = Context(machine, system, self.catalogue, settings, self.site, used, NO_DRIVER, run_state)
        plan.root, plan.live = context.root, context.installation.summary()
        if not system.is_absolute(context.root):
            message = f"install_root is {settings['install_root']}, which is not an absolute path on {machine.release}"
            raise Refusal("wrong-root", message, "set a path for each system, in group_vars/linux.yml and windows.yml")
        check_formats(context.installation)
        if used:
            names = [f"{system.kind}_{'vulkan' if context.vulkan_only else context.vendor}", context.vendor]
            task = next(self.tasks.drivers[name] for name in names if name in self.tasks.drivers)
            plan.driver = task.choose(context)
            check_choice(task.name, plan.driver, DriverChoice, context)
            plan.steps += plan.driver.steps
            plan.problems += plan.driver.notes
        return replace(context, driver=plan.driver)

    def _choose(self, environment: str, context: Context, sources: Mapping[SourceRequest, Source]) -> Stack:
        def choose(stack_context: Context) -> Stack:
            return within_limits(partial(choose_stack, environment, stack_context, self.tasks, self.lock, sources))

        with adoption.adopting(environment, context, self.tasks) as stack_context:
            return adopted_torch.choose(stack_context, choose)

    def _plan_stack(self, plan: HostPlan, stack: Stack, host: Context, estimator: Estimator) -> list[SlotPlan]:
        """Add an environment's components to the plan, and return the plans of its generations."""
        context = stack.context
        shares_vendor = any(not gpu.used and gpu.vendor == context.vendor for gpu in plan.gpus)
        env = gpus.visible_devices_env(context.gpus) if shares_vendor else {}
        for choice in stack.chosen.values():
            env |= choice.env
            plan.problems += [note for note in choice.notes if note not in plan.problems]
        env |= huggingface.variables(context, host) | context.settings["runtime_env"]

        builds = builds_of(stack)
        plan.artefacts += [build.artefact for build in builds.values()]
        plan_packages = adoption.plan_adoption if context.adopted else plan_environment
        slots = list(filter(None, [plan_packages(stack, builds, env, self.tasks)]))
        for name, recipe in stack.recipes.items():
            if isinstance(recipe, (CMakeBuild, BinaryArchive)):
                slots.append(plan_program(stack, name, recipe, builds[name], env))

        entries = {
            name: entry_of(choice, builds.get(name), context.settings.values.get(f"{prefix_of(name)}_build_env", {}))
            for name, choice in stack.chosen.items()
        }
        for name, problem in stack.skipped.items():
            entries[name] = {"how": "skip", "why": problem.message}
            if problem.code in _WORTH_REPORTING:
                plan.problems.append(Problem("left-out", f"{name} is left out: {problem.message}", problem.remedy))
        kept = {name for name, choice in stack.chosen.items() if choice.how == "keep"}
        for slot in slots:
            for steps in (slot.steps, slot.later_steps):
                steps[:] = [_in_environment(step, stack.name) for step in steps]
            plan.pins += slot.pins
            kept |= slot.kept
            for name in slot.entries.keys() & entries.keys():
                entries[name] |= slot.entries[name]
                if source := stack.live_parts.get(name, {}).get("source"):
                    entries[name]["source"] = source
        for name in kept & entries.keys():
            entries[name] |= {"release": release} if (release := stack.live_releases.get(name)) else {}
        for name in stack.live_parts.keys() & self.tasks.components.keys() - stack.chosen.keys():
            entries[name] = dict(_REMOVED)
        proved = [name for name, choice in stack.chosen.items() if choice.proof and name in self.tasks.components]
        # `labrig verify` has no way to act as an install's owner.
        packages = next(filter(None, (slot.packages for slot in slots)), None)
        plan.environments[stack.name] = EnvironmentPlan(entries, env, [] if context.adopted else proved, kept, packages)
        for slot in slots:
            explain_generations(stack, plan.environments[stack.name], slot)
        estimator.add_environment(stack, builds, slots)
        return slots


def _in_environment(step: Step, environment: str) -> Step:
    is_clear = environment == DEFAULT_ENVIRONMENT or step.name.endswith(environment_title(environment))
    return replace(step, name=step.name if is_clear else f"{environment}: {step.name}", environments=(environment,))


def _list_applications(plan: HostPlan, wanted: Sequence[str]) -> None:
    for name in plan.applications:
        plan.environments.setdefault(name, EnvironmentPlan({name: dict(_REMOVED)}))
    plan.applications = list(dict.fromkeys([*wanted, *plan.applications]))


def _group_compiles(steps: Sequence[Step]) -> list[Step]:
    """Sort tools and toolkits first, so that the compiles follow one another in the plan and can run in parallel."""
    return sorted(steps, key=lambda step: (bool(step.awaits), step.compiles))


def _deduplicate(steps: Sequence[Step]) -> list[Step]:
    """Merge the steps that environments share. A merged step is optional only if it is optional for all of them."""
    merged: dict[str, Step] = {}
    for step in steps:
        first = merged.setdefault(step.key, step)
        if first is not step:
            optional = first.optional and step.optional and first.optional + step.optional
            environments = first.environments and step.environments and first.environments + step.environments
            merged[step.key] = replace(first, optional=optional, environments=environments)
    return list(merged.values())


def check_formats(installation: Installation) -> None:
    generations = [*installation.live.values(), *installation.stored.values()]
    records: dict[str, Record] = {generation.name: generation.record for generation in generations}
    records |= {f"the state file of {name}": state_file.record for name, state_file in installation.state_files.items()}
    records |= {
        "the hold record": installation.hold,
        "the history": installation.history,
        "the owner record": installation.owner,
    }
    for name, record in records.items():
        if record.get("format", 0) > RECORD_FORMAT:
            message = f"{name} has format {record['format']}, which a newer labrig wrote"
            raise Refusal("newer-format", message, "upgrade labrig")


def worker_python(context: Context, stacks: Sequence[Stack] = ()) -> str | None:
    """Return the worker's Python. The worker has administrator rights, so `python_path`, perhaps a user's, is last."""
    named = {context.machine.expand(settings["python_path"]) for settings in context.settings.environments().values()}
    chosen = [stack.runtime.interpreter.path for stack in stacks if stack.runtime and stack.runtime.interpreter]
    paths = [*chosen, *(interpreter.path for interpreter in context.machine.interpreters)]
    return min(paths, key=named.__contains__, default=None)


def _check_owner(plan: HostPlan, context: Context, *, has_stack: bool) -> None:
    """Check that the site may use the root, and record its owner before anything else goes into the root."""
    system, root = context.system, context.root
    if not (claimant := context.run_state.claimant) or context.machine.account.is_read_only:
        return
    if not plan.steps and claimant.is_unidentified(context.installation):
        plan.pins = []  # or the site's lock would make it look like a clone next time
        return
    claimant.check(system, root)
    claimant.check_names(system, root, context.settings)
    plan.problems += claimant.former_roots(system, root)
    may_write = context.installation.writable or context.machine.account.administrator
    if has_stack and may_write and (record_step := claimant.recording_step(system, root)):
        before, keys = [*plan.driver.steps, *system.setup_steps(root)], [step.key for step in plan.steps]
        position = max((keys.index(step.key) + 1 for step in before if step.key in keys), default=0)
        plan.steps.insert(position, record_step)


def _check_root(plan: HostPlan, context: Context) -> None:
    installation = context.installation
    if not plan.steps:
        return
    if not installation.writable and not context.machine.account.administrator:
        message = f"{context.root} is not writable, and labrig has no administrator rights here"
        raise Refusal("root-not-writable", message, "set ansible_become: true, or choose another install_root")
    if taken := installation.foreign_folders():
        message = f"{context.root} already contains {', '.join(taken)}, which labrig did not create and would change"
        raise Refusal("root-in-use", message, "set install_root to a new or empty folder")
