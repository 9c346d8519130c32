"""Records the pointers that each run switched, oldest first, so that a rollback can undo a whole run."""

import time
from collections.abc import Mapping
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.files import read_record, write_json
from labrig.shared.records import RECORD_FORMAT, Change, HistoryRecord

_CHANGES_KEPT = 50


class History:
    def __init__(self, root: Path) -> None:
        self._path = root / "live" / ".history.json"
        stored = read_record(self._path, HistoryRecord)
        if stored.get("format", RECORD_FORMAT) > RECORD_FORMAT:
            raise JobError(f"{self._path} has format {stored['format']}, which a newer labrig wrote; upgrade labrig")
        self._changes = stored.get("changes", [])
        self._undone = stored.get("undone", {})

    def record_switch(self, run: str, pointer: str, before: str | None) -> None:
        if not self._changes or self._changes[-1]["run"] != run:
            self._changes = [*self._changes, Change(run=run, time=int(time.time()), before={})][-_CHANGES_KEPT:]
        self._changes[-1]["before"].setdefault(pointer, before)
        self._undone.pop(pointer, None)
        self._save()

    def go_back(self, changes_left: int, undone: Mapping[str, str | None]) -> None:
        del self._changes[changes_left:]
        for pointer, name in undone.items():
            if name:
                self._undone.setdefault(pointer, []).append(name)
        self._save()

    def earlier(self, pointer: str) -> list[str]:
        """Return the generations that successive rollbacks would go to."""
        return [name for change in reversed(self._changes) if (name := change["before"].get(pointer))]

    def undone(self, pointer: str) -> list[str]:
        return self._undone.get(pointer, [])

    def _save(self) -> None:
        write_json(self._path, HistoryRecord(format=RECORD_FORMAT, changes=self._changes, undone=self._undone))
