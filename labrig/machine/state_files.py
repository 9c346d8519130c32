"""The worker's records of work that makes no generation, and whether the files of that work have changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import cast

from labrig.machine.sections import Sections
from labrig.shared.files import R
from labrig.shared.records import StateRecord


@dataclass(frozen=True)
class StateFile:
    """A file in `state/`. `record` is empty if there is none. `files` has each existing watched file's fingerprint."""

    record: StateRecord = field(default_factory=StateRecord)
    files: Mapping[str, str] = field(default_factory=dict)

    def read_as(self, kind: type[R]) -> R:
        return cast(R, self.record)

    def damage(self) -> list[str]:
        return [
            f"{path} {'has changed' if path in self.files else 'is missing'}"
            for path, recorded in self.record.get("files", {}).items()
            if self.files.get(path) != recorded
        ]


def parse_state_files(sections: Sections) -> dict[str, StateFile]:
    state_files = {}
    for section in sections.all("ledger"):
        lines = (line.partition("|") for line in sections.one("watched", section.subject).lines)
        state_files[section.subject] = StateFile(section.record, {path: fingerprint for fingerprint, _, path in lines})
    return state_files
