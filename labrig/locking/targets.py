"""The machines to lock or bundle for: probed hosts of the inventory, or described machines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from labrig.apply.described import Described, describe
from labrig.component.context import RunState
from labrig.fetch.build_cache import BuildCache
from labrig.fetch.questions import IndexAnswers
from labrig.fetch.resolving import Resolver
from labrig.inputs.lock import Lock
from labrig.inputs.settings import Settings
from labrig.machine.model import Machine
from labrig.plan.model import HostPlan
from labrig.plan.planner import Planner
from labrig.schedule.outcome import Outcome
from labrig.site.site import Site


@dataclass(frozen=True)
class Target:
    name: str
    machine: Machine
    settings: Settings


@dataclass
class Targets:
    """The usable `targets` of a run. `outcomes` has every host, and gives the reason if a host is not usable."""

    site: Site
    targets: list[Target]
    outcomes: dict[str, Outcome]

    @classmethod
    def of_described(cls, site: Site, machines: Sequence[Described]) -> Targets:
        targets = [Target(machine.name, *describe(site, *machine)) for machine in machines]
        return cls(site, targets, {target.name: Outcome() for target in targets})

    @classmethod
    def of_hosts(cls, site: Site, hosts: Sequence[str]) -> Targets:
        from labrig.apply.fleet import Fleet  # imports pyinfra, which described machines do not need

        fleet = Fleet(site, hosts)
        fleet.connect_and_plan()
        targets = [Target(name, fleet.machines[name], fleet.settings[name]) for name in hosts if name in fleet.machines]
        return cls(site, targets, fleet.outcomes | {target.name: Outcome() for target in targets})


class TargetPlanner:
    """Plans targets against one state of the lock."""

    def __init__(self, site: Site, lock: Lock, resolver: Resolver, index: IndexAnswers | None = None) -> None:
        self._site, self._resolver, self._index = site, resolver, index
        self._planner = Planner(site.root, site.catalogue, site.tasks, lock)

    def plan(self, target: Target) -> HostPlan:
        run_state = RunState(BuildCache.of(self._site.root, target.settings), index=self._index)
        return self._planner.plan(target.machine, target.settings, self._resolver.sources(target.settings), run_state)
