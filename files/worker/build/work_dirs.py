"""Manages the folders in `work/`. labrig's folders have a key in their name, and a file that names the build folder."""

import hashlib
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from labrig.shared.files import KEY, remove, replace_text
from worker import system

_LOCATION_FILE = "bench"
_ABANDONED_SECONDS = 14 * 24 * 3600


def prepare(state_folder: Path, root: Path) -> Path:
    """Return the folder to build in, with an earlier run's files if that run can be resumed."""
    delete_abandoned(root, but=state_folder)
    folder = build_folder_of(state_folder)
    # A build tool would rebuild forever from a file that is dated in the future.
    if not folder.is_dir() or any(path.lstat().st_mtime > time.time() + 1 for path in folder.rglob("*")):
        delete(state_folder)
    if not (state_folder / _LOCATION_FILE).exists():
        replace_text(state_folder / _LOCATION_FILE, str(system.build_folder_for(state_folder, root)))
    return build_folder_of(state_folder)


def state_folders(root: Path) -> list[Path]:
    return sorted(file.parent for file in root.glob(f"work/*-{KEY}/{_LOCATION_FILE}"))


def delete_abandoned(root: Path, but: Path | None = None) -> None:
    for folder in state_folders(root):
        with suppress(FileNotFoundError):  # a parallel build may have just ended
            if folder != but and folder.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                delete(folder)


def delete(state_folder: Path) -> None:
    remove(build_folder_of(state_folder))
    remove(state_folder)


@contextmanager
def scratch(root: Path, name: str) -> Iterator[Path]:
    """Yield an empty folder. Files that a killed job left there are deleted by the next job that uses the name."""
    folder = root / "work" / f"{name}-{hashlib.sha256(name.encode()).hexdigest()[:16]}"
    remove(folder)
    replace_text(folder / _LOCATION_FILE, str(folder))
    try:
        yield folder
    finally:
        remove(folder)


def build_folder_of(state_folder: Path) -> Path:
    """Return the folder that a build runs in. Only Windows uses a separate folder, which has a short path."""
    file = state_folder / _LOCATION_FILE
    recorded = Path(file.read_text("utf-8", "replace")) if file.exists() else state_folder
    return recorded if re.fullmatch("lr[0-9a-f]{6}", recorded.name) else state_folder
