"""Plans how a host gets the result of a recipe: from a cache, a download or a compile."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from labrig.component.jobs import as_locked, job
from labrig.component.recipes import BinaryArchive, Recipe, WheelBuild
from labrig.errors import HostError, PlanAgain, Refusal, Rejected
from labrig.inputs.lock import SOURCE, Pin
from labrig.plan.builds.compile import Compile
from labrig.plan.builds.keys import artefact_name
from labrig.plan.parts import packages_request
from labrig.plan.stack import Stack
from labrig.shared.records import PartRecord
from labrig.shared.requests import ArtefactRequest, CompileWheel, DownloadArchives, DownloadWheel, Part
from labrig.shared.sources import Source
from labrig.versions import minor, within
from labrig.work.steps import Remote, Step

PREBUILT_ONLY, FROM_SOURCE = "prebuilt-only", "source"


@dataclass(frozen=True)
class Option:
    """One way to get a component, and the artefact name that its result is stored under.

    It is a download of the `files`, or else a compile. `targets` are the GPUs that a download must contain code for.
    """

    artefact: str
    files: tuple[Source, ...] = ()
    targets: tuple[str, ...] = ()
    evidence: str | None = None


class Build:
    """One component's recipe on one host.

    `sources` are what a compile would use, and `prebuilt` the files that `build_policy` allows in its place.
    `chosen` is the option that the host takes, and `rejections` say why others have failed in this run.
    """

    def __init__(self, stack: Stack, name: str, recipe: Recipe) -> None:
        self._stack, self._context, self._name, self._recipe = stack, stack.context, name, recipe
        self.compile = Compile(stack, name, recipe)
        self.may_compile = self._context.settings["build_policy"] != PREBUILT_ONLY
        self.sources = [as_locked(source, stack.lock) for source in recipe.sources]
        if isinstance(recipe, BinaryArchive):
            downloads, self.sources = [self._option(tuple(self.sources), key_sources=self.sources)], []
        else:
            downloads = self._wheels(recipe) if isinstance(recipe, WheelBuild) else []
        self.prebuilt = [file for option in downloads for file in option.files]

        rejected = self._context.run_state.rejected
        self.rejections = [rejected[option.artefact] for option in downloads if option.artefact in rejected]
        self._downloads = [option for option in downloads if option.artefact not in rejected] or (
            [] if self.sources else downloads[-1:]
        )
        self._compiled = [self._option((), key_sources=self.sources[:1])] if self.sources else []
        self.chosen = self._choose()
        self.artefact = self.chosen.artefact

    def _option(self, files: tuple[Source, ...], key_sources: Sequence[Source]) -> Option:
        return Option(artefact_name(self._stack, self._name, self._recipe, key_sources), files)

    def _wheels(self, recipe: WheelBuild) -> list[Option]:
        if self.sources and self._context.settings["build_policy"] == FROM_SOURCE:
            return []
        options, stack = [], self._stack
        for wheel in recipe.prebuilt:
            if within(minor(stack.python_version), wheel.python):
                file = as_locked(wheel.source.on(stack.platform), stack.lock)
                option = self._option((file,), key_sources=[*self.sources[:1], file])
                options.append(replace(option, targets=wheel.targets or recipe.targets, evidence=wheel.evidence))
        return options

    def _choose(self) -> Option:
        """Return the option to use. A stored compile beats a stored wheel, because it is made where a wheel fails."""
        live = self._stack.live_parts.get(self._name, {}).get("artefact")
        options = [*self._compiled, *self._downloads]
        available = [option for option in options if option.artefact == live]
        available = available or [option for option in options if self.is_stored(option.artefact)]
        return (available or self._downloads or self._compiled)[0]

    def is_stored(self, artefact: str) -> bool:
        return self._context.installation.has_build(artefact) or self._is_in_fleet_cache(artefact)

    def _is_in_fleet_cache(self, artefact: str) -> bool:
        run_state = self._context.run_state
        return artefact in run_state.cached and artefact not in run_state.abandoned

    @property
    def is_live(self) -> bool:
        return bool(self._stack.live_parts.get(self._name, {}).get("artefact") == self.artefact)

    @property
    def needs_a_compile(self) -> bool:
        return not self.chosen.files and not self.is_stored(self.artefact)

    @property
    def has_a_fallback(self) -> bool:
        """Return whether another option remains if the chosen download fails."""
        return bool(self.chosen.files) and len(self._downloads) + (self.may_compile and len(self._compiled)) > 1

    @property
    def origin(self) -> str:
        return " and ".join(file.name for file in self.chosen.files)

    def added_to(self, part: Part) -> Part:
        hashes = {source.name: source.sha256 for source in (*self.sources, *self.chosen.files) if source.sha256}
        # A recipe without targets has none in its key, so a host with other cards may have stored the wheel.
        unchecked = () if self._recipe.targets else self.chosen.targets
        return replace(
            part, artefact=self.artefact, hashes=hashes, has_a_fallback=self.has_a_fallback, unchecked_targets=unchecked
        )

    def pins(self, live_part: PartRecord) -> list[Pin]:
        """Return pins with the commit or hash of each source that nothing had pinned."""
        hashes = {live_part.get("source") or "": live_part.get("sha256")} | dict(live_part.get("hashes", {}))
        return [
            Pin(SOURCE, source.asked, {"commit": source.commit} if source.commit else {"sha256": hashes[source.name]})
            for source in (*self.sources, *self.chosen.files)
            if source.asked and (source.commit or source.name in hashes)
        ]

    def plan(self, optional: tuple[str, ...]) -> tuple[str, list[Step]]:
        """Return the plan's `how`, and the steps that get the build. Only a compile adds the steps of the choice."""
        name, artefact = self._name, self.artefact
        if self._context.installation.has_build(artefact):
            return "cache", []

        def step(action: str, why: str, run: Callable[[Remote], None]) -> Step:
            return Step(f"{action} {artefact}", f"{action} {name}", why, run, optional=optional, makes=artefact)

        if self._is_in_fleet_cache(artefact):
            return "cache", [step("Fetch", "the build cache already has this build", _replan_without_cache)]
        if files := self.chosen.files:
            how = "wheel" if files[0].kind == "wheel" else "download"
            return how, [step("Download", self.origin, self._download)]
        if not self.may_compile:  # `within_limits` lets a live build pass
            message = f"the build of {name} is missing from every cache, and build_policy is {PREBUILT_ONLY}"
            raise Refusal("compile-forbidden", message, f"set build_policy: prebuilt-first, or exclude {name}")
        minutes = max(1, round(self.compile.seconds / 60))
        why = self.rejections[-1] if self.rejections else "no cached build matches this host and these options"
        why += f"; about {minutes} min with {self.compile.jobs} {'jobs' if self.compile.jobs > 1 else 'job'}"
        setup_steps = [replace(setup, optional=optional) for setup in self._stack.chosen[name].steps]
        return "build", [*setup_steps, replace(step("Compile", why, self._compile), compiles=True)]

    def _download(self, remote: Remote) -> None:
        common = vars(self._request(self.chosen.files, self.chosen.targets))
        python = packages_request(self._stack, ()).python
        try:
            is_archive = isinstance(self._recipe, BinaryArchive)
            self._run_job(remote, DownloadArchives(**common) if is_archive else DownloadWheel(**common, python=python))
        except HostError as error:
            if not self.has_a_fallback or type(error) is not HostError:
                raise
            message = f"the prebuilt {self._name} cannot be used: {error}"
            raise Rejected(self.artefact, message, error.evidence, error.log) from error

    def _compile(self, remote: Remote) -> None:
        self._run_job(remote, self.compile.request(self._request(self.sources, self._recipe.targets)))

    def _request(self, sources: Sequence[Source], targets: tuple[str, ...]) -> ArtefactRequest:
        disk = self._recipe.disk_megabytes
        return ArtefactRequest(artefact=self.artefact, sources=tuple(sources), targets=targets, disk_megabytes=disk)

    def _run_job(self, remote: Remote, request: ArtefactRequest) -> None:
        downloads = isinstance(request, CompileWheel) or not request.sources[0].local
        job(self._context, self.artefact, request, downloads=downloads, sources=request.sources)(remote)


def builds_of(stack: Stack) -> dict[str, Build]:
    return {name: Build(stack, name, recipe) for name, recipe in stack.recipes.items()}


def _replan_without_cache(_: Remote) -> None:
    """Ask for a new plan. A step that `makes` an artefact runs only if no cache could supply the artefact."""
    raise PlanAgain("the cached build is missing or incomplete, so labrig plans again")
