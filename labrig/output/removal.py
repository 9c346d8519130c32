"""Prints the lists of `labrig remove`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from labrig.errors import Problem
from labrig.output import console
from labrig.terminal_codes import masked

LISTS = ("remove", "keep", "by_hand")


def show(hosts: Mapping[str, Mapping[str, Any]], lists: Sequence[str] = LISTS, *, stderr: bool) -> None:
    for host, document in hosts.items():
        console.show_heading(host, document["status"], document["install_root"] or "", stderr=stderr)
        if rows := [row for name in lists for row in _rows(name.replace("_", " "), document[name])]:
            console.table(rows, stderr=stderr)
        if document["status"] == "ok":
            console.line("  there is nothing to remove", stderr=stderr)
        if document["status"] == "changes":
            console.show_warnings(f"{host}: {reason}" for reason in document["busy"])
        console.show_problems((Problem(**problem) for problem in document["problems"]), stderr=stderr)


def _rows(action: str, resources: Sequence[Mapping[str, str]]) -> Iterator[Sequence[str]]:
    groups = defaultdict(list)
    for resource in resources:
        groups[resource["kind"], resource["why"]].append(masked(resource["name"]))
    for (kind, why), names in groups.items():
        yield action, kind, (", " if kind in ("package", "hold") else "\n").join(names), why
