"""Checks a generation's files against each package's RECORD and labrig's own file list."""

import base64
import csv
import os
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from labrig.shared.digest import sha256_of
from labrig.shared.files import read_json, write_json
from labrig.shared.paths import PATCHED, RECORD
from labrig.shared.records import GenerationRecord
from worker import file_lists, system
from worker.file_lists import is_bytecode
from worker.generations import layout

ACCEPTED = "accepted.json"
"""The hash of each file that is meant to differ from its RECORD, because it is patched or wrongly listed."""
OTHER_FILES = "files.sha256"
"""The hash of each file that may be shared and that no RECORD lists: bytecode, an application's tree, a program."""
_LARGE_BYTES = 1 << 20
_digests: dict[tuple[int, ...], str] = {}


class PackageFile(NamedTuple):
    """A file's package and hash. The hash is None if a RECORD gives none, or if the actual file is missing."""

    package: str
    sha256: str | None


class Row(NamedTuple):
    """A row of a RECORD. `name` is the file's path in the venv, and `fields` are the row as it is written."""

    name: str
    sha256: str | None
    fields: list[str]


def differences(venv: Path) -> dict[str, PackageFile]:
    """Return the differing files by relative path. Packages can overwrite each other, so any one RECORD may match."""
    listings = _listings(venv)
    return {
        name: PackageFile(listings[name][0].package, digest)
        for name, digest in hashes_of(venv, listings).items()
        if not digest or not any(listing.sha256 in (None, digest) for listing in listings[name])
    }


def installed_files(venv: Path) -> set[str]:
    return set(_listings(venv))


def damage(folder: Path) -> list[str]:
    """Return a sentence for each file that is missing or has changed. Every file of every package is read."""
    return [f"{name} {'has changed' if digest else 'is missing'}" for name, digest in damaged_files(folder).items()]


def damaged_files(folder: Path) -> dict[str, str | None]:
    """Return the present hash of each damaged file. Python does without bytecode, so missing bytecode is no damage."""
    missing = {name for name in file_lists.listed(folder) if not os.path.lexists(f"{folder}/{name}")}
    recorded = _recorded_by_labrig(folder)
    found = {name: digest for name, digest in hashes_of(folder, recorded).items() if digest or not is_bytecode(name)}
    with suppress(StopIteration):  # a program's generation has no packages
        found |= {name: difference.sha256 for name, difference in differences(folder).items()}
    wrong = {name: digest for name, digest in found.items() if name not in recorded or recorded[name] != digest}
    if not (folder / ACCEPTED).exists():  # the wheels' wrong hashes were not recorded, so only the dates can tell
        wrong = {
            name: digest for name, digest in wrong.items() if name in recorded or not digest or _is_newer(folder, name)
        }
    return dict(sorted((wrong | dict.fromkeys(missing)).items()))


def expected_hashes(folder: Path) -> dict[str, set[str | None]]:
    """Return the hashes that each file may have."""
    expected = {}
    with suppress(StopIteration):
        expected = {name: {listing.sha256 for listing in listings} for name, listings in _listings(folder).items()}
    return expected | {name: {digest} for name, digest in _recorded_by_labrig(folder).items()}


def _recorded_by_labrig(folder: Path) -> dict[str, str | None]:
    others, patched = (file_lists.read_hashes(folder / name) for name in (OTHER_FILES, PATCHED))
    return others | patched | read_json(folder / ACCEPTED)


def write_list(folder: Path) -> None:
    """Write the file list, dated like the newest file.

    The probe treats a file that is newer than the list as changed, and a file can be dated in the future.
    """
    file_lists.write(folder, {*file_lists.names_in(folder), RECORD})
    entries = (entry for name, entry in file_lists.entries_in(folder) if not is_bytecode(name))
    newest = max(entry.stat(follow_symlinks=False).st_mtime_ns for entry in entries)
    os.utime(folder / file_lists.LIST, ns=(newest, newest))


def ensure_file_list(folder: Path) -> None:
    """Write a file list for a generation that has none: its packages' files, and every file older than its record."""
    if (folder / file_lists.LIST).exists() or not (record := layout.record_of(folder)):
        return
    recorded = set(_recorded(folder, record))
    names = {name for name in file_lists.names_in(folder) if name in recorded or not _is_newer(folder, name)}
    names |= {parent.as_posix() for name in names for parent in Path(name).parents[:-1]}
    file_lists.write(folder, names)


def ensure_hashes(folder: Path) -> None:
    """Record the hashes that a generation lacks, before its files are shared. A new link changes a file's ctime."""
    ensure_file_list(folder)
    if (folder / OTHER_FILES).exists():
        return
    in_packages: set[str] = set()
    with suppress(StopIteration):
        in_packages = installed_files(folder)
        if not (folder / ACCEPTED).exists():
            found = {name: file.sha256 for name, file in differences(folder).items() if file.sha256}
            write_json(folder / ACCEPTED, {name: found[name] for name in found if not _is_newer(folder, name)})
            file_lists.add(folder, ACCEPTED)
    others = [name for name in file_lists.files_in(folder) if name not in in_packages and not _is_newer(folder, name)]
    file_lists.write_digests(folder / OTHER_FILES, shareable_hashes(folder, others))
    file_lists.add(folder, OTHER_FILES)  # last, since the probe takes a file that is newer than the list as changed


def shareable_hashes(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """Return the hashes of those files that may be shared. The files at the top of a generation are its own."""
    found = hashes_of(folder, [name for name in names if "/" in name and name.isprintable()])
    return {name: digest for name, digest in found.items() if digest}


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
    found = defaultdict(list)
    for record in sorted(system.site_packages(venv).glob("*.dist-info/RECORD")):
        package = record.parent.name.partition("-")[0]
        for row in rows_of(venv, record):
            found[row.name].append(PackageFile(package, row.sha256))
    return found


def rows_of(venv: Path, record: Path) -> Iterator[Row]:
    """Yield a RECORD's rows, except for bytecode and for files outside the venv."""
    base = record.parent.parent.relative_to(venv)
    for fields in filter(None, csv.reader(record.read_text("utf-8", "replace").splitlines())):
        name = os.path.normpath(os.path.join(base, fields[0])).replace(os.sep, "/")
        algorithm, _, digest = "".join(fields[1:2]).partition("=")
        if not (name.startswith(("/", "../")) or os.path.splitdrive(name)[0] or "__pycache__" in name):
            yield Row(name, _as_hex(digest) if algorithm == "sha256" else None, fields)


def _as_hex(digest: str) -> str | None:
    with suppress(ValueError):
        return base64.urlsafe_b64decode(f"{digest}==").hex()
    return None


def hashes_of(folder: Path, names: Iterable[str]) -> dict[str, str | None]:
    """Return each file's hash, or None if the file is missing.

    Only large files go to other threads, since threads that hash small files spend their time waiting for each other.
    """
    found: dict[str, str | None] = {}
    large = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name in names:
            path, found[name] = f"{folder}/{name}", None
            with suppress(OSError):
                if (status := os.stat(path)).st_size > _LARGE_BYTES:
                    large[name] = pool.submit(_hash_of, path, status)
                else:
                    found[name] = _hash_of(path, status)
    return found | {name: future.result() for name, future in large.items()}


def _hash_of(path: str, status: os.stat_result) -> str | None:
    """Return a file's hash. A file that several generations share is read once."""
    if not stat.S_ISREG(status.st_mode):
        return "folder"
    identity = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    with suppress(OSError):
        if identity not in _digests or status.st_nlink == 1:
            _digests[identity] = sha256_of(Path(path))
        return _digests[identity]
    return None
