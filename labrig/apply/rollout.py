"""Converges the hosts that have changes, wave after wave."""

from collections import defaultdict
from collections.abc import Callable
from itertools import zip_longest

from gevent.pool import Group

from labrig.apply.build_coordinator import BuildCoordinator
from labrig.apply.converge import converge
from labrig.apply.fleet import Fleet
from labrig.errors import HostError
from labrig.output import console
from labrig.schedule import canaries
from labrig.schedule.outcome import NOT_STARTED
from labrig.schedule.waves import Verdict, Wave


class Rollout:
    """The waves of one deploy. `after_each` is called with each host's name as soon as the host has finished."""

    def __init__(self, fleet: Fleet, after_each: Callable[[str], object]) -> None:
        self._fleet, self._after_each = fleet, after_each
        self._verdicts: dict[str, Verdict] = {}
        self._greenlets = Group()

    def run(self, parallel: int | None) -> None:
        fleet = self._fleet
        schedule, hosts = fleet.schedule(), fleet.hosts_with_changes()
        coordinator = BuildCoordinator(fleet, parallel or len(hosts))
        for host in hosts:
            fleet.outcomes[host].wave, fleet.outcomes[host].canary = None, False
        number = 0
        while wave := schedule.next_wave(self._verdicts):
            number += 1
            if len(wave.hosts) < len(hosts):
                console.show_wave(number, wave.canaries, wave.others)
            self._run_wave(number, wave, coordinator)
            fleet.site.lock.use_added_pins()
        failed = [host for host in fleet.outcomes if self._verdicts.get(host) is Verdict.FAILED]
        reason = HostError(f"the rollout stopped, because it failed on {console.host_list(failed)}")
        for host in hosts:
            if host not in self._verdicts:
                fleet.outcomes[host].stop(NOT_STARTED, reason)

    def stop(self) -> None:
        self._greenlets.kill(block=False)

    def _run_wave(self, number: int, wave: Wave, coordinator: BuildCoordinator) -> None:
        self._fleet.assign_wave(number, wave)
        aliases: dict[object, list[str]] = defaultdict(list)
        for host in wave.hosts:
            aliases[self._fleet.machine_of(host)].append(host)
        # Inventory names of the same machine run one after another.
        for batch in zip_longest(*aliases.values()):
            coordinator.start_wave(hosts := list(filter(None, batch)))
            for host in hosts:
                self._greenlets.spawn(self._converge_host, host, coordinator)
            self._greenlets.join(raise_error=True)

    def _converge_host(self, host: str, coordinator: BuildCoordinator) -> None:
        fleet, outcome = self._fleet, self._fleet.outcomes[host]
        planned, before = outcome.plan, fleet.machines[host]
        assert planned
        converge(fleet, coordinator, fleet.connections[host])
        self._verdicts[host] = canaries.judge_canary(outcome, planned, before, fleet.machines[host])
        self._after_each(host)
