"""The proved generations of an install root, as sources of files for a new generation."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from labrig.shared.paths import RECORD
from labrig.shared.records import RECORD_FORMAT
from worker import system
from worker.generations import integrity, layout

_PYTHON_FOLDER = re.compile(r"lib/python[^/]+/")


class Sealed:
    """A generation that has passed its proofs, and in which no unprivileged account can write."""

    def __init__(self, root: Path, folder: Path) -> None:
        self.folder, self.record = folder, layout.record_of(folder)
        self.is_live = folder in layout.live(root, folder.parent.name).values()
        self.sealed_at = (folder / RECORD).stat().st_mtime_ns
        self._has_hashes = False

    def untouched(self, name: str) -> os.stat_result | None:
        """Return the status of a regular file, unless its date or rights show a change since the proofs."""
        try:
            status = os.lstat(f"{self.folder}/{name}")
        except OSError:
            return None
        if not stat.S_ISREG(status.st_mode) or status.st_mtime_ns > self.sealed_at or not system.is_read_only(status):
            return None
        proved = self.record["files"].get(name)
        return status if proved is None or proved == layout.fingerprint(status) else None

    def prepare(self) -> None:
        """Make the generation ready to share its files."""
        if not self._has_hashes:
            integrity.ensure_hashes(self.folder)
            self._has_hashes = True

    def own_name(self, name: str) -> str:
        """Return this generation's path for a file of another generation, which may have another Python."""
        found = _PYTHON_FOLDER.match(name)
        return self._python_folder + name[found.end() :] if found else name

    @cached_property
    def _python_folder(self) -> str:
        return next((found[0] for found in map(_PYTHON_FOLDER.match, self.record["files"]) if found), "lib/python/")


def generations(root: Path) -> list[Sealed]:
    """Return the root's proved generations: the live generations first, and then the newest."""
    return sorted(_found(root), key=lambda sealed: (sealed.is_live, sealed.sealed_at), reverse=True)


def _found(root: Path) -> Iterator[Sealed]:
    for record in root.glob(f"generations/*/*/{RECORD}"):
        if not record.parent.is_symlink():
            sealed = Sealed(root, record.parent)
            if sealed.record.get("format") == RECORD_FORMAT and isinstance(sealed.record.get("files"), dict):
                yield sealed


def share(source: str, target: str, *, may_link: bool) -> None:
    """Make the new file `target` a hard link of `source` if that is allowed and possible, or else a clone or a copy."""
    if may_link:
        with suppress(OSError):
            os.link(source, target)
            return
    system.copy_file(source, target)


def is_free(source: Path, folder: Path, *, may_link: bool) -> bool:
    """Return whether `share` can put this file in `folder` without taking disk."""
    trial = folder / ".trial"
    try:
        if may_link:
            with suppress(OSError):
                os.link(source, trial)
                return True
        return system.copy_file(str(source), str(trial))
    finally:
        trial.unlink(missing_ok=True)
