"""Resolves one environment of one host to exact sources, packages and files."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from labrig.component.recipes import WheelBuild
from labrig.errors import HostError, Problem
from labrig.fetch import metadata
from labrig.fetch.build_cache import BuildCache
from labrig.fetch.indexes import Indexes, Release
from labrig.inputs.lock import PACKAGES, SOURCE, Pin
from labrig.locking.checkouts import Requirements, checkout_requirements
from labrig.locking.resolution import Resolution
from labrig.locking.source_cache import SourceCache
from labrig.output import console
from labrig.plan.builds.build import Build, builds_of
from labrig.plan.model import HostPlan
from labrig.plan.packages import trees
from labrig.plan.packages.environment import SLOT, environment_request, versions_of_a_sibling
from labrig.plan.packages.locked import locked_versions, packages_asked
from labrig.plan.stack import Stack
from labrig.shared.digest import key_of
from labrig.shared.requests import PackagesRequest, dump
from labrig.shared.requirements import package_of
from labrig.shared.sources import Source
from labrig.shared.specs import default_index
from labrig.shared.url_tokens import masked
from labrig.site.site import Site


class Environment:
    """An environment as one host's plan describes it. `asked` is the lock's key for its packages, if it has any."""

    def __init__(self, site: Site, stack: Stack) -> None:
        self.stack = stack
        self.recipes, self.builds = stack.recipes, builds_of(stack)
        self.checkouts = trees.checkouts_of(stack)
        self.cache = BuildCache.of(site.root, stack.context.settings)
        self.request = environment_request(stack, self.builds, site.tasks) or PackagesRequest()
        self.parts = self.request.parts
        self.asked = packages_asked(self.parts, stack.context.system.platform) if self.parts else {}
        self.sibling_versions = versions_of_a_sibling(stack, self.asked, site.tasks) if self.parts else {}

    @property
    def locked(self) -> dict[str, str]:
        return locked_versions(self.stack.lock, self.asked)

    @property
    def live(self) -> Mapping[str, str]:
        generation = self.stack.context.installation.live.get((self.stack.name, SLOT))
        return generation.record.get("packages", {}) if generation else {}

    def pinned_versions(self, plan: HostPlan) -> dict[str, str]:
        """Return the locked versions, or else the versions that are live for exactly these settings."""
        live = (pin.chosen for pin in plan.pins if (pin.name, pin.asked) == (PACKAGES, masked(self.asked)))
        return self.locked or dict(next(live, {}))

    def packages_named(self, names: Collection[str]) -> set[str]:
        """Return `names`, plus the packages that each component among them requires directly."""
        indexes = [index for name, part in self.parts.items() if name in names for index in part.indexes]
        return {*names, *(package_of(line) for index in indexes for line in index.requirements)}


@dataclass
class Resolved:
    """Resolved packages. `incomplete` names the builds and applications whose dependencies are not all known yet."""

    releases: list[Release] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    incomplete: list[str] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)


class EnvironmentResolver:
    """Resolves each distinct environment once, however many hosts have it."""

    def __init__(self, source_cache: SourceCache) -> None:
        self._source_cache = source_cache
        self._results: dict[str, Resolved | HostError] = {}
        self._wheels: dict[str, list[str] | None] = {}
        self._apps: dict[str, Requirements] = {}

    def source_pins(self, environment: Environment, indexes: Indexes, notes: list[Problem]) -> Iterator[Pin]:
        """Yield pins for the commits of branches, and for the hashes of archives that are not pinned yet."""
        for name, build in environment.builds.items():
            live = environment.stack.live_parts.get(name, {})
            pins = build.pins(live if live.get("artefact") == build.artefact else {})
            yield from self._with_hash_pins(pins, build.sources, indexes, notes)
            unlocked: list[Problem] = []
            yield from self._with_hash_pins(pins, build.chosen.files, indexes, unlocked)
            # A deploy can go on without a prebuilt wheel if the build has a fallback.
            notes += [replace(note, needs_action=not build.has_a_fallback) for note in unlocked]
        for name, checkout in environment.checkouts.items():
            pins = trees.source_pins(checkout, environment.stack.live_parts.get(name, {}))
            yield from self._with_hash_pins(pins, (tree.source for tree in checkout.trees), indexes, notes)

    def replaced_file_pins(self, environment: Environment, indexes: Indexes, names: Collection[str]) -> Iterator[Pin]:
        """Yield pins for the named components' prebuilt files that were replaced upstream after they were locked."""
        for name in environment.builds.keys() & names:
            for file in environment.builds[name].prebuilt:
                if file.asked and file.sha256:
                    with suppress(HostError):  # a deleted file has no new hash
                        sha256 = self._sha256_of(replace(file, sha256=None), indexes)
                        if sha256 != file.sha256:
                            yield Pin(SOURCE, file.asked, {"sha256": sha256, "moved": True})

    def _sha256_of(self, source: Source, indexes: Indexes) -> str:
        return indexes.resolve_source(source).sha256 or self._source_cache.get(source, indexes)[1]

    def _with_hash_pins(
        self, pins: list[Pin], sources: Iterable[Source], indexes: Indexes, notes: list[Problem]
    ) -> Iterator[Pin]:
        yield from pins
        for source in sources:
            if source.asked and not source.sha256 and all(pin.asked != source.asked for pin in pins):
                try:
                    yield Pin(SOURCE, source.asked, {"sha256": self._sha256_of(source, indexes)})
                except HostError as error:
                    message = f"{source.name} has no hash yet: {' '.join([str(error), *error.evidence[-1:]])}"
                    notes.append(
                        Problem(
                            "no-hash", message, "the hash is added to labrig.lock when the file is first downloaded"
                        )
                    )

    def packages(
        self, environment: Environment, indexes: Indexes, pinned: Mapping[str, str], preferred: Mapping[str, str]
    ) -> Resolved:
        built = [name for name, recipe in environment.recipes.items() if isinstance(recipe, WheelBuild)]
        wheels = {name: self._wheel_requirements(environment, name, indexes) for name in built}
        apps = {name: self._app_requirements(environment, name, indexes) for name in environment.checkouts}
        wanted = [[name, dump(part.indexes), part.constraints] for name, part in environment.parts.items()]
        optional = [name for name in environment.parts if _is_optional(environment.stack, name)]
        base, locked = environment.request.base_packages, environment.locked
        key = key_of(repr(indexes), wanted, optional, base, wheels, apps, pinned, preferred, locked)
        if key not in self._results:
            console.line(f"resolving {', '.join(environment.parts)} for {environment.stack.platform['system']}")
            try:
                resolution = Resolution(indexes, environment.request, pinned, preferred)
                self._results[key] = _resolve_parts(resolution, environment, wheels, apps, pinned or locked)
            except HostError as error:
                self._results[key] = error
        if isinstance(result := self._results[key], HostError):
            raise result
        return result

    def _app_requirements(self, environment: Environment, name: str, indexes: Indexes) -> Requirements:
        if (contents := environment.parts[name].contents) not in self._apps:
            self._apps[contents] = checkout_requirements(environment.checkouts[name], self._source_cache, indexes)
        return self._apps[contents]

    def _wheel_requirements(self, environment: Environment, name: str, indexes: Indexes) -> list[str] | None:
        build = environment.builds[name]
        if build.artefact not in self._wheels:
            answers = self._read_metadata(environment, build, indexes)
            self._wheels[build.artefact] = next((lines for lines in answers if lines is not None), None)
        return self._wheels[build.artefact]

    def _read_metadata(self, environment: Environment, build: Build, indexes: Indexes) -> Iterator[list[str] | None]:
        """Yield a build's requirements from each available file: the finished build, then the cheapest to fetch."""
        if cached := environment.cache.get_verified(build.artefact, lambda _: None):
            yield metadata.requirements_of_build(cached.path)
        for source in (*build.sources, *build.prebuilt):
            if source.local and source.local.is_file():
                yield metadata.requirements_of(source.local)
            elif source.kind in ("sdist", "archive", "wheel"):
                with suppress(HostError):
                    yield metadata.requirements_of(self._source_cache.get(indexes.resolve_source(source), indexes)[0])


