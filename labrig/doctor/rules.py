"""The catalogue's `failures`, checked and made ready to match."""

from dataclasses import dataclass
from typing import Any

from labrig.catalogue import Catalogue, Row
from labrig.doctor.conditions import CONDITIONS
from labrig.doctor.patterns import Pattern
from labrig.errors import InputError

# Anything shorter turns up in logs by chance.
_SHORTEST_SIGN = 6


@dataclass(frozen=True)
class Cause:
    """`when` names a condition. A cause without one is what remains when the others do not hold."""

    code: str
    cause: str
    remedy: str
    when: str | None = None


@dataclass(frozen=True)
class Rule:
    """One without `signs` is about a host's facts alone. An `echo` counts only where nothing else is found."""

    signs: tuple[Pattern, ...]
    causes: tuple[Cause, ...]
    show: tuple[str, ...]
    echo: bool
    source: str


def rules_of(catalogue: Catalogue) -> list[Rule]:
    return [_rule(row) for row in catalogue.rows("failures")]


def _rule(row: Row) -> Rule:
    def expect(holds: object, what: str) -> None:
        if not holds:
            raise InputError(f"catalogue: failures: the row whose source is {row['source']!r}: expected {what}")

    show = row.get("show", [])
    expect(_is_texts(row["signs"]), "signs to be a list of texts; quote one that has a colon")
    signs = tuple(map(Pattern.of, row["signs"]))
    expect(
        all(len("".join(sign.parts)) >= _SHORTEST_SIGN for sign in signs),
        f"each sign to have {_SHORTEST_SIGN} characters or more",
    )
    expect(
        isinstance(row["causes"], list) and row["causes"] and all(map(_is_cause, row["causes"])),
        "causes to be a list, each with a code, a cause, a remedy and at most a `when`",
    )
    causes = tuple(Cause(**cause) for cause in row["causes"])
    expect(all(cause.when for cause in (causes[:-1] if signs else causes)), "a `when` on all but a sign's last cause")
    expect(_is_texts(show), "show to be a list of conditions")
    for name in (*show, *filter(None, (cause.when for cause in causes))):
        expect(name in CONDITIONS, f"one of {', '.join(CONDITIONS)}, not {name}")
    return Rule(signs, causes, tuple(show), row.get("echo") is True, str(row["source"]))


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_cause(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and value.keys() - {"when"} == {"code", "cause", "remedy"}
        and _is_texts(list(value.values()))
    )
