"""Decides which hosts start next, from the verdicts on earlier hosts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto


class Verdict(Enum):
    PASSED = auto()
    PASSED_SO_FAR = auto()
    """The host did all that its kind can do yet, and has more work waiting. This clears no other kind."""
    FAILED = auto()
    UNPROVED = auto()
    """The outcome says nothing about the change, as when the host was busy or off."""


@dataclass(frozen=True)
class Policy:
    """A host's rollout settings.

    `canaries` is how many hosts of each kind must pass, if no canary is `named` or no named canary could pass. If the
    number `is_explicit`, it applies even to hosts that have nothing to lose. `batch` and `max_failures` are a count, a
    percentage or `all`.
    """

    canaries: int = 1
    named: frozenset[str] = frozenset()
    batch: int | str = "all"
    max_failures: int | str = 0
    is_explicit: bool = False


@dataclass(frozen=True)
class Member:
    """A host that has work in the rollout.

    Hosts of one `kind` have the same plan, and the host with the best `fitness` becomes their canary. A host is
    `at_risk` if the plan would change something that works.
    """

    name: str
    kind: str
    policy: Policy = Policy()
    at_risk: bool = True
    fitness: tuple[int, ...] = ()


@dataclass(frozen=True)
class Wave:
    canaries: tuple[str, ...]
    others: tuple[str, ...]

    @property
    def hosts(self) -> tuple[str, ...]:
        return self.canaries + self.others


class Schedule:
    def __init__(self, members: Sequence[Member]) -> None:
        self._members = {member.name: member for member in members}
        self._hosts_per_batch = Counter(member.policy.batch for member in members)

    def forecast(self) -> Iterator[Wave]:
        """Yield the waves that would run if every host passed."""
        verdicts: dict[str, Verdict] = {}
        while wave := self.next_wave(verdicts):
            yield wave
            verdicts |= dict.fromkeys(wave.hosts, Verdict.PASSED)

    def next_wave(self, verdicts: Mapping[str, Verdict]) -> Wave | None:
        """Return the next wave, or None once each host has had its turn or has seen more failures than it allows."""
        failures = sum(verdict is Verdict.FAILED for verdict in verdicts.values())
        waiting = [
            member
            for name, member in self._members.items()
            if name not in verdicts and failures <= _amount(member.policy.max_failures, len(self._members))
        ]
        canaries, cleared = self._partition(waiting, verdicts)
        wave = Wave(tuple(member.name for member in waiting if member.name in canaries), tuple(self._batch(cleared)))
        return wave if wave.hosts else None

    def _partition(self, waiting: Sequence[Member], verdicts: Mapping[str, Verdict]) -> tuple[set[str], list[Member]]:
        """Return the canaries of the next wave, and the hosts that wait for no canary."""
        named = {name for names in {member.policy.named for member in waiting} for name in names}
        canaries = named & {member.name for member in waiting}
        named_now = frozenset(canaries)
        passed = self._kinds(
            name for name, verdict in verdicts.items() if verdict in (Verdict.PASSED, Verdict.PASSED_SO_FAR)
        )
        canaries_per_kind = self._kinds(canaries)
        cleared = set()
        for member in sorted(waiting, key=lambda member: member.fitness, reverse=True):
            if member.name in canaries or member.policy.named & named_now:
                continue
            missing_passes = self._passes_needed(member, verdicts) - passed[member.kind]
            if missing_passes <= 0:
                cleared.add(member.name)
            elif canaries_per_kind[member.kind] < missing_passes:
                canaries.add(member.name)
                canaries_per_kind[member.kind] += 1
        return canaries, [member for member in waiting if member.name in cleared]

    def _passes_needed(self, member: Member, verdicts: Mapping[str, Verdict]) -> int:
        """Return how many hosts of the member's kind must pass first.

        A named canary that passes clears every kind, except the kind of another named canary that did not pass.
        """
        policy = member.policy
        if not policy.named:
            return policy.canaries if member.at_risk or policy.is_explicit else 0
        not_passed = [name for name in policy.named if verdicts.get(name) is not Verdict.PASSED]
        return policy.canaries if len(not_passed) == len(policy.named) or member.kind in self._kinds(not_passed) else 0

    def _kinds(self, names: Iterable[str]) -> Counter[str]:
        return Counter(self._members[name].kind for name in names if name in self._members)

    def _batch(self, cleared: Sequence[Member]) -> Iterator[str]:
        """Yield the hosts that fit in this wave. Each `rollout_batch` value has a batch, so a group can go slower."""
        taken: Counter[int | str] = Counter()
        for member in cleared:
            batch = member.policy.batch
            if taken[batch] < max(1, _amount(batch or "all", self._hosts_per_batch[batch])):
                taken[batch] += 1
                yield member.name


def _amount(setting: int | str, total: int) -> int:
    """Return a setting as a number of hosts. A percentage is rounded down, as Ansible's `serial` is."""
    if isinstance(setting, int):
        return setting
    return total if setting == "all" else int(float(setting.rstrip("% ")) * total / 100)