def _resolve_parts(
    resolution: Resolution,
    environment: Environment,
    wheels: Mapping[str, list[str] | None],
    apps: Mapping[str, Requirements],
    known: Mapping[str, str],
) -> Resolved:
    """Resolve the parts in install order. `known` are the packages that the environment is known to need."""
    resolved = Resolved(incomplete=[name for name, dependencies in wheels.items() if dependencies is None])
    resolved.incomplete += [name for name, app in apps.items() if not app.is_complete]
    lines = {name: [environment.parts[name].requirement] for name in wheels}
    lines |= {name: app.lines for name, app in apps.items() if app.lines}
    for name, dependencies in wheels.items():
        part = environment.parts[name]
        resolution.expect_built(part.requirement, part.replaces, dependencies or ())
    for name, part in environment.parts.items():
        try:
            resolution.install(name, [default_index(lines[name])] if name in lines else part.indexes)
        except HostError as error:
            if not _is_optional(environment.stack, name):
                raise
            message = "\n".join([str(error), *error.evidence])
            resolved.notes.append(Problem("left-out", message, f"fix the error, or put {name} in stack_exclude"))
    if resolved.incomplete and (missing := sorted(known.keys() - resolution.releases.keys())):
        resolution.install(f"what {', '.join(resolved.incomplete)} may need", [default_index(missing)])
    resolution.restore_pinned()
    resolved.releases = list(resolution.releases.values())
    resolved.versions = {name: version for name, version in resolution.versions.items() if version}
    return resolved


def _is_optional(stack: Stack, name: str) -> bool:
    """Return whether a component may be left out. As on a host, a first install can omit what `auto` chose."""
    needed = stack.listed | stack.live_parts.keys()
    return name in stack.chosen and name not in needed
