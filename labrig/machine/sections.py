"""Splits a probe's output into its sections."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

from labrig.errors import HostError
from labrig.shared.records import RECORD_FORMAT

MAX_MEGABYTES = 16
_START, _END = re.compile(r"@@labrig-probe\r?$", re.MULTILINE), re.compile(r"^@@end\r?$", re.MULTILINE)


@dataclass
class Section:
    kind: str
    subject: str = ""
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def fields(self) -> dict[str, str]:
        """The section's `name=value` lines, as a mapping."""
        return {name: value for name, _, value in (line.partition("=") for line in self.lines)}

    @cached_property
    def record(self) -> Any:
        """The section's JSON record, which is empty if it is damaged. A newer record is reduced to its format."""
        try:
            record = json.loads(self.text)
        except (ValueError, RecursionError):
            return {}
        if not isinstance(record, dict) or "format" not in record:
            return {}
        is_newer = isinstance(record["format"], int) and record["format"] > RECORD_FORMAT
        return {"format": record["format"]} if is_newer else record


class Sections(list[Section]):
    """The sections of a probe's output. Lookups are cached, so the list must not change once it is made."""

    @classmethod
    def split(cls, output: str) -> Sections:
        """Split a probe's output, dropping whatever a login script printed before or after the probe."""
        if len(output) > MAX_MEGABYTES << 20:
            raise HostError(f"the probe printed more than {MAX_MEGABYTES} MB", _last_lines(output))
        _, *bodies = _START.split(output)
        body, *endings = _END.split(bodies[-1]) if bodies else [""]
        if not endings:
            raise HostError("the probe stopped before it finished", _last_lines(output))
        if len(endings) > 1:  # a file's content has imitated the end marker, so any section could be forged
            raise HostError("the probe's output has more than one end marker", _last_lines(body))
        sections = [Section("start")]
        for line in body.split("\n"):
            if line.startswith("@@"):
                kind, _, subject = line[2:].rstrip("\r").partition(" ")
                sections.append(Section(kind, subject))
            elif line.strip():
                sections[-1].lines.append(line.rstrip("\r"))
        return cls(sections)

    def all(self, kind: str) -> Iterator[Section]:
        return (section for section in self if section.kind == kind)

    def has(self, kind: str) -> bool:
        return any(self.all(kind))

    def one(self, kind: str, subject: str = "") -> Section:
        return self._first.get((kind, subject)) or Section(kind)

    def groups(self, kind: str) -> Iterator[Sections]:
        """Yield each section of this kind, together with the sections that follow it up to the next."""
        starts = [index for index, section in enumerate(self) if section.kind == kind]
        for start, end in pairwise([*starts, len(self)]):
            yield Sections(self[start:end])

    @cached_property
    def _first(self) -> dict[tuple[str, str], Section]:
        return {(section.kind, section.subject): section for section in reversed(self)}


def _last_lines(output: str) -> list[str]:
    return [line[-300:] for line in output[-2000:].splitlines()[-5:]]
