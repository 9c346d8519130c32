"""Fills a wheelhouse with everything that a set of hosts would download."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from labrig.component.recipes import BinaryArchive, WheelBuild
from labrig.errors import HostError, Problem
from labrig.fetch import archives
from labrig.fetch.indexes import File, Indexes, Release
from labrig.inputs.lock import HASHES
from labrig.inputs.manifest import BUILDS
from labrig.inputs.proxy import proxy_env
from labrig.locking.environments import Environment
from labrig.locking.lock_diff import HostResult
from labrig.locking.needs import as_offline, offline_needs
from labrig.locking.relock import Relock
from labrig.locking.resolution import Resolution
from labrig.locking.source_cache import SourceCache
from labrig.locking.targets import Target, Targets
from labrig.locking.upgrade import Upgrade
from labrig.locking.wheelhouse import Wheelhouse
from labrig.output import console
from labrig.plan.parts import packages_request
from labrig.shared.digest import key_of
from labrig.shared.requests import PackagesRequest, dump
from labrig.shared.sources import Source
from labrig.shared.specs import Index, default_index

_BUILD_BACKEND = ("setuptools", "wheel")


@dataclass
class HostFiles:
    """The bundle's files that one host uses, and what the host needs that a wheelhouse cannot carry."""

    files: set[str] = field(default_factory=set)
    not_carried: list[Problem] = field(default_factory=list)


