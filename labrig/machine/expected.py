"""What a probe's sections must look like. A host can print anything, and all that follows relies on this."""

from __future__ import annotations

import re
from typing import NoReturn

from labrig.errors import HostError
from labrig.machine.sections import RECORD_FORMAT, Section, Sections
from labrig.machine.shapes import Each, Shape, misfit

_NUMBER = r"[0-9]{1,19}"
# A path that stays inside the install root, on either system.
_INSIDE = r"(?![/\\]|[A-Za-z]:|(.*[/\\])?\.\.([/\\]|$)).+"
_POINTER = rf"(?=[^/]+/[^/]+$){_INSIDE}"
_ANY = ".*"

# For each kind of section: its subject, and each of its lines, or its very lines if there is a list.
_EVERYWHERE: dict[str, tuple[str, str | list[str]]] = {
    "cpus": ("", [r"[1-9][0-9]{0,5}"]),
    "identity": ("", "[A-Za-z0-9-]{1,80}"),
    "root-files": ("", _INSIDE),
    "live": (_POINTER, _INSIDE),
    "stored": (_INSIDE, _ANY),
    "files": (_INSIDE, r"[^|]+\|[^|]*\|[^|]*\|.+"),
    "launchers": (_INSIDE, _ANY),
    "ledger": (_INSIDE, _ANY),
}
_LINUX = _EVERYWHERE | {
    "uname": ("", [_ANY, _ANY]),
    "memory": ("", [rf"MemTotal: +{_NUMBER} kB"]),
    "account": ("", [_NUMBER, _ANY, "yes|no", _ANY]),
    "pci": ("", r"\S+ \S+.*"),
    "nvswitches": ("", r"\S+ \S+.*"),
    "kfd": (_NUMBER, rf"\w+ {_NUMBER}"),
    "boot": ("", [_NUMBER, _ANY, _ANY]),
    "module": (r"\S+ \S+", rf"changed: *{_NUMBER}|(?!changed:).*"),
    "packages": ("", r"\S\S+ +\S.*"),
    "managed-files": ("", rf"{_NUMBER} .+"),
}
_WINDOWS = _EVERYWHERE | {
    "windows": ("", rf"build={_NUMBER}|(?!build=).*"),
    "memory": ("", [_NUMBER]),
    "disks": ("", rf".+={_NUMBER}"),
    "processor-features": ("", _NUMBER),
    "display": (_ANY, rf"problem=({_NUMBER})?|(?!problem=).*"),
}
_REQUIRED = ("cpus", "memory", "uname", "account")
# The names with which a section must have a line.
_FIELDS = {
    "windows": "build processor name administrator home path program-files long-paths smart-app-control",
    "display": "service problem location driver adrenalin",
    "module": "changed",
}
_ENDLESS_NUMBER = re.compile(r"(?<!\d)\d{1001}")

_TEXT, _TIME, _AMOUNT = (str, None), range(2**34), (range(2**34), None)
_GENERATION_NAME = re.compile(rf"(?=.*-[0-9]{{1,9}}$){_POINTER}")
# These reach the lock, and from there the requirements of other hosts.
_WORD, _SHA256 = re.compile("(?!-)[!-~]*"), re.compile("[0-9a-f]{64}")
_PART = {
    "version": _TEXT,
    "variant": _TEXT,
    "pin": dict,
    "asked": (dict, None),
    "proof": ({"runs": [{"gpu": _TEXT, "arch": _TEXT, "env": dict}]}, None),
    "source?": _TEXT,
    "sha256?": (_WORD, None),
    "artefact?": re.compile(_INSIDE),
    "checks?": [{"kernel?": _TEXT, "relative_error?": _AMOUNT, "seconds?": _AMOUNT}],
}
_CONTENTS = {
    "files": Each(str),
    "parts?": Each(_PART),
    "packages?": Each(_WORD, _WORD),
    "hashes?": Each(Each([_SHA256], _WORD)),
    "left_out?": Each(str),
    "pending?": [str],
    "env?": Each(str),
    "commands?": [str],
    "cpu_flags?": [str],
    "proved?": _TIME,
}
_RECORDS: dict[str, Shape] = {
    "record": {"key": str, **_CONTENTS},
    "owner": {
        "site": re.compile("[0-9a-f]{32}"),
        "host": str,
        "machine": str,
        "is_local": bool,
        "by": str,
        "since": str,
    },
    "hold": {"settings": str, "by": str, "since": str},
    "history": {"changes": [{"time": _TIME, "before": Each((_GENERATION_NAME, None), re.compile(_POINTER))}]},
    "ledger": {"files?": Each(str)},
}
# By the first word of the name. Other ledgers are a task's own affair.
_LEDGERS: dict[str, Shape] = {
    "adopted": {"key?": str, "places": {"path": str}, **_CONTENTS},
    "model": {"key": str, "commit": (_WORD, None), "sha256": [_SHA256], "megabytes": int, "facts": dict},
    "service": {"key?": str, "generation?": _TEXT, "running?": str, "python?": str},
}


def check(sections: Sections) -> None:
    grammar = _WINDOWS if sections.has("windows") else _LINUX
    for kind in _REQUIRED:
        if kind in grammar and not sections.has(kind):
            raise HostError(f"the probe's output is not what labrig expects: it has no section `{kind}`")
    for section in sections:
        if section.kind in grammar:
            _check_lines(section, *grammar[section.kind])
        if section.kind in _FIELDS:
            names = {re.split("[=:]", line)[0] for line in section.lines}
            if missing := [name for name in _FIELDS[section.kind].split() if name not in names]:
                _refuse(section, f"has no {', '.join(missing)}")
        if _ENDLESS_NUMBER.search(section.text):
            _refuse(section, "has a number of more than 1,000 digits")
        if section.kind in _RECORDS and section.record:
            _check_record(section)


def _check_lines(section: Section, subject: str, lines: str | list[str]) -> None:
    if not re.fullmatch(subject, section.subject):
        _refuse(section, "has a name that labrig would not have given")
    if isinstance(lines, list) and len(lines) != len(section.lines):
        _refuse(section, f"has {len(section.lines)} lines, not {len(lines)}")
    patterns = lines if isinstance(lines, list) else [lines] * len(section.lines)
    for pattern, line in zip(patterns, section.lines, strict=True):
        if not re.fullmatch(pattern, line):
            _refuse(section, f"has the line {line[:200]!r}")


def _check_record(section: Section) -> None:
    """One of a newer format is for the planner to refuse, by that name."""
    way = misfit(section.record, {"format": int})
    if way is None and section.record["format"] <= RECORD_FORMAT:
        own = _LEDGERS.get(section.subject.partition("-")[0], {}) if section.kind == "ledger" else {}
        way = misfit(section.record, _RECORDS[section.kind] | own)
    if way is not None:
        what = " of ".join(filter(None, [section.kind, section.subject]))
        raise HostError(
            f"the host's {what} is not as labrig wrote it, at {'.'.join(way)[:200]!r}",
            ["delete that JSON file from the install root, and deploy"],
        )


def _refuse(section: Section, fault: str) -> NoReturn:
    name = f"{section.kind} {section.subject[:200]}".strip()
    raise HostError(f"the probe's output is not what labrig expects: its section `{name}` {fault}")
