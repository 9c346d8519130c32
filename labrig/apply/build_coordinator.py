"""Has each artefact made once in a run: one host makes it, and the others wait and are sent a copy."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import gevent
from pyinfra.api import Host

from labrig.apply.fleet import Fleet
from labrig.apply.remote import Remote
from labrig.apply.slots import Slots
from labrig.errors import HostError, PlanAgain, Rejected
from labrig.fetch import archives
from labrig.fetch.build_cache import BuildCache, Entry
from labrig.machine.installation import Installation
from labrig.output import console
from labrig.shared.paths import stored_build
from labrig.transport import channel
from labrig.work.steps import Step

_POLL_SECONDS = 0.2
# One failure may be the host's. The same lines from a second are the source's, and would come from every host.
_ALIKE_FAILURES = 2


class BuildCoordinator:
    def __init__(self, fleet: Fleet, at_once: int) -> None:
        self._fleet = fleet
        self.places = Slots(at_once)
        self._at_work: set[str] = set()
        self._for_this_run = BuildCache(archives.scratch() / "builds", float("inf"))
        self._makers: dict[str, str] = {}
        self._compiling: Counter[str] = Counter()
        self._awaited: dict[str, set[str]] = defaultdict(set)
        self._settled: set[tuple[str, str]] = set()
        self._failures: dict[str, dict[str, HostError]] = defaultdict(dict)
        self._holders: dict[str, list[str]] = defaultdict(list)
        for name in sorted(fleet.builders):
            for artefact in self._installation(name).builds():
                self._holders[artefact].append(name)

    def start_wave(self, wave: Iterable[str]) -> None:
        """Only these are waited for. A host of a later wave starts when they have ended, so would never come."""
        self._at_work = set(wave)

    @contextmanager
    def participating(self, host: Host) -> Iterator[None]:
        """Holds one of the places that --parallel allows."""
        try:
            self.places.take(host.name)
            # What it finished after an earlier run had lost sight of it.
            for artefact in plan.artefacts if (plan := self._fleet.outcomes[host.name].plan) else ():
                if host.name in self._holders[artefact] and not self._is_cached(host.name, artefact):
                    self._collect(artefact, host.name, self._fleet.caches[host.name])
            yield
        finally:
            self.places.leave(host.name)
            self._at_work.discard(host.name)

    def ensure_build(self, host: str, step: Step, remote: Remote) -> None:
        """See that the host has what `step` makes. It runs the step only if nobody else will."""
        assert step.makes
        artefact = step.makes
        asked: set[str] = set()
        try:
            while not (entry := self._entry(host, artefact, remote)):
                if self._ahead_of(host, step):
                    self._wait(host, step, remote)
                elif holder := next((it for it in self._holders[artefact] if it not in asked), None):
                    asked.add(holder)
                    with self._making(artefact, host):
                        self._collect(artefact, holder, self._fleet.caches[host])
                else:
                    self._make(host, step, artefact, remote)
                    break
            else:
                remote.send_build(artefact, entry.path, entry.sha256)
        except PlanAgain:
            self._fleet.outcomes[host].abandoned.add(artefact)
            raise
        finally:
            self._settled.add((host, step.key))

    def reject(self, host: str, error: Rejected) -> None:
        """No other host is sent a prebuilt file that has failed. Each downloads its own, and finds out for itself."""
        self._fleet.outcomes[host].rejected[error.artefact] = error
        self._holders[error.artefact].clear()
        for cache in (self._fleet.caches[host], self._for_this_run):
            cache.discard(error.artefact)

    def _entry(self, host: str, artefact: str, remote: Remote) -> Entry | None:
        cache = self._fleet.caches[host]
        return cache.checked(artefact, remote.report) or self._for_this_run.checked(artefact, remote.report)

    def _is_cached(self, host: str, artefact: str) -> bool:
        return artefact in self._fleet.caches[host] or artefact in self._for_this_run

    def _make(self, host: str, step: Step, artefact: str, remote: Remote) -> None:
        self._give_up_if_hopeless(artefact)
        if host not in self._fleet.builders:
            step.run(remote)
            return
        with self._making(artefact, host):
            self._compiling[host] += step.compiles
            try:
                step.run(remote)
            except HostError as error:
                if error.blames_source and error.evidence:
                    self._failures[artefact][host] = error
                raise
            finally:
                self._compiling[host] -= step.compiles
            self._holders[artefact].append(host)
            remote.with_reconnect(lambda: self._collect(artefact, host, self._fleet.caches[host], may_reconnect=True))

    @contextmanager
    def _making(self, artefact: str, host: str) -> Iterator[None]:
        self._makers[artefact] = host
        try:
            yield
        finally:
            del self._makers[artefact]

    def _give_up_if_hopeless(self, artefact: str) -> None:
        failures = self._failures[artefact]
        for evidence, count in Counter(error.evidence[0] for error in failures.values()).items():
            if count >= _ALIKE_FAILURES:
                hosts = [host for host, error in failures.items() if error.evidence[0] == evidence]
                message = f"it was not tried here, since it failed alike on {' and '.join(hosts)}"
                raise HostError(message, failures[hosts[0]].evidence)

    def _collect(self, artefact: str, holder: str, cache: BuildCache, *, may_reconnect: bool = False) -> None:
        """A failure here costs only time: another host will make it again."""
        host, plan = self._fleet.connections[holder], self._fleet.outcomes[holder].plan
        assert plan
        archive, checksum = (f"{plan.root}/{path}" for path in stored_build(artefact))
        console.progress(holder, f"  keeping {artefact} in {cache.folder}")
        try:
            cache.add(artefact, channel.read(host, checksum), lambda path: channel.download(host, archive, path))
        except HostError as error:
            if may_reconnect and isinstance(error, channel.Unreachable):
                raise
            console.progress(holder, f"  {artefact} could not be copied from it: {error}", "yellow")
            if holder in self._holders[artefact]:
                self._holders[artefact].remove(holder)
        except OSError as error:
            if cache is self._for_this_run:
                raise HostError(f"the controller has nowhere to keep {artefact}: {error}") from error
            console.progress(holder, f"  it is kept for this run only: {error}", "yellow")
            self._collect(artefact, holder, self._for_this_run, may_reconnect=may_reconnect)

    def _wait(self, host: str, step: Step, remote: Remote) -> None:
        """An idle host gives up its place meanwhile, or the host that it waits for might never get one."""
        assert step.makes
        self._awaited[host].add(step.makes)
        try:
            with self.places.waiting(host):
                while not self._is_cached(host, step.makes) and (ahead := self._ahead_of(host, step)):
                    remote.report(f"waiting for {ahead[0]}, which makes the same build")
                    gevent.sleep(_POLL_SECONDS)
                    self.places.leave_if_idle(host)
        finally:
            self._awaited[host].discard(step.makes)

    def _ahead_of(self, host: str, step: Step) -> list[str]:
        artefact = step.makes
        assert artefact
        if artefact in self._makers:
            return [self._makers[artefact]]
        better = [other for other in self._better_placed(host, artefact) if not self._waits_for(other, host, {host})]
        if better or not step.compiles:
            return better
        # Hosts that need the same builds take one each, rather than the first of them taking all.
        return [other for other in self._rivals(artefact) if self._has_more_room(other, host, artefact)]

    def _has_more_room(self, other: str, host: str, artefact: str) -> bool:
        """A host that is still waiting for its first place under --parallel could keep this one waiting for long."""
        is_at_hand = other in self.places or artefact in self._awaited[other]
        is_equal = self._rank(other, artefact) == self._rank(host, artefact)
        return is_at_hand and is_equal and self._compiling[other] < self._compiling[host]

    def _better_placed(self, host: str, artefact: str) -> list[str]:
        return [other for other in self._rivals(artefact) if self._rank(other, artefact) > self._rank(host, artefact)]

    def _rank(self, host: str, artefact: str) -> int:
        """A host that may build for others comes before one that may not, and first of all one that has begun."""
        return (host in self._fleet.builders) * (1 + self._installation(host).build_progress(artefact))

    def _rivals(self, artefact: str) -> list[str]:
        """The hosts that will make it, unless they are sent it first."""

        def still_needs(name: str) -> bool:
            steps = self._fleet.outcomes[name].steps_to_try()
            return any(step.makes == artefact and (name, step.key) not in self._settled for step in steps)

        return [] if self._holders[artefact] else list(filter(still_needs, sorted(self._at_work)))

    def _waits_for(self, waiter: str, host: str, seen: set[str]) -> bool:
        """Two hosts that have each begun what the other needs first must not wait for each other."""
        if waiter in seen or not self._awaited[waiter]:
            return waiter == host
        unmade = self._awaited[waiter] - self._makers.keys()
        others = (other for artefact in unmade for other in self._better_placed(waiter, artefact))
        return any(self._waits_for(other, host, seen | {waiter}) for other in others)

    def _installation(self, host: str) -> Installation:
        plan = self._fleet.outcomes[host].plan
        return self._fleet.machines[host].installations.get(plan.root if plan else "", Installation())
