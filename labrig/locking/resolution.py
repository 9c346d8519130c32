"""Simulates a host's package installs in order, without installing anything."""

import html
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from labrig.errors import HostError
from labrig.fetch.archives import scratch
from labrig.fetch.indexes import Indexes, Query, Release
from labrig.fetch.metadata import write_stub_wheel
from labrig.shared import open_versions
from labrig.shared.requests import PackagesRequest
from labrig.shared.requirements import package_of
from labrig.shared.specs import Index, default_index, site_options


class Resolution:
    """A simulated environment for a job's `request`. `pinned` versions are required, and `preferred` are optional."""

    def __init__(
        self, indexes: Indexes, request: PackagesRequest, pinned: Mapping[str, str], preferred: Mapping[str, str]
    ) -> None:
        self.releases: dict[str, Release] = {}
        self._indexes, self._pinned, self._preferred = indexes, pinned, preferred
        self._constraints = [line for part in request.parts.values() for line in part.constraints]
        self._folder = Path(tempfile.mkdtemp(dir=scratch()))
        self._base = request.base_packages
        self._options = site_options(index for part in request.parts.values() for index in part.indexes)
        for name, version in self._base.items():
            write_stub_wheel(self._folder, name, version)
        self._overrides: list[str] = []
        self._built: set[str] = set()

    @property
    def versions(self) -> dict[str, str]:
        """Return the versions as the lock stores them: without the local label, which differs between indexes."""
        return {name: release.version.partition("+")[0] for name, release in sorted(self.releases.items())}

    def expect_built(self, requirement: str, replaces: Sequence[str], needs: Sequence[str]) -> None:
        """Add a stub for a wheel that labrig builds. The stub overrides every requirement of that name."""
        name, extras = package_of(requirement), "".join(requirement.partition("[")[1:])
        wheel = write_stub_wheel(Path(tempfile.mkdtemp(dir=scratch())), name, "0", needs)
        self._built.add(name)
        self._overrides.append(f"{name}{extras} @ {wheel.as_uri()}")
        self._overrides += [f"{other}; sys_platform == 'never'" for other in replaces]

    def install(self, label: str, indexes: Sequence[Index]) -> None:
        """Resolve from the first of `indexes` that has every package. `label` names the packages in an error."""
        evidence = dict[str, list[str]]()
        broken: set[str] = set()
        for wanted in open_versions.rounds(indexes, self._constraints, self._pinned, self._preferred):
            for index in (index for index in indexes if index.name not in broken):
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
                versions = {name: release.version for name, release in self.releases.items() if release.version}
                self._constraints = open_versions.pinned_constraints(self._constraints, indexes, versions, self._base)
                return
        if evidence:
            raise HostError(f"{label} could not be resolved", [line for lines in evidence.values() for line in lines])

    def _resolve(self, index: Index, wanted: open_versions.Round) -> list[Release]:
        if not index.chooses:
            return self._indexes.resolve(replace(self._query(index.requirements, index.url), options=index.options))
        found: list[Release] = []

        def resolve(lines: list[str]) -> dict[str, str]:
            query = self._query(lines, index.url)
            found[:] = self._indexes.resolve(replace(query, constraints=[*query.constraints, *wanted.constraints()]))
            return {release.name: release.version for release in found}

        open_versions.pin_to_build(index, wanted.requirements(index), resolve)
        return found

    def restore_pinned(self) -> None:
        """Go back to the pinned versions, since a vendor's index may have supplied others of the small packages."""
        if changed := [name for name, version in self.versions.items() if self._pinned.get(name, version) != version]:
            self.install("the locked versions", [default_index(changed, self._options)])

    def _installed(self) -> dict[str, str]:
        return {**self._base, **{name: release.version for name, release in self.releases.items()}}

    def _query(self, requirements: Sequence[str], url: str | None) -> Query:
        """Build the next install's query. A page of links to the installed files lets uv keep them, as on a host."""
        links = [
            f'<a href="{html.escape(file.url)}#sha256={file.sha256}">{html.escape(file.name)}</a>'
            for release in self.releases.values()
            if url or release.by_url or release.index != "default"
            for file in release.installable
        ]
        page = self._folder / "installed.html"
        page.write_text("\n".join(links), encoding="utf-8")
        versions = {**self._preferred, **self._pinned, **self._installed()}
        preferred = [(name, version) for name, version in versions.items() if version]
        # The lock does not constrain a vendor's index, which may lack the locked versions of third-party packages.
        pinned = [] if url else [f"{name}=={version}" for name, version in self._pinned.items()]
        return Query(requirements, url, [*self._constraints, *pinned], self._overrides, preferred, [self._folder, page])
