"""All that one environment of one host is made from, down to the files."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from labrig.component.recipes import WheelBuild
from labrig.errors import HostError, Problem
from labrig.fetch.build_cache import BuildCache
from labrig.inputs.lock import PACKAGES, SOURCE, Pin
from labrig.locking import metadata
from labrig.locking.checkouts import Required, required_by
from labrig.locking.index import Indexes, Release
from labrig.locking.resolution import Resolution
from labrig.locking.source_cache import SourceCache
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
    """As one plan has it. `asked` is how the lock knows its packages, if it has any."""

    def __init__(self, site: Site, stack: Stack) -> None:
        self.stack = stack
        self.recipes, self.builds = stack.recipes, builds_of(stack)
        self.checkouts = trees.checkouts_of(stack)
        self.cache = BuildCache.of(site.root, stack.context.settings)
        self.request = environment_request(stack, self.builds, site.tasks) or PackagesRequest()
        self.parts = self.request.parts
        self.asked = packages_asked(self.parts, stack.context.system.kind) if self.parts else {}
        self.of_a_sibling = versions_of_a_sibling(stack, self.asked, site.tasks) if self.parts else {}

    @property
    def locked(self) -> dict[str, str]:
        return locked_versions(self.stack.lock, self.asked)

    @property
    def live(self) -> Mapping[str, str]:
        generation = self.stack.context.installation.live.get((self.stack.name, SLOT))
        versions: Mapping[str, str] = generation.record.get("packages", {}) if generation else {}
        return versions

    def held(self, plan: HostPlan) -> dict[str, str]:
        """The lock's versions; or else those that are live for these very settings."""
        live = (pin.chosen for pin in plan.pins if (pin.name, pin.asked) == (PACKAGES, masked(self.asked)))
        return self.locked or dict(next(live, {}))

    def packages_named(self, names: Collection[str]) -> set[str]:
        """A component stands for the packages that it asks for by name."""
        indexes = [index for name, part in self.parts.items() if name in names for index in part.indexes]
        return {*names, *(package_of(it) for index in indexes for it in index.requirements)}


@dataclass
class Resolved:
    """`unseen` are the built components and applications whose dependencies nothing could tell yet."""

    releases: list[Release] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    unseen: list[str] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)


