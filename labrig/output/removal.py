"""The lists of `labrig remove`, for people."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from labrig.errors import Problem
from labrig.output import console
from labrig.terminal_codes import masked

LISTS = ("remove", "keep", "by_hand")


def show(hosts: Mapping[str, Mapping[str, Any]], lists: Sequence[str] = LISTS, *, stderr: bool) -> None:
    for host, own in hosts.items():
        console.show_heading(host, own["status"], own["install_root"] or "", stderr=stderr)
        if rows := [row for name in lists for row in _rows(name.replace("_", " "), own[name])]:
            console.table(rows, stderr=stderr)
        if own["status"] == "ok":
            console.line("  there is nothing to remove", stderr=stderr)
        if own["status"] == "changes":
            console.show_warnings(f"{host}: {reason}" for reason in own["busy"])
        console.show_problems((Problem(**problem) for problem in own["problems"]), stderr=stderr)


def _rows(fate: str, items: Sequence[Mapping[str, str]]) -> Iterator[Sequence[str]]:
    groups = defaultdict(list)
    for item in items:
        groups[item["kind"], item["why"]].append(masked(item["name"]))
    for (kind, why), names in groups.items():
        yield fate, kind, (", " if kind in ("package", "hold") else "\n").join(names), why
