"""Finds the generations in an install root, and which of them are live."""

import os
import re
from contextlib import suppress
from pathlib import Path

from labrig.shared.files import read_record
from labrig.shared.paths import RECORD
from labrig.shared.records import GenerationRecord
from worker import system


def record_of(generation: Path) -> GenerationRecord:
    return read_record(generation / RECORD, GenerationRecord)


def pointed_at(root: Path, pointer: str) -> str | None:
    """Return the generation that a pointer names, or None unless the file names a generation of its own slot."""
    with suppress(OSError, ValueError):
        name = (root / "live" / pointer).read_text(encoding="utf-8").strip()
        if re.fullmatch(rf"{re.escape(pointer)}-\d+", name):
            return name
    return None


def live(root: Path, environment: str) -> dict[str, Path]:
    """Return the folder of each slot's live generation."""
    slots = sorted(path.name for path in (root / "live" / environment).glob("[!.]*") if path.is_file())
    return {slot: root / "generations" / name for slot in slots if (name := pointed_at(root, f"{environment}/{slot}"))}


def folders_of(root: Path, environment: str, slot: str) -> list[Path]:
    """Return every path that is named like a generation of the slot, newest first."""
    folders = (root / "generations" / environment).glob("*")
    named = [folder for folder in folders if re.fullmatch(rf"{re.escape(slot)}-[0-9]+", folder.name)]
    return sorted(named, key=number_of, reverse=True)


def number_of(folder: Path) -> int:
    return int(folder.name.rpartition("-")[2])


def inputs_of(folder: Path) -> list[object] | None:
    """Return a generation's key and packages, which are the same for a generation and its repair."""
    record = record_of(folder)
    return [record["key"], record.get("packages")] if "key" in record else None


def fingerprint(status: os.stat_result) -> str:
    """Return what a record keeps of a file that the probe watches."""
    mode = system.mode_of(status)
    return f"{mode} {status.st_size} {int(status.st_mtime)}" if mode[0] == "-" else mode[0]
