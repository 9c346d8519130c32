"""The folders in `work/`. labrig's own have a key in their name, and a note of where their work is done."""

import hashlib
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from labrig.shared.files import KEY, remove, replace_text
from worker import system

_NOTE = "bench"
_ABANDONED_SECONDS = 14 * 24 * 3600


def take(records: Path, root: Path) -> Path:
    """The folder to build in, which is as an earlier run left it if that run can be resumed."""
    for other in root.glob(f"work/*-{KEY}/{_NOTE}"):
        with suppress(FileNotFoundError):  # a build beside this one may have just ended
            if other.parent != records and other.parent.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                delete(other.parent)
    bench = _bench_of(records)
    # A build tool takes a file that is dated ahead of the clock for one that has just changed, again and again.
    if not bench.is_dir() or any(path.lstat().st_mtime > time.time() + 1 for path in bench.rglob("*")):
        delete(records)
    if not (records / _NOTE).exists():
        replace_text(records / _NOTE, str(system.build_folder_for(records, root)))
    return _bench_of(records)


def delete(records: Path) -> None:
    remove(_bench_of(records))
    remove(records)


@contextmanager
def scratch(root: Path, name: str) -> Iterator[Path]:
    """An empty folder. What a killed job has left in it goes with the next job that asks for the same name."""
    folder = root / "work" / f"{name}-{hashlib.sha256(name.encode()).hexdigest()[:16]}"
    remove(folder)
    replace_text(folder / _NOTE, str(folder))
    try:
        yield folder
    finally:
        remove(folder)


def _bench_of(records: Path) -> Path:
    """Only Windows builds elsewhere, in a folder with a short name."""
    noted = Path((records / _NOTE).read_text("utf-8", "replace")) if (records / _NOTE).exists() else records
    return noted if re.fullmatch("lr[0-9a-f]{6}", noted.name) else records
