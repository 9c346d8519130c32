"""Decides among the causes that a message can have. Pure: no host, file or clock."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from labrig.catalogue import Catalogue
from labrig.doctor import patterns
from labrig.doctor.conditions import CONDITIONS
from labrig.doctor.facts import Facts
from labrig.doctor.failed_logs import without_abandoned_attempts
from labrig.doctor.rules import Cause, Rule, rules_of
from labrig.errors import HostError, Problem
from labrig.machine.model import Machine
from labrig.plan.model import HostPlan

DECIDED, LIKELY, POSSIBLE = "decided", "likely", "possible"
_KERNEL_LINES = 8


@dataclass(frozen=True)
class Diagnosis:
    """`certainty`: facts have `decided` it, it is the `likely` cause of its message, or one `possible` of several.

    `depends_on` is what would have to be so for a possible cause to be the one.
    """

    code: str
    cause: str
    remedy: str
    evidence: tuple[str, ...] = ()
    certainty: str = DECIDED
    depends_on: str | None = None
    source: str | None = None

    @property
    def headline(self) -> str:
        lead = "cause" if self.certainty == DECIDED else f"{self.certainty} cause"
        return f"{lead}{f', if {self.depends_on}' if self.depends_on else ''}: {self.cause}"


def diagnose(
    lines: Iterable[str], machine: Machine | None, plan: HostPlan | None, catalogue: Catalogue
) -> list[Diagnosis]:
    """In the order of the log, since later errors mostly follow from the first."""
    return explain(read_log(lines, catalogue), Facts(catalogue, machine, plan))


def causes_of(
    failures: Iterable[HostError | None], machine: Machine | None, plan: HostPlan | None, catalogue: Catalogue
) -> list[Problem]:
    """For a run to report beside its failed steps and proofs."""
    logs = ([str(failure), *failure.evidence] for failure in failures if failure)
    found = once_each(it for lines in logs for it in diagnose(lines, machine, plan, catalogue))
    return [Problem(it.code, it.headline, it.remedy) for it in found]


def read_log(lines: Iterable[str], catalogue: Catalogue) -> patterns.LogScan:
    return patterns.read(
        without_abandoned_attempts(lines), (sign for rule in rules_of(catalogue) for sign in rule.signs)
    )


def explain(reading: patterns.LogScan, facts: Facts) -> list[Diagnosis]:
    facts = replace(facts, clues=reading.clues)
    seen = [
        (min(sightings), rule)
        for rule in rules_of(facts.catalogue)
        if (sightings := [reading.sightings[sign] for sign in rule.signs if sign in reading.sightings])
    ]
    seen.sort(key=lambda pair: pair[0].line)

    def found(echoes: bool) -> list[Diagnosis]:
        return once_each(it for at, rule in seen if rule.echo == echoes for it in _decide(rule, [at.excerpt], facts))

    return found(echoes=False) or found(echoes=True)


def examine(machine: Machine, plan: HostPlan | None, catalogue: Catalogue) -> list[Diagnosis]:
    """What is wrong with a host, by its facts alone."""
    facts, found = Facts(catalogue, machine, plan), []
    for vendor in dict.fromkeys(gpu.vendor for gpu in facts.gpus if gpu.used and not gpu.selector):
        found += _from_the_kernel_log(machine.drivers.boot.complaints(vendor), facts)
    if machine.nvidia.complaint and any(gpu.used for gpu in facts.gpus_of("nvidia")):
        causes = diagnose([f"nvidia-smi: {machine.nvidia.complaint}"], machine, plan, catalogue)
        # The kernel's own reason is better than a guess from nvidia-smi's message.
        found += [it for it in causes if it.certainty == DECIDED or not found]
    found += [it for rule in rules_of(catalogue) if not rule.signs for it in _decide(rule, [], facts)]
    return once_each(found)


def _from_the_kernel_log(lines: Sequence[str], facts: Facts) -> list[Diagnosis]:
    """Lines that match no rule are still the best evidence that there is, so they are shown as they are."""
    if not lines:
        return []
    cause, remedy = "the driver did not start the card", "mend what the kernel log says; `journalctl -k` has all of it"
    unrecognised = Diagnosis("kernel-log", cause, remedy, tuple(lines[:_KERNEL_LINES]), LIKELY)
    return explain(read_log(lines, facts.catalogue), facts) or [unrecognised]


def _decide(rule: Rule, lines: Sequence[str], facts: Facts) -> Iterator[Diagnosis]:
    shown = [fact for name in rule.show for fact in CONDITIONS[name].evidence(facts) or ()]

    def diagnosis(cause: Cause, certainty: str, why: Sequence[str] = (), depends_on: str | None = None) -> Diagnosis:
        evidence = tuple(dict.fromkeys([*lines, *why, *shown]))
        return Diagnosis(cause.code, cause.cause, cause.remedy, evidence, certainty, depends_on, rule.source)

    undecided: list[Diagnosis] = []
    for cause in rule.causes:
        if not cause.when:
            yield from undecided
            yield diagnosis(cause, POSSIBLE, (), "none of those is so") if undecided else diagnosis(cause, LIKELY)
        elif (why := CONDITIONS[cause.when].evidence(facts)) is None:
            undecided.append(diagnosis(cause, POSSIBLE, (), CONDITIONS[cause.when].meaning))
        elif why:
            yield diagnosis(cause, DECIDED, why)
            return
    # With no cause to fall back on, the signs are harmless unless the facts say otherwise.


def once_each(found: Iterable[Diagnosis]) -> list[Diagnosis]:
    """A cause that two messages point to is given once, at its most certain."""
    rank = [DECIDED, LIKELY, POSSIBLE].index
    best: dict[str, Diagnosis] = {}
    for it in found:
        best[it.code] = min(best.get(it.code, it), it, key=lambda each: rank(each.certainty))
    return list(best.values())
