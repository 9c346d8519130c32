"""Computes the lock for a set of hosts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from labrig.errors import HostError, Problem
from labrig.fetch.indexes import Indexes, Release
from labrig.fetch.questions import IndexAnswers
from labrig.fetch.resolving import Resolver
from labrig.inputs.lock import HASHES, PACKAGES, Lock, Pin, hash_pins, in_order, merged
from labrig.inputs.wanted import wanted_packages
from labrig.locking import pin_upgrades
from labrig.locking.environments import Environment, EnvironmentResolver, Resolved
from labrig.locking.lock_diff import HostResult, lock_contents
from labrig.locking.source_cache import SourceCache
from labrig.locking.targets import Target, TargetPlanner, Targets
from labrig.locking.upgrade import SourceUpgrades, Upgrade
from labrig.plan.model import HELD, HostPlan
from labrig.plan.needs import EXTRAS, nearest_locked
from labrig.plan.packages.locked import locked_versions
from labrig.shared.records import Hashes
from labrig.versions import numbers


class Relock:
    """One run of locking: sources first, then components, then packages, since each depends on those before.

    If `online`, the controller may use the network even for hosts that are offline.
    """

    def __init__(self, targets: Targets, upgrade: Upgrade, source_cache: SourceCache, *, online: bool = False) -> None:
        self._site, self._upgrade = targets.site, upgrade
        # Hosts with the oldest C library go first, since their wheels also suit other hosts with the same settings.
        self._targets = sorted(targets.targets, key=lambda target: numbers(target.machine.libc))
        self._upgraded: list[dict[str, Any]] = []
        self._resolver, self._online = EnvironmentResolver(source_cache), online
        self.hosts = {name: HostResult(outcome.stopped, outcome.problems) for name, outcome in targets.outcomes.items()}
        self.pins = list(self._site.lock.pins)
        self.is_abandoned = False
        """Whether an upgrade failed for a host. Nothing is written then, since that host would follow the new pins."""

    @property
    def lock(self) -> Lock:
        return self._site.lock.draft(self.pins)

    def compute(self) -> None:
        site, lock = self._site, self._site.lock
        resolver = Resolver(site, network=True)
        plans = old = self._plans(TargetPlanner(site, lock, resolver, IndexAnswers()))
        if self._upgrade:
            sources = SourceUpgrades(site, self._upgrade)
            for target in self._remaining():
                with self._isolate_failure(target):
                    sources.check(target)
            self.pins = pin_upgrades.replace_pins(self.pins, sources.pins)
            resolver = Resolver(site, network=True, lock=self.lock)
            released = [task.name for task in site.tasks.all() if task.name in self._upgrade]
            index = IndexAnswers(lambda package: package in self._upgrade or EXTRAS in self._upgrade)
            plans = self._plans(TargetPlanner(site, lock.draft(self.pins, [*released, EXTRAS]), resolver, index))
        for name, plan in plans.items():
            if plan.stopped in (HELD, "refused"):
                self.hosts[name].stopped, self.hosts[name].problems = plan.stopped, plan.problems[:1]
            if plan.stopped == "refused":
                self.is_abandoned |= old[name].stopped != "refused"
        self._lock_components(old, plans, resolver)
        for target in self._remaining():
            with self._isolate_failure(target):
                self._lock_contents(target, old[target.name], plans[target.name])
        if self._upgrade:
            self.pins = pin_upgrades.without_unused_hashes(self.pins)
        for host in self.hosts.values():
            host.after = lock_contents(site, self.lock, host.environments)

    def write(self) -> bool:
        """Write the lock if it has changed, and return whether it was written."""
        lock = self._site.lock
        if self.is_abandoned or (in_order(self.pins) == in_order(lock.pins) and not lock.shows_tokens):
            return False
        self._site.lock.rewrite(self.pins)
        return True

    def indexes(self, environment: Environment) -> Indexes:
        stack = environment.stack
        return Indexes.of(
            stack.context, stack.python_version, offline=stack.context.settings["offline"] and not self._online
        )

    def _remaining(self) -> list[Target]:
        return [target for target in self._targets if not self.hosts[target.name].stopped]

    def _plans(self, planner: TargetPlanner) -> dict[str, HostPlan]:
        plans = {}
        for target in self._remaining():
            with self._isolate_failure(target):
                plans[target.name] = planner.plan(target)
        return plans

    @contextmanager
    def _isolate_failure(self, target: Target) -> Iterator[None]:
        try:
            yield
        except HostError as error:
            self.hosts[target.name].fail(error, "fix the error and run the command again")
            self.is_abandoned |= bool(self._upgrade)

    def _lock_components(self, old: dict[str, HostPlan], plans: dict[str, HostPlan], resolver: Resolver) -> None:
        wanted = {target.name: _component_pins(plans[target.name]) for target in self._remaining()}
        known, moves = self._site.lock.pins, []
        for name, pins in wanted.items():
            # A host that the old lock refuses has no pins, so every pin with the same key counts as its old pin.
            before = known if old[name].stopped == "refused" else _component_pins(old[name])
            moves += [(old_pin, pin) for pin in pins for old_pin in before if old_pin.is_for_same_request(pin)]
        self.pins = pin_upgrades.replace_component_pins(self.pins, moves)
        self.pins = merged(self.pins, (pin for pins in wanted.values() for pin in pins))
        # A host takes the first pin that suits it, so a pin that needs a newer driver must come earlier.
        for _ in range(len({repr(pins) for pins in wanted.values()}) - 1):
            taken = self._plans(TargetPlanner(self._site, self.lock, resolver))
            missed = [pin for name, plan in taken.items() for pin in wanted[name] if pin not in _component_pins(plan)]
            if not missed:
                break
            for pin in missed:
                self.pins = pin_upgrades.move_to_front(self.pins, pin)

    def _lock_contents(self, target: Target, old: HostPlan, plan: HostPlan) -> None:
        host, site = self.hosts[target.name], self._site
        former = {stack.name: Environment(site, stack) for stack in old.stacks}
        host.before = lock_contents(site, site.lock, former.values())
        # Hashes are trusted on first use, so the files that a host has installed fill any gaps in the lock.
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
        self, host: HostResult, environment: Environment, former: Environment, old: HostPlan, plan: HostPlan
    ) -> None:
        indexes = self.indexes(environment)
        self.pins = merged(self.pins, self._resolver.source_pins(environment, indexes, host.problems))
        replaced = self._resolver.replaced_file_pins(environment, indexes, self._upgrade.names)
        self.pins = pin_upgrades.replace_pins(self.pins, replaced)
        if environment.parts:
            former_versions = former.pinned_versions(old) or former.live or former.sibling_versions
            context = environment.stack.context
            nearest = {} if former_versions else nearest_locked(self.lock, context, wanted_packages(context.settings))
            before = {**nearest, **environment.request.earlier, **former_versions}
            resolved = host.resolved[environment.stack.name] = self._lock_packages(environment, plan, before)
            host.problems += [*resolved.notes, *_missing_packages(environment, resolved)]
            self._lock_hashes(environment, resolved.releases)

    def _lock_packages(self, environment: Environment, plan: HostPlan, former: dict[str, str]) -> Resolved:
        upgrade, asked = self._upgrade, environment.asked
        pinned = locked_versions(self.lock, asked) or environment.pinned_versions(plan)
        named = environment.packages_named(upgrade.names)
        is_named = upgrade.everything or not named.isdisjoint([*pinned, *environment.parts])
        # Hosts with the same settings are upgraded once and share the result, whatever each had before.
        if is_upgrading := is_named and asked not in self._upgraded:
            self._upgraded.append(asked)
            pinned = {}
        unnamed = {name: version for name, version in former.items() if name not in named}
        preferred = {} if pinned or upgrade.everything else unnamed
        resolved = self._resolver.packages(environment, self.indexes(environment), pinned, preferred)
        pin = Pin(PACKAGES, asked, dict(sorted((resolved.versions | pinned).items())))
        if is_upgrading:
            self.pins = pin_upgrades.replace_pins(self.pins, [pin])
        elif pin.chosen != locked_versions(self.lock, asked):
            self.pins = merged(self.pins, [pin])
        return resolved

    def _lock_hashes(self, environment: Environment, releases: Sequence[Release]) -> None:
        platform = environment.stack.platform
        known = self.lock.hashes(platform)
        found: Hashes = {}
        for release in filter(lambda release: release.files, releases):
            # A wheelhouse's copy may be the other index's file, whose hash must not be stored under this index.
            accepted = release.hashes_in(known)
            if all(file.url.startswith("file:") and file.sha256 in accepted for file in release.installable):
                continue
            asked, locked = {**platform, "index": release.index}, known.get(release.index, {}).get(str(release))
            if locked and not any(file.sha256 in accepted for file in release.installable):
                if release.name not in self._upgrade.names:
                    raise _hash_mismatch_error(release)
                self.pins = pin_upgrades.without_hashes(self.pins, asked, [str(release)])
            found.setdefault(release.index, {})[str(release)] = sorted({file.sha256 for file in release.files})
        self.pins = merged(self.pins, hash_pins(platform, found))


def _missing_packages(environment: Environment, resolved: Resolved) -> Iterator[Problem]:
    for name, part in environment.parts.items():
        optional = {package for index in part.indexes for package in index.optional}
        for package in sorted(optional - resolved.versions.keys()):
            message = f"{package} is left out, since no index had a release for this build of {name}"
            remedy = f"run `labrig lock --upgrade {name}` to look for a release again"
            yield Problem("no-release", message, remedy, needs_action=False)


def _hash_mismatch_error(release: Release) -> HostError:
    evidence = [
        f"its SHA-256 is {release.installable[0].sha256}, which labrig.lock does not list",
        f"restore the original file or, if you trust the new file, run `labrig lock --upgrade {release.name}`",
    ]
    return HostError(f"{release} is not the file that was locked", evidence)


def _component_pins(plan: HostPlan) -> list[Pin]:
    return [pin for stack in plan.stacks for pin in stack.pins.values()]
