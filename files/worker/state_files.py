"""Reads and writes state files, which record work that makes no generation, such as a model or a service."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from labrig.shared.files import read_record, write_json, write_lines
from labrig.shared.records import RECORD_FORMAT, GenerationRecord, StateRecord

R = TypeVar("R", bound=Mapping[str, object])


def write(root: Path, name: str, record: StateRecord | GenerationRecord, watched: Iterable[Path] = ()) -> None:
    """Write a world-readable state file. The probe checks the `watched` files, so any account must see them."""
    write_fingerprinted(root, name, record, {str(path): fingerprint(path) for path in watched})


def write_fingerprinted(
    root: Path, name: str, record: StateRecord | GenerationRecord, files: Mapping[str, str]
) -> None:
    """Write a state file with fingerprints that were taken earlier, or by another account."""
    write_lines(root / "state" / f"{name}.files", files)
    write_json(root / "state" / f"{name}.json", {"format": RECORD_FORMAT, **record, "files": files})


def read(root: Path, name: str, kind: type[R]) -> R:
    return read_record(root / "state" / f"{name}.json", kind)


def erase(root: Path, name: str) -> None:
    for suffix in ("json", "files"):
        (root / "state" / f"{name}.{suffix}").unlink(missing_ok=True)


def fingerprint(path: Path) -> str:
    status = path.stat()
    return "folder" if path.is_dir() else f"{status.st_size} {int(status.st_mtime)}"
