"""Makes each artefact once in a run: one host builds it, and the others wait for a copy."""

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
from labrig.fetch.build_cache import BuildCache, CachedBuild
from labrig.machine.installation import Installation
from labrig.output import console
from labrig.shared.paths import stored_build
from labrig.transport import channel
from labrig.work.steps import Step

_POLL_SECONDS = 0.2
# One failure may be the host's fault. The same error on a second host is the source's, and every host would get it.
_MAX_IDENTICAL_FAILURES = 2


class BuildCoordinator:
    def __init__(self, fleet: Fleet, parallel: int) -> None:
        self._fleet = fleet
        self.slots = Slots(parallel)
        self._active_hosts: set[str] = set()
        self._temporary_cache = BuildCache(archives.scratch() / "builds", float("inf"))
        self._current_builder: dict[str, str] = {}
        self._compiling: Counter[str] = Counter()
        self._awaited: dict[str, set[str]] = defaultdict(set)
        self._finished_steps: set[tuple[str, str]] = set()
        self._failures: dict[str, dict[str, HostError]] = defaultdict(dict)
        self._hosts_with_build: dict[str, list[str]] = defaultdict(list)
        for name in sorted(fleet.builders):
            for artefact in self._installation(name).builds():
                self._hosts_with_build[artefact].append(name)

    def start_wave(self, wave: Iterable[str]) -> None:
        """Set the hosts that may be waited for. Waiting for a host of a later wave would deadlock."""
        self._active_hosts = set(wave)

    @contextmanager
    def participating(self, host: Host) -> Iterator[None]:
        """Take one of the slots that --parallel allows, for the duration of the block."""
        try:
            self.slots.take(host.name)
            # Cache the builds that the host finished after an earlier run had disconnected.
            for artefact in plan.artefacts if (plan := self._fleet.outcomes[host.name].plan) else ():
                if host.name in self._hosts_with_build[artefact] and not self._is_cached(host.name, artefact):
                    self._collect(artefact, host.name, self._fleet.caches[host.name])
            yield
        finally:
            self.slots.release(host.name)
            self._active_hosts.discard(host.name)

    def probe_again(self, host: Host) -> None:
        """Probe and plan a host again, and cache the builds that an earlier run's jobs have finished meanwhile."""
        name, before = host.name, self._installation(host.name).builds()
        self._fleet.probe_and_plan(host)
        plan = self._fleet.outcomes[name].plan
        finished = set(self._installation(name).builds()).difference(before)
        for artefact in plan.artefacts if plan and name in self._fleet.builders else ():
            if artefact in finished and not self._is_cached(name, artefact):
                self._hosts_with_build[artefact].append(name)
                self._collect(artefact, name, self._fleet.caches[name])

    def ensure_build(self, host: str, step: Step, remote: Remote) -> None:
        """Get the artefact that `step` makes onto the host. Run the step only if no other host will."""
        assert step.makes
        artefact = step.makes
        asked: set[str] = set()
        try:
            while not (cached := self._cached_build(host, artefact, remote)):
                if self._hosts_to_wait_for(host, step):
                    self._wait(host, step, remote)
                elif peer := next((name for name in self._hosts_with_build[artefact] if name not in asked), None):
                    asked.add(peer)
                    with self._building(artefact, host):
                        self._collect(artefact, peer, self._fleet.caches[host])
                else:
                    self._build(host, step, artefact, remote)
                    break
            else:
                remote.send_build(artefact, cached.path, cached.sha256)
        except PlanAgain:
            self._fleet.outcomes[host].abandoned.add(artefact)
            raise
        finally:
            self._finished_steps.add((host, step.key))

    def reject(self, host: str, error: Rejected) -> None:
        """Drop a prebuilt file that failed, so that each other host downloads and tests its own copy."""
        self._fleet.outcomes[host].rejected[error.artefact] = error
        self._hosts_with_build[error.artefact].clear()
        for cache in (self._fleet.caches[host], self._temporary_cache):
            cache.discard(error.artefact)

    def _cached_build(self, host: str, artefact: str, remote: Remote) -> CachedBuild | None:
        cached = self._fleet.caches[host].get_verified(artefact, remote.report)
        return cached or self._temporary_cache.get_verified(artefact, remote.report)

    def _is_cached(self, host: str, artefact: str) -> bool:
        return artefact in self._fleet.caches[host] or artefact in self._temporary_cache

    def _build(self, host: str, step: Step, artefact: str, remote: Remote) -> None:
        self._fail_if_source_is_broken(artefact)
        if host not in self._fleet.builders:
            step.run(remote)
            return
        with self._building(artefact, host):
            self._compiling[host] += step.compiles
            try:
                step.run(remote)
            except HostError as error:
                if error.blames_source and error.evidence:
                    self._failures[artefact][host] = error
                raise
            finally:
                self._compiling[host] -= step.compiles
            self._hosts_with_build[artefact].append(host)
            remote.with_reconnect(lambda: self._collect(artefact, host, self._fleet.caches[host], may_reconnect=True))

    @contextmanager
    def _building(self, artefact: str, host: str) -> Iterator[None]:
        self._current_builder[artefact] = host
        try:
            yield
        finally:
            del self._current_builder[artefact]

    def _fail_if_source_is_broken(self, artefact: str) -> None:
        failures = self._failures[artefact]
        for evidence, count in Counter(error.evidence[0] for error in failures.values()).items():
            if count >= _MAX_IDENTICAL_FAILURES:
                hosts = [host for host, error in failures.items() if error.evidence[0] == evidence]
                message = f"the build was not tried here, because it failed in the same way on {' and '.join(hosts)}"
                raise HostError(message, failures[hosts[0]].evidence)

    def _collect(self, artefact: str, peer: str, cache: BuildCache, *, may_reconnect: bool = False) -> None:
        """Copy a build from `peer` into `cache`. A failure costs only time, since another host can rebuild."""
        host, plan = self._fleet.connections[peer], self._fleet.outcomes[peer].plan
        assert plan
        archive, checksum = (f"{plan.root}/{path}" for path in stored_build(artefact))
        console.progress(peer, f"  keeping {artefact} in {cache.folder}")
        try:
            cache.add(artefact, channel.read(host, checksum), lambda path: channel.download(host, archive, path))
        except HostError as error:
            if may_reconnect and isinstance(error, channel.Unreachable):
                raise
            console.progress(peer, f"  {artefact} could not be copied from this host: {error}", "yellow")
            if peer in self._hosts_with_build[artefact]:
                self._hosts_with_build[artefact].remove(peer)
        except OSError as error:
            if cache is self._temporary_cache:
                raise HostError(f"the controller has nowhere to keep {artefact}: {error}") from error
            console.progress(peer, f"  the build is kept for this run only: {error}", "yellow")
            self._collect(artefact, peer, self._temporary_cache, may_reconnect=may_reconnect)

    def _wait(self, host: str, step: Step, remote: Remote) -> None:
        """Wait for another host to build. An idle host frees its slot, which the other host may need."""
        assert step.makes
        self._awaited[host].add(step.makes)
        try:
            with self.slots.waiting(host):
                while not self._is_cached(host, step.makes) and (builders := self._hosts_to_wait_for(host, step)):
                    remote.report(f"waiting for {builders[0]}, which is making the same build")
                    gevent.sleep(_POLL_SECONDS)
                    self.slots.release_if_idle(host)
        finally:
            self._awaited[host].discard(step.makes)

    def _hosts_to_wait_for(self, host: str, step: Step) -> list[str]:
        artefact = step.makes
        assert artefact
        if artefact in self._current_builder:
            return [self._current_builder[artefact]]
        better = [other for other in self._higher_ranked(host, artefact) if not self._waits_for(other, host, {host})]
        if better or not step.compiles:
            return better
        # Spread the builds over the hosts that need them, so that the first host does not compile them all.
        return [other for other in self._contenders(artefact) if self._is_less_busy(other, host, artefact)]

    def _is_less_busy(self, other: str, host: str, artefact: str) -> bool:
        """Return whether `other` is compiling less. A host still queued for its first slot could take too long."""
        is_available = other in self.slots or artefact in self._awaited[other]
        has_same_rank = self._rank(other, artefact) == self._rank(host, artefact)
        return is_available and has_same_rank and self._compiling[other] < self._compiling[host]

    def _higher_ranked(self, host: str, artefact: str) -> list[str]:
        return [peer for peer in self._contenders(artefact) if self._rank(peer, artefact) > self._rank(host, artefact)]

    def _rank(self, host: str, artefact: str) -> int:
        """Rank a host as the builder: permission to build for others counts first, then progress on this build."""
        return (host in self._fleet.builders) * (1 + self._installation(host).build_progress(artefact))

    def _contenders(self, artefact: str) -> list[str]:
        """Return the hosts that will build the artefact unless they are sent a copy first."""

        def still_needs(name: str) -> bool:
            steps = self._fleet.outcomes[name].steps_to_try()
            return any(step.makes == artefact and (name, step.key) not in self._finished_steps for step in steps)

        return [] if self._hosts_with_build[artefact] else list(filter(still_needs, sorted(self._active_hosts)))

    def _waits_for(self, waiter: str, host: str, seen: set[str]) -> bool:
        """Return whether `waiter` waits for `host`, even indirectly. This keeps two hosts from a deadlock."""
        if waiter in seen or not self._awaited[waiter]:
            return waiter == host
        unstarted = self._awaited[waiter] - self._current_builder.keys()
        others = (other for artefact in unstarted for other in self._higher_ranked(waiter, artefact))
        return any(self._waits_for(other, host, seen | {waiter}) for other in others)

    def _installation(self, host: str) -> Installation:
        plan = self._fleet.outcomes[host].plan
        return self._fleet.machines[host].installations.get(plan.root if plan else "", Installation())
