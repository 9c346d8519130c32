"""Keeps uv's cache small, and keeps its files apart from those of generations.

uv links a new package's files from its cache into the venv. The large packages are then taken out of the cache, which
moves their files without copying a byte. They wait in a folder beside the cache until the generation is proved, so
that a failed proof costs no second download. The cache keeps its small packages, and what it knows of the indexes.
"""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from labrig.shared.files import Json, remove
from labrig.shared.requests import Request
from labrig.shared.requirements import package_of
from worker import file_lists, system
from worker.install import uv
from worker.job import Job
from worker.resources import worker_zip

LIMIT_BYTES = 256 << 20
_ASIDE = "uv-aside"
_ARCHIVES = "archive-v*/*"


def lock(job: Job[Request]) -> IO[bytes]:
    """Lock the cache, so that no job takes a package out while another job installs that package."""
    path = job.private_cache("uv").with_name("uv.lock")
    return system.waiting_for(path, lambda: job.phase("waiting for another job's download"))


def releases(job: Job[Request]) -> set[str]:
    """Return the releases that the cache has unpacked."""
    return _releases_in(job.private_cache("uv"))


def _releases_in(cache: Path) -> set[str]:
    folders = cache.glob(f"{_ARCHIVES}/*.dist-info")
    return {f"{package_of(name)}=={version}" for name, _, version in (path.stem.rpartition("-") for path in folders)}


def detach(job: Job[Request], venv: Path) -> None:
    """Leave the venv with no file that the cache or a build has too."""
    _run(job, "set-aside", venv)


@contextmanager
def keeping_downloads_on_error(job: Job[Request]) -> Iterator[None]:
    """Return the packages that were set aside to the cache, unless `drop` was called during the block."""
    _put_back(job)  # a killed job may have left some
    try:
        yield
    finally:
        with suppress(Exception):  # the block's own error matters more, as on a full disk
            _put_back(job)


def drop(job: Job[Request]) -> None:
    """Delete the packages that were set aside. uv notices that a download is gone, but not that a local wheel is."""
    aside = job.root / "cache" / _ASIDE
    packages = sorted({release.partition("==")[0] for release in _releases_in(aside)})
    remove(aside)
    if packages and (job.settings.wheelhouse or job.settings.wheels_via_controller):
        with lock(job):
            uv.forget(job, packages, job.root)


def trim(job: Job[Request]) -> None:
    if over_limit(job.root / "cache" / "uv"):
        _run(job, "set-aside")
        drop(job)


def _put_back(job: Job[Request]) -> None:
    if (job.root / "cache" / _ASIDE).exists():
        system.reclaim(job.root / "cache" / _ASIDE)  # so that the next grant covers all that is in the folder
        _run(job, "put-back")
        drop(job)


def _run(job: Job[Request], command: str, *arguments: Path) -> None:
    """Run a function below as the build account, which can replace any path in the cache by a link."""
    with lock(job):
        words = [sys.executable, "-ISB", worker_zip(), command, job.private_cache("uv"), job.private_cache(_ASIDE)]
        job.run([*words, *arguments], "uv's cache could not be cleaned", job.root)


def over_limit(cache: Path) -> list[Path]:
    """Return the unpacked wheels that do not fit in the limit beside the smaller wheels."""
    sizes = {}
    for archive in cache.glob(_ARCHIVES):
        with suppress(OSError):
            sizes[archive] = sum(status.st_size for status in file_lists.files_in(archive).values())
    total, largest = 0, []
    for archive in sorted(sizes, key=sizes.__getitem__):
        total += sizes[archive]
        largest += [archive] if total > LIMIT_BYTES else []
    return largest


def set_aside(cache: str, aside: str, venv: str | None = None) -> Json:
    if archives := over_limit(Path(cache)):
        for index in Path(cache).glob("files-v*"):  # uv's further links to the same files, by their hashes
            remove(index)
    _move(archives, Path(cache), Path(aside))
    _separate_equal_files(Path(cache), Path(aside))
    if venv:
        _copy_shared_files(Path(venv), Path(aside))
    return {}


def put_back(cache: str, aside: str) -> Json:
    _move(list(Path(aside).glob(_ARCHIVES)), Path(aside), Path(cache))
    return {}


def _move(archives: list[Path], source: Path, target: Path) -> None:
    for archive in archives:
        path = target / archive.relative_to(source)
        path.parent.mkdir(exist_ok=True)
        if not path.exists():
            archive.rename(path)


def _separate_equal_files(cache: Path, aside: Path) -> None:
    """Give each file in `aside` an inode that no other package's file has. uv links the files that are equal.

    The files in `aside` become root's. One with two links would stay so, and uv could not install that file again.
    """
    seen = {status.st_ino for status in file_lists.files_in(cache).values()}
    for name, status in file_lists.files_in(aside).items():
        if status.st_nlink > 1 and status.st_ino in seen:
            _replace_by_copy(aside, name)
        seen.add(status.st_ino)


def _copy_shared_files(venv: Path, aside: Path) -> None:
    """Replace each file that has a link anywhere else by a copy. This does not depend on how uv lays out its cache."""
    files = file_lists.files_in(venv)
    links = Counter(status.st_ino for status in (*files.values(), *file_lists.files_in(aside).values()))
    for name, status in files.items():
        if status.st_nlink > links[status.st_ino]:
            _replace_by_copy(venv, name)


def _replace_by_copy(folder: Path, name: str) -> None:
    system.copy_file(f"{folder}/{name}", f"{folder}/.copy")
    os.replace(f"{folder}/.copy", f"{folder}/{name}")
