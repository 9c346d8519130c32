"""Leases: the files in `holds/` with which personal environments keep their generations from being pruned.

Any user may write a lease, and an administrator reads it. So a lease is not trusted: no link is followed, little is
read, and the path that it names is only checked for existence. In any uncertain case the generation is kept.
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

MAX_BYTES = 4096
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Lease:
    """A lease that lasts while `marker`, a file in the environment, exists. `mount` is the marker's mount point."""

    file: Path
    marker: Path | None = None
    mount: Path | None = None

    @property
    def generation(self) -> str:
        """Return the leased generation. The file's name gives it, so that a lease of any format is respected."""
        return self.file.name.rpartition("+")[0].replace("+", "/")

    def is_abandoned(self) -> bool:
        if not self.marker or not self.mount or not system.is_plain_path(self.marker):
            return False
        # A home folder that is not mounted looks just like an emptied home folder.
        is_gone = self.marker.is_relative_to(self.mount) and _is_missing(self.marker)
        return is_gone and os.path.lexists(self.mount) and os.path.ismount(self.mount)

    def release(self) -> None:
        with suppress(OSError):
            self.file.unlink()


def prepare(root: Path) -> Path:
    """Make the folder and return its README. Windows lets anyone who can write in an empty folder make it a link."""
    notice = root / "holds" / "README"
    if not notice.is_file():  # once the folder is open, any user could block the README's temporary file
        replace_text(notice, "Each file here keeps a generation for a personal environment. See `labrig-env list`.\n")
    system.let_all_add_files(notice.parent)
    return notice


def take(root: Path, generation: str, marker: Path) -> Lease:
    mount = next(folder for folder in marker.parents if os.path.ismount(folder))
    file = root / "holds" / f"{generation.replace('/', '+')}+{secrets.token_hex(8)}"
    with file.open("x", encoding="ascii") as stream:
        json.dump(LeaseRecord(format=RECORD_FORMAT, marker=str(marker), mount=str(mount)), stream)
    file.chmod(0o644)
    return Lease(file, marker, mount)


def note_shell(root: Path, generation: str) -> None:
    """Record that a Windows shell uses a generation, until the next boot. cmd cannot keep a file open as a lock."""
    with suppress(OSError):
        (root / "holds" / f"{generation.replace('/', '+')}+shell-{os.environ.get('USERNAME')}").write_bytes(b"\r\n")


def all_of(root: Path, generation: str | None = None) -> Iterator[Lease]:
    with suppress(FileNotFoundError), os.scandir(root / "holds") as entries:
        for entry in entries:
            is_lease = re.fullmatch(r"[\w.-]+\+[\w.-]+\+[0-9a-f]{16}", entry.name, re.ASCII)
            file = Path(entry.path)
            if is_lease and entry.is_file(follow_symlinks=False) and generation in (None, Lease(file).generation):
                yield _read(file)


def is_leased(root: Path, generation: Path, *, dry: bool = False) -> bool:
    """Return whether a lease, a shell or a process uses a generation. Unless `dry`, ended leases are released."""
    name = generation.relative_to(root / "generations").as_posix()
    free = threading.Event()

    def check() -> None:
        shells = list((root / "holds").glob(f"{name.replace('/', '+')}+shell-*"))
        taken = list(all_of(root, name))
        ended = [Lease(file) for file in shells if file.lstat().st_mtime < system.boot_time()]
        ended += filter(Lease.is_abandoned, taken)
        for lease in () if dry else ended:
            lease.release()
        if len(ended) == len(shells) + len(taken) and not system.runs_from(generation):
            free.set()

    # A file server that does not answer, or a process that is stuck in a driver, must not stop a deploy.
    thread = threading.Thread(target=check, daemon=True)
    thread.start()
    thread.join(_TIMEOUT_SECONDS)
    return not free.is_set()


def _read(file: Path) -> Lease:
    with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
        with os.fdopen(os.open(file, system.READ_UNTRUSTED), "rb") as stream:
            record: LeaseRecord = json.loads(stream.read(MAX_BYTES))
        if record["format"] == RECORD_FORMAT:
            return Lease(file, Path(record["marker"]), Path(record["mount"]))
    return Lease(file)


def _is_missing(path: Path) -> bool:
    """Return whether a path is certainly missing, and not behind a link or unreadable, as on NFS with root_squash."""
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
