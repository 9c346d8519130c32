"""Validates a probe's sections. A host can print anything, and the parsers rely on these checks."""

import re
from typing import NoReturn

from labrig.errors import HostError
from labrig.machine.sections import Section, Sections
from labrig.machine.validation import first_mismatch
from labrig.shared import records
from labrig.shared.attention import ATTENTION, AttentionRecord
from labrig.shared.llama_cpp import ModelRecord
from labrig.shared.paths import ADOPTED, MODEL, SERVICE
from labrig.shared.publishing import PUBLISHED, PublishedRecord

_NUMBER = r"[0-9]{1,19}"
_ANY = ".*"

# For each kind of section: a pattern for its subject, and either one pattern for all lines or a list with one per line.
_COMMON: dict[str, tuple[str, str | list[str]]] = {
    "cpus": ("", [r"[1-9][0-9]{0,5}"]),
    "identity": ("", "[A-Za-z0-9-]{1,80}"),
    "root-files": ("", records.INSIDE),
    "live": (records.POINTER, records.INSIDE),
    "stored": (records.INSIDE, _ANY),
    "files": (records.INSIDE, r"[^|]+\|[^|]*\|[^|]*\|.+"),
    "launchers": (records.INSIDE, _ANY),
    "ledger": (records.INSIDE, _ANY),
    "providers": ("", r"\S+ \S+"),
}
_LINUX = _COMMON | {
    "uname": ("", [_ANY, _ANY]),
    "memory": ("", [rf"MemTotal: +{_NUMBER} kB"]),
    "account": ("", [_NUMBER, _ANY, "yes|no", _ANY]),
    "pci": ("", r"\S+ \S+.*"),
    "nvswitches": ("", r"\S+ \S+.*"),
    "kfd": (_NUMBER, rf"\w+ {_NUMBER}"),
    "boot": ("", [_NUMBER, _ANY, _ANY]),
    "module": (r"\S+ \S+", rf"changed: *{_NUMBER}|(?!changed:).*"),
    "lmod": ("", "/etc/[a-z/]+"),
    "packages": ("", r"\S\S+ +\S.*"),
    "managed-files": ("", rf"{_NUMBER} .+"),
}
_WINDOWS = _COMMON | {
    "windows": ("", rf"build={_NUMBER}|(?!build=).*"),
    "memory": ("", [_NUMBER]),
    "disks": ("", rf".+={_NUMBER}"),
    "processor-features": ("", _NUMBER),
    "display": (_ANY, rf"problem=({_NUMBER})?|(?!problem=).*"),
}
_REQUIRED = ("cpus", "memory", "uname", "account")
# The fields that a section must have, each on its own line.
_FIELDS = {
    "windows": "build processor name administrator home path program-files long-paths smart-app-control",
    "display": "service problem location driver adrenalin",
    "module": "changed",
}
_HUGE_NUMBER = re.compile(r"(?<!\d)\d{1001}")

_RECORDS = {
    "record": records.GenerationRecord,
    "owner": records.OwnerRecord,
    "hold": records.HoldRecord,
    "history": records.HistoryRecord,
    "ledger": records.StateRecord,
}
# By the start of the file's name.
_STATE_FILES = {
    ADOPTED: records.AdoptionRecord,
    ATTENTION: AttentionRecord,
    MODEL: ModelRecord,
    SERVICE: records.ServiceRecord,
    PUBLISHED: PublishedRecord,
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
        if _HUGE_NUMBER.search(section.text):
            _refuse(section, "has a number of more than 1,000 digits")
        if section.kind in _RECORDS and section.record:
            _check_record(section)


def _check_lines(section: Section, subject: str, lines: str | list[str]) -> None:
    if not re.fullmatch(subject, section.subject):
        _refuse(section, "has an invalid name")
    if isinstance(lines, list) and len(lines) != len(section.lines):
        _refuse(section, f"has {len(section.lines)} lines, not {len(lines)}")
    patterns = lines if isinstance(lines, list) else [lines] * len(section.lines)
    for pattern, line in zip(patterns, section.lines, strict=True):
        if not re.fullmatch(pattern, line):
            _refuse(section, f"has the line {line[:200]!r}")


def _check_record(section: Section) -> None:
    """Check a record against its type. A record of a newer format passes, so that the planner can refuse it as such."""
    path = first_mismatch(section.record, records.Record)
    if path is None and section.record["format"] <= records.RECORD_FORMAT:
        state_type = _STATE_FILES.get(f"{section.subject.partition('-')[0]}-") if section.kind == "ledger" else None
        path = first_mismatch(section.record, state_type or _RECORDS[section.kind])
    if path is not None:
        name = " of ".join(filter(None, [section.kind, section.subject]))
        raise HostError(
            f"the host's {name} has unexpected contents, at {'.'.join(path)[:200]!r}",
            ["delete that JSON file from the install root, and deploy"],
        )


def _refuse(section: Section, reason: str) -> NoReturn:
    name = f"{section.kind} {section.subject[:200]}".strip()
    raise HostError(f"the probe's output is not what labrig expects: its section `{name}` {reason}")
