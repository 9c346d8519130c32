"""Generates the part of docs/troubleshooting.md that lists the catalogue's `failures`."""

from collections.abc import Callable, Iterable, Sequence

from labrig.catalogue import Catalogue
from labrig.doctor.conditions import CONDITIONS
from labrig.doctor.rules import rules_of

Table = Callable[[Sequence[str], Iterable[Sequence[str]]], str]


def failures(catalogue: Catalogue, table: Table) -> str:
    known = [
        (
            f"`{rule.patterns[0].text}`" if rule.patterns else "none; the facts alone",
            ", ".join(f"`{cause.code}`" for cause in rule.causes),
            rule.source,
        )
        for rule in rules_of(catalogue)
    ]
    conditions = [(f"`{name}`", condition.meaning) for name, condition in CONDITIONS.items()]
    return (
        f"\n## Conditions\n\n{table(('Name', 'Holds if'), conditions)}"
        "\n## What it knows\n\n"
        "One sign of each row is shown. The rows come from reports and from the tools' messages, and are tested on "
        "logs written around those messages; the GPU and Windows failures have not been reproduced.\n\n"
        f"{table(('Sign', 'Causes', 'Source'), known)}"
    )