class EnvironmentResolver:
    """Resolves each distinct environment once, however many hosts have it."""

    def __init__(self, source_cache: SourceCache, report: Callable[[str], None]) -> None:
        self._source_cache, self._say = source_cache, report
        self._known: dict[str, Resolved | HostError] = {}
        self._needs: dict[str, list[str] | None] = {}
        self._required: dict[str, Required] = {}

    def source_pins(self, environment: Environment, indexes: Indexes, notes: list[Problem]) -> Iterator[Pin]:
        """The commits of branches, and the hashes of the archives that nothing has pinned."""
        for name, build in environment.builds.items():
            live = environment.stack.live_parts.get(name, {})
            pins = build.pins(live if live.get("artefact") == build.artefact else {})
            yield from self._completed(pins, build.sources, indexes, notes)
            unlocked: list[Problem] = []
            yield from self._completed(pins, build.chosen.files, indexes, unlocked)
            # A deploy does without a wheel that it can replace.
            notes += [replace(it, needs_action=not build.has_a_fallback) for it in unlocked]
        for name, checkout in environment.checkouts.items():
            pins = trees.source_pins(checkout, environment.stack.live_parts.get(name, {}))
            yield from self._completed(pins, (tree.source for tree in checkout.trees), indexes, notes)

    def moved_files(self, environment: Environment, indexes: Indexes, names: Collection[str]) -> Iterator[Pin]:
        """The prebuilt files of these components that their publishers have replaced since they were locked."""
        for name in environment.builds.keys() & names:
            for file in environment.builds[name].prebuilt:
                if file.asked and file.sha256:
                    with suppress(HostError):  # a file that is gone has no successor
                        sha256 = self._sha256_of(replace(file, sha256=None), indexes)
                        if sha256 != file.sha256:
                            yield Pin(SOURCE, file.asked, {"sha256": sha256, "moved": True})

    def _sha256_of(self, source: Source, indexes: Indexes) -> str:
        return indexes.located(source).sha256 or self._source_cache.get(source, indexes)[1]

    def _completed(
        self, pins: list[Pin], sources: Iterable[Source], indexes: Indexes, notes: list[Problem]
    ) -> Iterator[Pin]:
        yield from pins
        for source in sources:
            if source.asked and not source.sha256 and all(pin.asked != source.asked for pin in pins):
                try:
                    yield Pin(SOURCE, source.asked, {"sha256": self._sha256_of(source, indexes)})
                except HostError as error:
                    message = f"{source.name} has no hash yet: {' '.join([str(error), *error.evidence[-1:]])}"
                    notes.append(Problem("no-hash", message, "it is locked at its first use"))

    def packages(
        self, environment: Environment, indexes: Indexes, held: Mapping[str, str], preferred: Mapping[str, str]
    ) -> Resolved:
        built = [name for name, recipe in environment.recipes.items() if isinstance(recipe, WheelBuild)]
        needs = {name: self._needs_of(environment, name, indexes) for name in built}
        required = {name: self._required_by(environment, name, indexes) for name in environment.checkouts}
        wanted = [[name, dump(part.indexes), part.constraints] for name, part in environment.parts.items()]
        optional = [name for name in environment.parts if _is_optional(environment.stack, name)]
        base, locked = environment.request.base_packages, environment.locked
        key = key_of(repr(indexes), wanted, optional, base, needs, required, held, preferred, locked)
        if key not in self._known:
            self._say(f"resolving {', '.join(environment.parts)} for {environment.stack.platform['system']}")
            try:
                resolution = Resolution(indexes, environment.request, held, preferred)
                self._known[key] = _follow(resolution, environment, needs, required, held or locked)
            except HostError as error:
                self._known[key] = error
        if isinstance(answer := self._known[key], HostError):
            raise answer
        return answer

    def _required_by(self, environment: Environment, name: str, indexes: Indexes) -> Required:
        if (contents := environment.parts[name].contents) not in self._required:
            self._required[contents] = required_by(environment.checkouts[name], self._source_cache, indexes)
        return self._required[contents]

    def _needs_of(self, environment: Environment, name: str, indexes: Indexes) -> list[str] | None:
        build = environment.builds[name]
        if build.artefact not in self._needs:
            self._needs[build.artefact] = next(
                (it for it in self._ask(environment, build, indexes) if it is not None), None
            )
        return self._needs[build.artefact]

    def _ask(self, environment: Environment, build: Build, indexes: Indexes) -> Iterator[list[str] | None]:
        """The finished build knows best. After it come the files that are cheapest to fetch."""
        if entry := environment.cache.checked(build.artefact, lambda _: None):
            yield metadata.requirements_of_build(entry.path)
        for source in (*build.sources, *build.prebuilt):
            if source.local and source.local.is_file():
                yield metadata.requirements_of(source.local)
            elif source.kind in ("sdist", "archive", "wheel"):
                with suppress(HostError):
                    yield metadata.requirements_of(self._source_cache.get(indexes.located(source), indexes)[0])


def _follow(
    resolution: Resolution,
    environment: Environment,
    needs: Mapping[str, list[str] | None],
    required: Mapping[str, Required],
    known: Mapping[str, str],
) -> Resolved:
    """`known` are the packages that this environment has been seen to need."""
    resolved = Resolved(unseen=[name for name, found in needs.items() if found is None])
    resolved.unseen += [name for name, found in required.items() if not found.whole]
    lines = {name: [environment.parts[name].requirement] for name in needs}
    lines |= {name: found.lines for name, found in required.items() if found.lines}
    for name, found in needs.items():
        part = environment.parts[name]
        resolution.expect_built(part.requirement, part.replaces, found or ())
    for name, part in environment.parts.items():
        try:
            resolution.install(name, [default_index(lines[name])] if name in lines else part.indexes)
        except HostError as error:
            if not _is_optional(environment.stack, name):
                raise
            message = "\n".join([str(error), *error.evidence])
            resolved.notes.append(Problem("left-out", message, f"mend that, or put {name} in stack_exclude"))
    if resolved.unseen and (rest := sorted(known.keys() - resolution.releases.keys())):
        resolution.install(f"what {', '.join(resolved.unseen)} may need", [default_index(rest)])
    resolution.return_to_held()
    resolved.releases = list(resolution.releases.values())
    resolved.versions = {name: version for name, version in resolution.versions.items() if version}
    return resolved


def _is_optional(stack: Stack, name: str) -> bool:
    """As on a host: what `auto` chose may be left out of a first install."""
    needed = stack.listed | stack.live_parts.keys()
    return name in stack.chosen and name not in needed
