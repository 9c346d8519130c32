"""Checks a generation's files against each package's RECORD and labrig's own file list."""

import base64
import csv
import os
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from labrig.shared.digest import sha256_of
from labrig.shared.files import read_json
from labrig.shared.paths import PATCHED, RECORD
from labrig.shared.records import GenerationRecord
from worker import file_lists, system
from worker.generations import layout

ACCEPTED = "accepted.json"
"""The hash of each file that is meant to differ from its RECORD, because it is patched or wrongly listed."""


class PackageFile(NamedTuple):
    """A file's package and hash. The hash is None if a RECORD gives none, or if the actual file is missing."""

    package: str
    sha256: str | None


def differences(venv: Path) -> dict[str, PackageFile]:
    """Return the differing files by relative path. Packages can overwrite each other, so any one RECORD may match."""
    listings = _listings(venv)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = dict(zip(listings, pool.map(_hash_of, (venv / name for name in listings)), strict=True))
    return {
        name: PackageFile(listings[name][0].package, digest)
        for name, digest in found.items()
        if not digest or not any(listing.sha256 in (None, digest) for listing in listings[name])
    }


def installed_files(venv: Path) -> set[str]:
    return set(_listings(venv))


def damage(folder: Path) -> list[str]:
    """Return a sentence for each file that is missing or has changed. Every file of every package is read."""
    missing = {name for name in file_lists.listed(folder) if not os.path.lexists(folder / name)}
    accepted = file_lists.read_hashes(folder / PATCHED) | read_json(folder / ACCEPTED)
    found = {name: _hash_of(folder / name) for name in accepted}
    with suppress(StopIteration):  # a program's generation has no packages
        found |= {name: difference.sha256 for name, difference in differences(folder).items()}
    wrong = {name: digest for name, digest in found.items() if name not in accepted or accepted[name] != digest}
    if not (folder / ACCEPTED).exists():  # the wheels' wrong hashes were not recorded, so only the dates can tell
        wrong = {name: digest for name, digest in wrong.items() if not digest or _is_newer(folder, name)}
    wrong |= dict.fromkeys(missing)
    return [f"{name} {'has changed' if digest else 'is missing'}" for name, digest in sorted(wrong.items())]


def write_list(folder: Path) -> None:
    """Write the file list, dated like the newest file.

    The probe treats a file that is newer than the list as changed, and a file can be dated in the future.
    """
    names = {*file_lists.names_in(folder), RECORD}
    file_lists.write(folder, names)
    newest = max(
        path.lstat().st_mtime_ns for name in (*names, file_lists.LIST) if os.path.lexists(path := folder / name)
    )
    os.utime(folder / file_lists.LIST, ns=(newest, newest))


def ensure_file_list(folder: Path) -> None:
    """Write a file list for a generation that has none: its packages' files, and every file older than its record."""
    if (folder / file_lists.LIST).exists() or not (record := layout.record_of(folder)):
        return
    recorded = set(_recorded(folder, record))
    names = {name for name in file_lists.names_in(folder) if name in recorded or not _is_newer(folder, name)}
    names |= {parent.as_posix() for name in names for parent in Path(name).parents[:-1]}
    file_lists.write(folder, names)


def _is_newer(folder: Path, name: str) -> bool:
    """Return whether a file is newer than the record. A moved or copied file can keep its mtime, but not its ctime."""
    file, record = (folder / name).lstat(), (folder / RECORD).stat()
    return max(file.st_mtime_ns, file.st_ctime_ns) > max(record.st_mtime_ns, record.st_ctime_ns)


def _recorded(folder: Path, record: GenerationRecord) -> Iterator[str]:
    yield from record["files"]
    packages = {Path(name).name.partition("-")[0] for name in record["files"] if name.endswith(".dist-info")}
    with suppress(StopIteration, OSError):
        yield from (name for name, listings in _listings(folder).items() if listings[0].package in packages)


def _listings(venv: Path) -> dict[str, list[PackageFile]]:
    packages, found = system.site_packages(venv), defaultdict(list)
    base = packages.relative_to(venv)
    for record in sorted(packages.glob("*.dist-info/RECORD")):
        package = record.parent.name.partition("-")[0]
        for row in filter(None, csv.reader(record.read_text("utf-8", "replace").splitlines())):
            path, (algorithm, _, digest) = Path(os.path.normpath(base / row[0])), "".join(row[1:2]).partition("=")
            if not path.anchor and path.parts[0] != ".." and "__pycache__" not in path.parts:
                found[path.as_posix()].append(PackageFile(package, _as_hex(digest) if algorithm == "sha256" else None))
    return found


def _as_hex(digest: str) -> str | None:
    with suppress(ValueError):
        return base64.urlsafe_b64decode(f"{digest}==").hex()
    return None


def _hash_of(path: Path) -> str | None:
    with suppress(OSError):
        return "folder" if path.is_dir() else sha256_of(path)
    return None