class Bundle:
    def __init__(self, folder: Path, targets: Targets) -> None:
        self._wheelhouse = Wheelhouse(folder)
        self.folder, self._manifest = folder, self._wheelhouse.manifest
        self._source_cache, self._targets = SourceCache(self._manifest), targets
        targets.targets = [as_offline(targets.site, target, folder) for target in targets.targets]
        self.relock = Relock(targets, Upgrade(), self._source_cache, online=True)
        self.host_files = {name: HostFiles() for name in targets.outcomes}
        self._resolved: dict[str, list[Release]] = {}

    def fill(self) -> bool:
        """Write the lock, fetch every host's files, and return whether the lock was written."""
        hashes = (pin.chosen.values() for pin in self.relock.pins if pin.name == HASHES)
        self._wheelhouse.discard_damaged({sha256 for releases in hashes for files in releases for sha256 in files})
        self.relock.compute()
        is_written = self.relock.write()  # before any fetch for the bundle, so a resumed run wants the same files
        for target in self._targets.targets:
            host, host_files = self.relock.hosts[target.name], self.host_files[target.name]
            if not host.stopped:
                with _isolate_failure(host):
                    self._pack(host, host_files, target)
                self._manifest.hosts[target.name] = {
                    "complete": not host.stopped,
                    "files": sorted(host_files.files),
                    "not_carried": [problem.message for problem in host_files.not_carried],
                }
                self._manifest.write()
        if not any(host.stopped for host in self.relock.hosts.values()):
            self._wheelhouse.discard_unused()
        return is_written

    def _pack(self, host: HostResult, host_files: HostFiles, target: Target) -> None:
        needs, proxy = offline_needs(self._targets.site, self.relock.lock, target), proxy_env(target.settings)
        host_files.not_carried += needs.not_carried
        for wheel in needs.wheels:
            path = archives.wheel_file(replace(wheel, offline=False, wheelhouse=self.folder), proxy)
            host_files.files.add(self._wheelhouse.add(File(path.name, path.as_uri(), wheel.sha256), {}))
        for environment in host.environments:
            indexes, name = self.relock.indexes(environment), environment.stack.name
            if resolved := host.resolved.get(name):
                self._pack_releases(host_files, environment, resolved.releases)
                host_files.not_carried += [_incomplete_problem(component) for component in resolved.incomplete]
            for toolkit in needs.toolkits.get(name, ()):
                releases = self._resolve(indexes, PackagesRequest(), toolkit.index, {})
                self._pack_releases(host_files, environment, releases)
            for component in environment.builds:
                with _isolate_failure(host):
                    self._pack_build(host_files, environment, component, resolved.versions if resolved else {})
            for tree in (tree for checkout in environment.checkouts.values() for tree in checkout.trees):
                host_files.files |= self._fetch_first([tree.source], indexes)

    def _pack_build(
        self, host_files: HostFiles, environment: Environment, name: str, versions: Mapping[str, str]
    ) -> None:
        """Add a component's cached build, prebuilt files and sources."""
        build, recipe, indexes = environment.builds[name], environment.recipes[name], self.relock.indexes(environment)
        if cached := environment.cache.get_verified(build.artefact, console.line):
            file = File(f"{BUILDS}/{cached.path.name}", cached.path.as_uri(), cached.sha256)
            host_files.files.add(self._wheelhouse.add(file, {}))
        alternatives = [[source] for source in build.prebuilt]
        # The sources are included because a host that differs at all from its description needs another build.
        if build.sources and build.may_compile:
            alternatives.append(build.sources)
        failures = []
        for sources in alternatives:
            try:
                host_files.files |= self._fetch_first(sources, indexes)
                if sources is build.sources and isinstance(recipe, WheelBuild):
                    for vendored in recipe.vendored.values():
                        host_files.files |= self._fetch_first([vendored], indexes)
                    request = packages_request(environment.stack, recipe.against)
                    releases = self._resolve(indexes, request, default_index(recipe.requires), versions)
                    self._pack_releases(host_files, environment, releases)
            except HostError as error:
                failures.append(error)
        if failures and not cached and (len(failures) == len(alternatives) or isinstance(recipe, BinaryArchive)):
            raise failures[0]
        for failure in failures:
            message = (
                f"one source of {name}, although another source is included: "
                f"{' '.join([str(failure), *failure.evidence[:2]])}"
            )
            host_files.not_carried.append(
                Problem("spare", message, "run `labrig bundle` again when that source is reachable", needs_action=False)
            )

    def _fetch_first(self, sources: Sequence[Source], indexes: Indexes) -> set[str]:
        """Fetch the first of `sources` that answers, and return its path in the bundle."""
        evidence: list[str] = []
        for source in sources:
            if source.local:
                return set()  # a local source travels with the site
            try:
                path, _ = self._source_cache.get(indexes.resolve_source(source), indexes)
            except HostError as error:
                evidence += [f"{source.name}: {error}", *error.evidence[-2:]]
                continue
            if source.asked and source.commit:
                self._manifest.note_commit(source.asked, source.commit)
            return {path.relative_to(self.folder).as_posix()}
        raise HostError("the download failed from every source", evidence)

    def _resolve(
        self, indexes: Indexes, request: PackagesRequest, wanted: Index, versions: Mapping[str, str]
    ) -> list[Release]:
        """Return the releases of an environment that has `request`'s parts and then installs `wanted`."""
        key = key_of(repr(indexes), dump([request.parts, request.base_packages, wanted]), versions)
        if key not in self._resolved:
            resolution = Resolution(indexes, request, {}, versions)
            for name, part in request.parts.items():
                resolution.install(name, part.indexes)
            resolution.install(", ".join(wanted.requirements), [wanted])
            self._resolved[key] = list(resolution.releases.values())
        return self._resolved[key]

    def _pack_releases(self, host_files: HostFiles, environment: Environment, releases: Iterable[Release]) -> None:
        indexes, hashes = self.relock.indexes(environment), self.relock.lock.hashes(environment.stack.platform)
        for release in releases:
            is_new, locked = str(release) not in hashes.get(release.index, {}), release.hashes_in(hashes)
            for file in release.installable:
                if is_new or file.sha256 in locked:
                    host_files.files.add(self._wheelhouse.add(file, dict(indexes.proxy), locked))
            if not release.files:
                message = f"{release.name}, which a requirement takes from a repository or a folder"
                remedy = "put its wheel in the bundle's folder, and require the package by name"
                host_files.not_carried.append(Problem("no-file", message, remedy))
            elif not release.wheels:
                backend = self._resolve(indexes, PackagesRequest(), default_index(_BUILD_BACKEND), {})
                self._pack_releases(host_files, environment, (tool for tool in backend if tool.wheels))
                included = " and ".join(_BUILD_BACKEND)
                message = f"the build dependencies of {release}, which has no wheel, other than {included}"
                host_files.not_carried.append(
                    Problem(
                        "no-wheel",
                        message,
                        "build its wheel with `pip wheel`, and put the wheel in the bundle's folder",
                    )
                )


@contextmanager
def _isolate_failure(host: HostResult) -> Iterator[None]:
    try:
        yield
    except HostError as error:
        host.fail(error, "fix the error and run the command again; finished downloads are kept")
    except OSError as error:
        host.fail(HostError(f"the bundle could not be written: {error}"), "fix the error and run the command again")


def _incomplete_problem(component: str) -> Problem:
    message = f"any further package that {component} depends on, since its dependencies are known only on a host"
    return Problem("unseen", message, "name such packages in python_packages, or deploy one connected host first")
