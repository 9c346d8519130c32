"""What a probe's sections must look like. A host can print anything, and all that follows relies on this."""

import re
from typing import NoReturn

from labrig.errors import HostError
from labrig.machine.sections import Section, Sections
from labrig.machine.validation import first_mismatch
from labrig.shared.llama_cpp import ModelRecord
from labrig.shared.paths import ADOPTED, MODEL, SERVICE
from labrig.shared.records import (
    INSIDE,
    POINTER,
    RECORD_FORMAT,
    AdoptionRecord,
    GenerationRecord,
    HistoryRecord,
    HoldRecord,
    OwnerRecord,
    Record,
    ServiceRecord,
    StateRecord,
)

_NUMBER = r"[0-9]{1,19}"
_ANY = ".*"

# For each kind of section: its subject, and each of its lines, or its very lines if there is a list.
_EVERYWHERE: dict[str, tuple[str, str | list[str]]] = {
    "cpus": ("", [r"[1-9][0-9]{0,5}"]),
    "identity": ("", "[A-Za-z0-9-]{1,80}"),
    "root-files": ("", INSIDE),
    "live": (POINTER, INSIDE),
    "stored": (INSIDE, _ANY),
    "files": (INSIDE, r"[^|]+\|[^|]*\|[^|]*\|.+"),
    "launchers": (INSIDE, _ANY),
    "ledger": (INSIDE, _ANY),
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

_RECORDS = {
    "record": GenerationRecord,
    "owner": OwnerRecord,
    "hold": HoldRecord,
    "history": HistoryRecord,
    "ledger": StateRecord,
}
# By the start of the file's name.
_STATE_FILES = {ADOPTED: AdoptionRecord, MODEL: ModelRecord, SERVICE: ServiceRecord}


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
    way = first_mismatch(section.record, Record)
    if way is None and section.record["format"] <= RECORD_FORMAT:
        special = _STATE_FILES.get(f"{section.subject.partition('-')[0]}-") if section.kind == "ledger" else None
        way = first_mismatch(section.record, special or _RECORDS[section.kind])
    if way is not None:
        what = " of ".join(filter(None, [section.kind, section.subject]))
        raise HostError(
            f"the host's {what} is not as labrig wrote it, at {'.'.join(way)[:200]!r}",
            ["delete that JSON file from the install root, and deploy"],
        )


def _refuse(section: Section, fault: str) -> NoReturn:
    name = f"{section.kind} {section.subject[:200]}".strip()
    raise HostError(f"the probe's output is not what labrig expects: its section `{name}` {fault}")
