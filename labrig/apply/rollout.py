"""Takes the hosts that have work through it, wave after wave."""

from collections import defaultdict
from collections.abc import Callable, Sequence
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
    """`after_each` is told of a host as soon as its turn is over."""

    def __init__(self, fleet: Fleet, after_each: Callable[[str], object]) -> None:
        self._fleet, self._after_each = fleet, after_each
        self._verdicts: dict[str, Verdict] = {}
        self._greenlets = Group()

    def run(self, at_once: int | None) -> None:
        fleet = self._fleet
        schedule, hosts = fleet.schedule(), fleet.with_work()
        exchange = BuildCoordinator(fleet, at_once or len(hosts))
        for host in hosts:
            fleet.outcomes[host].wave, fleet.outcomes[host].canary = None, False
        number = 0
        while wave := schedule.next_wave(self._verdicts):
            number += 1
            if len(wave.hosts) < len(hosts):
                console.show_wave(number, wave.canaries, wave.others)
            self._run_wave(number, wave, exchange)
            fleet.site.lock.catch_up()
        self._leave([host for host in hosts if host not in self._verdicts])

    def stop(self) -> None:
        self._greenlets.kill(block=False)

    def _run_wave(self, number: int, wave: Wave, exchange: BuildCoordinator) -> None:
        self._fleet.assign_wave(number, wave)
        names: dict[object, list[str]] = defaultdict(list)
        for host in wave.hosts:
            names[self._fleet.machine_of(host)].append(host)
        # The names of one machine take turns.
        for turn in zip_longest(*names.values()):
            exchange.start_wave(hosts := list(filter(None, turn)))
            for host in hosts:
                self._greenlets.spawn(self._take_turn, host, exchange)
            self._greenlets.join(raise_error=True)

    def _take_turn(self, host: str, exchange: BuildCoordinator) -> None:
        fleet, outcome = self._fleet, self._fleet.outcomes[host]
        planned, before = outcome.plan, fleet.machines[host]
        assert planned
        converge(fleet, exchange, fleet.connections[host])
        self._verdicts[host] = canaries.judge_canary(outcome, planned, before, fleet.machines[host])
        self._after_each(host)

    def _leave(self, hosts: Sequence[str]) -> None:
        failed = [host for host in self._fleet.outcomes if self._verdicts.get(host) is Verdict.FAILED]
        reason = HostError(f"the rollout stopped, since it failed on {console.some_of(failed)}")
        for host in hosts:
            self._fleet.outcomes[host].stop(NOT_STARTED, reason)
