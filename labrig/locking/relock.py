"""Works out the lock that a set of hosts should have."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from labrig.errors import HostError, Problem
from labrig.fetch.resolving import Resolver
from labrig.inputs.lock import HASHES, PACKAGES, Lock, Pin, hash_pins, in_order, merged
from labrig.locking import pin_upgrades
from labrig.locking.environments import Environment, EnvironmentResolver, Resolved
from labrig.locking.index import Indexes, Release
from labrig.locking.lock_diff import HostResult, locked_items
from labrig.locking.source_cache import SourceCache
from labrig.locking.targets import Target, TargetPlanner, Targets
from labrig.locking.upgrade import SourceMoves, Upgrade
from labrig.plan.model import HELD, HostPlan
from labrig.plan.packages.locked import locked_versions
from labrig.shared.records import Hashes
from labrig.versions import numbers


class Relock:
    """Sources are settled first, then components, then packages, since each is asked in terms of those before.

    `online`: the controller may use the network, even for hosts that may not.
    """

    def __init__(
        self,
        survey: Targets,
        upgrade: Upgrade,
        source_cache: SourceCache,
        report: Callable[[str], None],
        *,
        online: bool = False,
    ) -> None:
        self._site, self._upgrade = survey.site, upgrade
        # What suits the oldest C library suits the others, so its hosts answer for all that ask alike.
        self._targets = sorted(survey.targets, key=lambda target: numbers(target.machine.libc))
        self._moved: list[dict[str, Any]] = []
        self._resolving, self._online = EnvironmentResolver(source_cache, report), online
        self.hosts = {name: HostResult(it.stopped, it.problems) for name, it in survey.outcomes.items()}
        self.pins = list(self._site.lock.pins)
        self.is_abandoned = False
        """An upgrade is whole or not at all, since a host that it failed for would still follow the others' entries."""

    @property
    def lock(self) -> Lock:
        return self._site.lock.draft(self.pins)

    def work_out(self) -> None:
        site, lock = self._site, self._site.lock
        resolver = Resolver(site, network=True)
        plans = old = self._plans(TargetPlanner(site, lock, resolver))
        if self._upgrade:
            moves = SourceMoves(site, self._upgrade)
            for target in self._remaining():
                with self._containing_failure(target):
                    moves.look_at(target)
            self.pins = pin_upgrades.replacing(self.pins, moves.pins)
            resolver = Resolver(site, network=True, lock=self.lock)
            released = [task.name for task in site.tasks.all() if task.name in self._upgrade]
            plans = self._plans(TargetPlanner(site, lock.draft(self.pins, released), resolver))
        for name, plan in plans.items():
            if plan.stopped == HELD:
                self.hosts[name].stopped, self.hosts[name].problems = HELD, plan.problems[:1]
            if plan.stopped == "refused":
                self.hosts[name].stopped, self.hosts[name].problems = "refused", plan.problems[:1]
                self.is_abandoned |= old[name].stopped != "refused"
        self._lock_components(old, plans, resolver)
        for target in self._remaining():
            with self._containing_failure(target):
                self._lock_contents(target, old[target.name], plans[target.name])
        if self._upgrade:
            self.pins = pin_upgrades.without_idle_hashes(self.pins)
        for host in self.hosts.values():
            host.after = locked_items(site, self.lock, host.environments)

    def write(self) -> bool:
        """Whether there was anything to write."""
        lock = self._site.lock
        if self.is_abandoned or (in_order(self.pins) == in_order(lock.pins) and not lock.shows_tokens):
            return False
        self._site.lock.rewrite(self.pins)
        return True

    def indexes(self, environment: Environment) -> Indexes:
        stack = environment.stack
        return Indexes.of(stack, offline=stack.context.settings["offline"] and not self._online)

    def _remaining(self) -> list[Target]:
        return [target for target in self._targets if not self.hosts[target.name].stopped]

    def _plans(self, planning: TargetPlanner) -> dict[str, HostPlan]:
        plans = {}
        for target in self._remaining():
            with self._containing_failure(target):
                plans[target.name] = planning.plan(target)
        return plans

    @contextmanager
    def _containing_failure(self, target: Target) -> Iterator[None]:
        try:
            yield
        except HostError as error:
            self.hosts[target.name].fail(error, "mend that, and run again")
            self.is_abandoned |= bool(self._upgrade)

    def _lock_components(self, old: dict[str, HostPlan], plans: dict[str, HostPlan], resolver: Resolver) -> None:
        wanted = {target.name: _component_pins(plans[target.name]) for target in self._remaining()}
        known, moves = self._site.lock.pins, []
        for name, pins in wanted.items():
            # A host that the lock refuses has no entry of its own, so any that answers its question is in its way.
            before = known if old[name].stopped == "refused" else _component_pins(old[name])
            moves += [(was, pin) for pin in pins for was in before if was.answers_as(pin)]
        self.pins = merged(pin_upgrades.succeeding(self.pins, moves), (pin for pins in wanted.values() for pin in pins))
        # A host takes the first entry that suits it, so one that asks more of the driver must come earlier.
        for _ in range(len({repr(pins) for pins in wanted.values()}) - 1):
            taken = self._plans(TargetPlanner(self._site, self.lock, resolver))
            missed = [pin for name, plan in taken.items() for pin in wanted[name] if pin not in _component_pins(plan)]
            if not missed:
                break
            for pin in missed:
                self.pins = pin_upgrades.ahead(self.pins, pin)

    def _lock_contents(self, target: Target, old: HostPlan, plan: HostPlan) -> None:
        host, site = self.hosts[target.name], self._site
        former = {stack.name: Environment(site, stack) for stack in old.stacks}
        host.before = locked_items(site, site.lock, former.values())
        # What a host has installed is the first use, if the lock has not heard of it.
        self.pins = merged(self.pins, (pin for pin in old.pins if pin.name == HASHES))
        host.environments = [Environment(site, stack) for stack in plan.stacks if stack.runtime]
        failures = []
        for environment in host.environments:
            name = environment.stack.name
            try:
                self._lock_environment(host, environment, former.get(name, environment), old, plan)
            except HostError as error:
                failures.append(f"in the environment {name}, {error}" if len(host.environments) > 1 else str(error))
                failures += error.evidence
        if failures:
            raise HostError(failures[0], failures[1:])

    def _lock_environment(
        self, host: HostResult, environment: Environment, was: Environment, old: HostPlan, plan: HostPlan
    ) -> None:
        indexes = self.indexes(environment)
        self.pins = merged(self.pins, self._resolving.source_pins(environment, indexes, host.problems))
        self.pins = pin_upgrades.replacing(
            self.pins, self._resolving.moved_files(environment, indexes, self._upgrade.names)
        )
        if environment.parts:
            before = {**environment.request.earlier, **(was.held(old) or was.live or was.of_a_sibling)}
            resolved = host.resolved[environment.stack.name] = self._lock_packages(environment, plan, before)
            host.problems += [*resolved.notes, *_missing_packages(environment, resolved)]
            self._lock_hashes(environment, resolved.releases)

    def _lock_packages(self, environment: Environment, plan: HostPlan, former: dict[str, str]) -> Resolved:
        upgrade, asked = self._upgrade, environment.asked
        held, named = (
            locked_versions(self.lock, asked) or environment.held(plan),
            environment.packages_named(upgrade.names),
        )
        is_named = upgrade.everything or not named.isdisjoint([*held, *environment.parts])
        # Hosts that ask alike get one answer, whatever each had before.
        if is_moving := is_named and asked not in self._moved:
            self._moved.append(asked)
            held = {}
        preferred = {} if held or upgrade.everything else {name: it for name, it in former.items() if name not in named}
        resolved = self._resolving.packages(environment, self.indexes(environment), held, preferred)
        pin = Pin(PACKAGES, asked, dict(sorted((resolved.versions | held).items())))
        if is_moving:
            self.pins = pin_upgrades.replacing(self.pins, [pin])
        elif pin.chosen != locked_versions(self.lock, asked):
            self.pins = merged(self.pins, [pin])
        return resolved

    def _lock_hashes(self, environment: Environment, releases: Sequence[Release]) -> None:
        platform = environment.stack.platform
        known = self.lock.hashes(platform)
        found: Hashes = {}
        for release in filter(lambda it: it.files, releases):
            # A wheelhouse's copy may be the other index's file, and then says nothing about this one's.
            either = release.hashes_in(known)
            if all(file.url.startswith("file:") and file.sha256 in either for file in release.installable):
                continue
            asked, locked = {**platform, "index": release.index}, known.get(release.index, {}).get(str(release))
            if locked and not any(file.sha256 in either for file in release.installable):
                if release.name not in self._upgrade.names:
                    raise _changed(release)
                self.pins = pin_upgrades.without_hashes(self.pins, asked, [str(release)])
            found.setdefault(release.index, {})[str(release)] = sorted({file.sha256 for file in release.files})
        self.pins = merged(self.pins, hash_pins(platform, found))


def _missing_packages(environment: Environment, resolved: Resolved) -> Iterator[Problem]:
    for name, part in environment.parts.items():
        for package in sorted({it for index in part.indexes for it in index.optional} - resolved.versions.keys()):
            message = f"{package} is left out, since no index had a release for this build of {name}"
            remedy = f"`labrig lock --upgrade {name}` asks again"
            yield Problem("no-release", message, remedy, needs_action=False)


def _changed(release: Release) -> HostError:
    evidence = [
        f"its SHA-256 is {release.installable[0].sha256}, which labrig.lock does not list",
        f"restore the file; or, if you trust the new one, run `labrig lock --upgrade {release.name}`",
    ]
    return HostError(f"{release} is not the file that was locked", evidence)


def _component_pins(plan: HostPlan) -> list[Pin]:
    return [pin for stack in plan.stacks for pin in stack.pins.values()]
