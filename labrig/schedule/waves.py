"""Decides which hosts start next, from how it has gone for those that went before."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto


class Verdict(Enum):
    PASSED = auto()
    PASSED_SO_FAR = auto()
    """It did all that one of its kind can do now, and has more waiting. It speaks for no other kind."""
    FAILED = auto()
    UNPROVED = auto()
    """It says nothing of the change either way, as when the host was busy or off."""


@dataclass(frozen=True)
class Policy:
    """`canaries` is how many of each kind must pass, where none is `named` or none of those could.

    `batch` and `max_failures` are a count, a percentage or `all`. A number of canaries that `is_explicit` holds even
    for hosts that have nothing to lose.
    """

    canaries: int = 1
    named: frozenset[str] = frozenset()
    batch: int | str = "all"
    max_failures: int | str = 0
    is_explicit: bool = False


@dataclass(frozen=True)
class Member:
    """A host with work. Those of one `kind` have the same plan. The best `fitness` makes the canary.

    It is `at_risk` if something on it works today that the plan would change.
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
        self._sharing_a_batch = Counter(member.policy.batch for member in members)

    def forecast(self) -> Iterator[Wave]:
        """The waves, if every host passes."""
        verdicts: dict[str, Verdict] = {}
        while wave := self.next_wave(verdicts):
            yield wave
            verdicts |= dict.fromkeys(wave.hosts, Verdict.PASSED)

    def next_wave(self, verdicts: Mapping[str, Verdict]) -> Wave | None:
        """None once each host has had its turn, or has seen more failures than it allows."""
        failures = sum(verdict is Verdict.FAILED for verdict in verdicts.values())
        waiting = [
            member
            for name, member in self._members.items()
            if name not in verdicts and failures <= _amount(member.policy.max_failures, len(self._members))
        ]
        canaries, cleared = self._sort_out(waiting, verdicts)
        wave = Wave(tuple(it.name for it in waiting if it.name in canaries), tuple(self._batch(cleared)))
        return wave if wave.hosts else None

    def _sort_out(self, waiting: Sequence[Member], verdicts: Mapping[str, Verdict]) -> tuple[set[str], list[Member]]:
        """The hosts that are canaries now, and those that wait for no canary."""
        named = {name for names in {member.policy.named for member in waiting} for name in names}
        canaries = named & {member.name for member in waiting}
        named_now = frozenset(canaries)
        passed = self._kinds(
            name for name, verdict in verdicts.items() if verdict in (Verdict.PASSED, Verdict.PASSED_SO_FAR)
        )
        on_trial = self._kinds(canaries)
        cleared = set()
        for member in sorted(waiting, key=lambda member: member.fitness, reverse=True):
            if member.name in canaries or member.policy.named & named_now:
                continue
            lacking = self._passes_needed(member, verdicts) - passed[member.kind]
            if lacking <= 0:
                cleared.add(member.name)
            elif on_trial[member.kind] < lacking:
                canaries.add(member.name)
                on_trial[member.kind] += 1
        return canaries, [member for member in waiting if member.name in cleared]

    def _passes_needed(self, member: Member, verdicts: Mapping[str, Verdict]) -> int:
        """Of its own kind. A named canary speaks for all kinds, but for that of another which did not pass."""
        policy = member.policy
        if not policy.named:
            return policy.canaries if member.at_risk or policy.is_explicit else 0
        doubted = [name for name in policy.named if verdicts.get(name) is not Verdict.PASSED]
        return policy.canaries if len(doubted) == len(policy.named) or member.kind in self._kinds(doubted) else 0

    def _kinds(self, names: Iterable[str]) -> Counter[str]:
        return Counter(self._members[name].kind for name in names if name in self._members)

    def _batch(self, cleared: Sequence[Member]) -> Iterator[str]:
        """Hosts with the same `rollout_batch` share it, so a group can go more slowly than the rest."""
        taken: Counter[int | str] = Counter()
        for member in cleared:
            batch = member.policy.batch
            if taken[batch] < max(1, _amount(batch or "all", self._sharing_a_batch[batch])):
                taken[batch] += 1
                yield member.name


def _amount(setting: int | str, total: int) -> int:
    """A percentage is rounded down, as Ansible's `serial` is."""
    if isinstance(setting, int):
        return setting
    return total if setting == "all" else int(float(setting.rstrip("% ")) * total / 100)
