"""Follows a host's installs in their order, without installing anything."""

import html
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from labrig.errors import HostError
from labrig.fetch.archives import scratch
from labrig.locking.index import Indexes, Query, Release
from labrig.locking.metadata import write_stub_wheel
from labrig.shared import open_versions
from labrig.shared.requests import PackagesRequest
from labrig.shared.requirements import package_of
from labrig.shared.specs import Index, default_index


class Resolution:
    """`request` is as a job has it. `held` versions must be, and `preferred` ones stay where they can."""

    def __init__(
        self, indexes: Indexes, request: PackagesRequest, held: Mapping[str, str], preferred: Mapping[str, str]
    ) -> None:
        self.releases: dict[str, Release] = {}
        self._indexes, self._held, self._preferred = indexes, held, preferred
        self._constraints = [it for part in request.parts.values() for it in part.constraints]
        self._folder = Path(tempfile.mkdtemp(dir=scratch()))
        self._base = request.base_packages
        for name, version in self._base.items():
            write_stub_wheel(self._folder, name, version)
        self._overrides: list[str] = []
        self._built: set[str] = set()

    @property
    def versions(self) -> dict[str, str]:
        """As the lock has them: without the local part, which differs between indexes."""
        return {name: release.version.partition("+")[0] for name, release in sorted(self.releases.items())}

    def expect_built(self, requirement: str, replaces: Sequence[str], needs: Sequence[str]) -> None:
        """A wheel of labrig's own overrides whatever anything else asks for under its name."""
        name, extras = package_of(requirement), "".join(requirement.partition("[")[1:])
        wheel = write_stub_wheel(Path(tempfile.mkdtemp(dir=scratch())), name, "0", needs)
        self._built.add(name)
        self._overrides.append(f"{name}{extras} @ {wheel.as_uri()}")
        self._overrides += [f"{other}; sys_platform == 'never'" for other in replaces]

    def install(self, what: str, indexes: Sequence[Index]) -> None:
        """From the first of `indexes` that has everything."""
        evidence = dict[str, list[str]]()
        broken: set[str] = set()
        for wanted in open_versions.rounds(indexes, self._constraints, self._held, self._preferred):
            for index in (it for it in indexes if it.name not in broken):
                try:
                    found = self._resolve(index, wanted)
                except HostError as error:
                    evidence[index.name] = [f"{index.name}: {error}", *error.evidence]
                    if not any(open_versions.NO_SOLUTION in line for line in error.evidence):
                        broken.add(index.name)
                    continue
                for release in found:
                    if release.name not in self._built and self._installed().get(release.name) != release.version:
                        self.releases[release.name] = release
                own = {name: release.version for name, release in self.releases.items() if release.version}
                self._constraints = open_versions.pinned_constraints(self._constraints, indexes, own, self._base)
                return
        if evidence:
            raise HostError(f"{what} could not be resolved", [line for lines in evidence.values() for line in lines])

    def _resolve(self, index: Index, wanted: open_versions.Round) -> list[Release]:
        if not index.chooses:
            return self._indexes.resolve(self._query(index.requirements, index.url))
        found: list[Release] = []

        def resolve(lines: list[str]) -> dict[str, str]:
            query = self._query(lines, index.url)
            found[:] = self._indexes.resolve(replace(query, constraints=[*query.constraints, *wanted.constraints()]))
            return {release.name: release.version for release in found}

        open_versions.of_the_right_build(index, wanted.requirements(index), resolve)
        return found

    def return_to_held(self) -> None:
        """A vendor's index may have had other versions of the small packages than the lock names."""
        if astray := [name for name, version in self.versions.items() if self._held.get(name, version) != version]:
            self.install("the locked versions", [default_index(astray)])

    def _installed(self) -> dict[str, str]:
        return {**self._base, **{name: release.version for name, release in self.releases.items()}}

    def _query(self, requirements: Sequence[str], url: str | None) -> Query:
        """On a host, what is installed is there to be kept. Here a page of links to its files stands for that."""
        elsewhere = [it for it in self.releases.values() if url or it.by_url or it.index != "default"]
        files = [file for release in elsewhere for file in release.installable]
        page = self._folder / "installed.html"
        links = [f'<a href="{html.escape(it.url)}#sha256={it.sha256}">{html.escape(it.name)}</a>' for it in files]
        page.write_text("\n".join(links), encoding="utf-8")
        preferred = {**self._preferred, **self._held, **self._installed()}
        query = Query(
            requirements,
            url,
            self._constraints,
            self._overrides,
            [(name, version) for name, version in preferred.items() if version],
            [self._folder, page],
        )
        # A vendor's index is not held to the lock: it may lack those versions of other people's packages.
        held = [f"{name}=={version}" for name, version in self._held.items()]
        return query if url else replace(query, constraints=[*self._constraints, *held])
