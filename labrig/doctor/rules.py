"""Validates the catalogue's `failures`, and parses them into rules."""

from dataclasses import dataclass
from typing import Any

from labrig.catalogue import Catalogue, Row
from labrig.doctor.conditions import CONDITIONS
from labrig.doctor.patterns import Pattern
from labrig.errors import InputError

# Anything shorter turns up in logs by chance.
_SHORTEST_PATTERN = 6


@dataclass(frozen=True)
class Cause:
    """A possible cause. `when` names a condition, and a cause without a condition is the fallback."""

    code: str
    cause: str
    remedy: str
    when: str | None = None


@dataclass(frozen=True)
class Rule:
    """A row of `failures`. A rule without `patterns` depends on a host's facts alone."""

    patterns: tuple[Pattern, ...]
    causes: tuple[Cause, ...]
    show: tuple[str, ...]
    echo: bool  # the rule counts only if no other rule finds a cause
    source: str


def rules_of(catalogue: Catalogue) -> list[Rule]:
    return [_parse_rule(row) for row in catalogue.rows("failures")]


def _parse_rule(row: Row) -> Rule:
    def expect(is_valid: object, expected: str) -> None:
        if not is_valid:
            raise InputError(f"catalogue: failures: the row whose source is {row['source']!r}: expected {expected}")

    show = row.get("show", [])
    expect(_is_string_list(row["signs"]), "signs to be a list of texts; quote one that has a colon")
    patterns = tuple(map(Pattern.of, row["signs"]))
    expect(
        all(len("".join(pattern.parts)) >= _SHORTEST_PATTERN for pattern in patterns),
        f"each sign to have {_SHORTEST_PATTERN} characters or more",
    )
    expect(
        isinstance(row["causes"], list) and row["causes"] and all(map(_is_cause, row["causes"])),
        "causes to be a list, each with a code, a cause, a remedy and at most a `when`",
    )
    causes = tuple(Cause(**cause) for cause in row["causes"])
    conditional = causes[:-1] if patterns else causes
    expect(all(cause.when for cause in conditional), "a `when` on all but a sign's last cause")
    expect(_is_string_list(show), "show to be a list of conditions")
    for name in (*show, *filter(None, (cause.when for cause in causes))):
        expect(name in CONDITIONS, f"one of {', '.join(CONDITIONS)}, not {name}")
    return Rule(patterns, causes, tuple(show), row.get("echo") is True, str(row["source"]))


def _is_string_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(text, str) for text in value)


def _is_cause(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and value.keys() - {"when"} == {"code", "cause", "remedy"}
        and _is_string_list(list(value.values()))
    )
