"""Writes files atomically, so that a crash leaves the old content or the new, and reads and removes files."""

import json
import os
import shutil
import stat
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

Json = dict[str, Any]
R = TypeVar("R", bound=Mapping[str, object])
KEY = "[0-9a-f]" * 16
"""A pattern for the hash that ends the name of a worker zip or a build."""
_IN_USE_SECONDS = 30


def replace_text(path: Path, text: str, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_of(path)
    draft.unlink(missing_ok=True)  # never write through a link that a build has left
    with draft.open("x", encoding="utf-8", newline="") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.chmod(mode)
    _rename(draft, path)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    replace_text(path, "".join(f"{line}\n" for line in lines))


@contextmanager
def temporary_lines(path: Path, lines: Iterable[str]) -> Iterator[None]:
    write_lines(path, lines)
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def _rename(draft: Path, path: Path) -> Path:
    """Rename a file, with retries. Windows refuses while a launcher or a virus scanner has the file open."""
    deadline = time.monotonic() + _IN_USE_SECONDS
    while os.name == "nt" and time.monotonic() < deadline:
        with suppress(PermissionError):
            return draft.replace(path)
        time.sleep(0.05)
    return draft.replace(path)


def write_json(path: Path, document: Mapping[str, object]) -> None:
    replace_text(path, json.dumps(document) + "\n")


def read_json(path: Path) -> Json:
    """Return the JSON object in a file, or an empty dict if the file is missing or damaged."""
    try:
        document: Json = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return {}
    return document if isinstance(document, dict) else {}


def read_record(path: Path, kind: type[R]) -> R:
    """Return a record that labrig wrote, which is empty if the file is missing or damaged."""
    return cast(R, read_json(path))


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if os.name == "nt" and folder.exists():  # Windows deletes no read-only files, and git creates some
        for path in folder.rglob("*"):
            with suppress(OSError):
                path.chmod(stat.S_IWRITE)
        shutil.rmtree(folder, ignore_errors=True)


def remove_known(folder: Path, files: Iterable[str]) -> None:
    """Delete these files of the folder, and the folders that are then empty."""
    for path in (folder / file for file in files):
        for known_file in (path, _draft_of(path)):
            with suppress(OSError):
                known_file.unlink()
        with suppress(OSError):
            path.parent.rmdir()
    with suppress(OSError):
        folder.rmdir()


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.draft")
