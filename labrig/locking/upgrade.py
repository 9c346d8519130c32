"""Decides which pins `--upgrade` releases, and looks up newer sources."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from packaging.utils import canonicalize_name

from labrig.errors import InputError
from labrig.fetch.archives import scratch
from labrig.fetch.downloads import download
from labrig.fetch.resolving import Resolver, source_requests
from labrig.inputs.lock import PACKAGES, SOURCE, Pin
from labrig.inputs.proxy import proxy_env
from labrig.inputs.schema import suggestion
from labrig.locking.model_upgrades import MODELS, newest_commits
from labrig.locking.targets import Target
from labrig.plan.needs import EXTRAS
from labrig.shared.sources import SourceRequest
from labrig.site.site import Site


@dataclass(frozen=True)
class Upgrade:
    """The selection of `--upgrade`. `names` are components, `python_packages` and single packages."""

    names: frozenset[str] = frozenset()
    everything: bool = False

    def __bool__(self) -> bool:
        return self.everything or bool(self.names)

    def __contains__(self, name: object) -> bool:
        return self.everything or name in self.names

    @classmethod
    def of(cls, site: Site, values: Sequence[str]) -> Upgrade:
        """Parse the values of `--upgrade`. An empty value selects everything."""
        packages = {name for pin in site.lock.pins if pin.name == PACKAGES for name in pin.chosen}
        choices = [*packages, EXTRAS, MODELS, *site.tasks.prerequisites, *site.tasks.components]
        known = {canonicalize_name(name): name for name in choices}
        names = [name.strip() for value in values for name in value.split(",") if name.strip()]
        if unknown := [name for name in names if canonicalize_name(name) not in known]:
            expected = "expected a component, python_packages or a package of the lock"
            raise InputError(
                *(f"--upgrade: {expected}, found {name!r}{suggestion(name, known.values())}" for name in unknown)
            )
        return cls(frozenset(known[canonicalize_name(name)] for name in names), "" in values)


class SourceUpgrades:
    """Resolves each source that an upgrade names once, as if it had never been locked."""

    def __init__(self, site: Site, upgrade: Upgrade) -> None:
        self.pins: list[Pin] = []
        self._site, self._upgrade = site, upgrade
        self._resolver = Resolver(site, network=True, lock=site.lock.draft([]), bundled=False)
        self._seen: set[SourceRequest] = set()

    def check(self, target: Target) -> None:
        if MODELS in self._upgrade:
            self.pins += newest_commits(self._site, target.settings)
        for name, request in source_requests(self._site, target.settings):
            if name in self._upgrade and request not in self._seen:
                self._seen.add(request)
                source = self._resolver.resolve(request, target.settings)
                locked = self._site.lock.chosen(SOURCE, request.asked)
                if source.commit:
                    self.pins.append(Pin(SOURCE, request.asked, {"commit": source.commit}))
                elif source.kind == "archive" and locked and name in self._upgrade.names:
                    # A branch is expected to move, but a changed file is accepted only if the user names its component.
                    sha256 = download(source.location, scratch() / "archive", None, proxy_env(target.settings))
                    if sha256 != locked[0]["sha256"]:
                        self.pins.append(Pin(SOURCE, request.asked, {"sha256": sha256, "moved": True}))
