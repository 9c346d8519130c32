"""Holds: the files in `holds/` with which personal environments keep their generations from being pruned.

Anyone may write one, and an administrator reads it. So nothing in one is trusted: no link is followed, little is read,
and the folder that it names is only looked for. Whatever leaves a doubt keeps the generation.
"""

import json
import os
import re
import secrets
import stat
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from labrig.shared.files import replace_text
from labrig.shared.records import RECORD_FORMAT, LeaseRecord
from worker import system

LARGEST = 4096
_PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Lease:
    """It lasts as long as `marker`, a file in the environment. `mount` is where that file system was mounted."""

    file: Path
    marker: Path | None = None
    mount: Path | None = None

    @property
    def generation(self) -> str:
        """It is in the file's name, so that a hold of any format can be respected."""
        return self.file.name.rpartition("+")[0].replace("+", "/")

    def is_abandoned(self) -> bool:
        if not self.marker or not self.mount or not system.is_plain_path(self.marker):
            return False
        # A home folder that is not mounted looks just like one that has been emptied.
        return self.marker.is_relative_to(self.mount) and _is_missing(self.marker) and _is_mounted(self.mount)

    def release(self) -> None:
        with suppress(OSError):
            self.file.unlink()


def prepare(root: Path) -> Path:
    """Returns the file that keeps the folder from being empty: Windows lets its writers make an empty one a link."""
    notice = root / "holds" / "README"
    if not notice.is_file():  # later, any user could put something in the way of its draft
        replace_text(notice, "Each file here keeps a generation for a personal environment. See `labrig-env list`.\n")
    system.open_to_all(notice.parent)
    return notice


def take(root: Path, generation: str, marker: Path) -> Lease:
    mount = next(folder for folder in marker.parents if os.path.ismount(folder))
    file = root / "holds" / f"{generation.replace('/', '+')}+{secrets.token_hex(8)}"
    with file.open("x", encoding="ascii") as stream:
        json.dump(LeaseRecord(format=RECORD_FORMAT, marker=str(marker), mount=str(mount)), stream)
    file.chmod(0o644)
    return Lease(file, marker, mount)


def note_shell(root: Path, generation: str) -> None:
    """cmd cannot keep a file open. So an activation on Windows leaves a note, which counts until the next boot."""
    with suppress(OSError):
        (root / "holds" / f"{generation.replace('/', '+')}+shell-{os.environ.get('USERNAME')}").write_bytes(b"\r\n")


def all_of(root: Path, generation: str | None = None) -> Iterator[Lease]:
    with suppress(FileNotFoundError), os.scandir(root / "holds") as entries:
        for entry in entries:
            is_hold = re.fullmatch(r"[\w.-]+\+[\w.-]+\+[0-9a-f]{16}", entry.name, re.ASCII)
            file = Path(entry.path)
            if is_hold and entry.is_file(follow_symlinks=False) and generation in (None, Lease(file).generation):
                yield _read(file)


def is_leased(root: Path, generation: Path) -> bool:
    """By a hold, a shell or a process. The holds of environments that have been deleted are released on the way."""
    name = generation.relative_to(root / "generations").as_posix()
    free = threading.Event()

    def look() -> None:
        is_wanted = False
        for note in (root / "holds").glob(f"{name.replace('/', '+')}+shell-*"):
            if note.lstat().st_mtime < system.boot_time():
                Lease(note).release()
            else:
                is_wanted = True
        for hold in all_of(root, name):
            if hold.is_abandoned():
                hold.release()
            else:
                is_wanted = True
        if not is_wanted and not system.runs_from(generation):
            free.set()

    # A file server that does not answer, or a process that is stuck in a driver, must not stop a deploy.
    looking = threading.Thread(target=look, daemon=True)
    looking.start()
    looking.join(_PATIENCE_SECONDS)
    return not free.is_set()


def _read(file: Path) -> Lease:
    with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
        with os.fdopen(os.open(file, system.READ_UNTRUSTED), "rb") as stream:
            written: LeaseRecord = json.loads(stream.read(LARGEST))
        if written["format"] == RECORD_FORMAT:
            return Lease(file, Path(written["marker"]), Path(written["mount"]))
    return Lease(file)


def _is_missing(path: Path) -> bool:
    """For certain: not hidden by a folder's rights, as on NFS with root_squash, nor somewhere behind a link."""
    for part in [*reversed(path.parents), path]:
        try:
            status = part.lstat()
        except FileNotFoundError:
            return True
        except (OSError, ValueError):
            return False
        if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", False):
            return False
    return False


def _is_mounted(folder: Path) -> bool:
    return os.path.lexists(folder) and os.path.ismount(folder)
