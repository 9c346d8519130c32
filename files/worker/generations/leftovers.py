"""Finds the stored builds, sources, caches and job folders that nothing needs, and keeps them within limits."""

import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from labrig.shared.files import KEY, read_json, remove, remove_known
from labrig.shared.paths import stored_build
from worker import file_lists, system
from worker.build import artefacts, work_dirs
from worker.resources import worker_zip

_DAY = 24 * 3600
# A build that never went live, and the job that failed, may belong to a plan that is still being fixed.
_ABANDONED_SECONDS = 14 * _DAY
# A controller that has lost its connection comes back for the job's result.
_DONE_SECONDS = 3600
_SOURCE_SECONDS = 30 * _DAY
_SOURCES_BYTES = 2 << 30
_UNUSED_BUILDS_BYTES = 5 << 30
# Each install takes the large wheels out of uv's cache. This limit is for the rest, such as git checkouts.
_UV_CACHE_BYTES = 1 << 30
_JOB_FILES = ("request.json", "status.json", "output", "claim.json", "claim.lock", "lock", "starting")


def clear(root: Path, needed: Collection[str], just_pruned: Collection[str]) -> None:
    """Delete leftovers, ignoring errors so that no switch fails. `just_pruned` are the builds of pruned generations."""
    with suppress(OSError):
        for name in unneeded_builds(root, needed, just_pruned):
            artefacts.discard(root, name)
        running = running_jobs(root)
        for folder in _jobs(root):
            seconds = _DONE_SECONDS if read_json(folder / "status.json").get("state") == "done" else _ABANDONED_SECONDS
            if folder not in running and time.time() - folder.stat().st_mtime > seconds:
                remove_known(folder, _JOB_FILES)
        if len(running) == 1:  # another job could be using any of the rest
            _clear_caches(root)


def _clear_caches(root: Path) -> None:
    # A generation has its own copy of the zip, and a later run follows this job with a newer zip.
    for zip_file in root.glob(f"lib/kit-{KEY}.zip"):
        if zip_file.stat().st_mtime < worker_zip().stat().st_mtime:
            zip_file.unlink()
    for source in list(_over_limit(sources(root), _SOURCES_BYTES, _SOURCE_SECONDS)):
        source.unlink()
    work_dirs.delete_abandoned(root)
    cached = uv_folders(root)
    if sum(file.st_size for folder in cached for file in file_lists.files_in(folder).values()) > _UV_CACHE_BYTES:
        for folder in cached:
            remove(folder)


def unneeded_builds(root: Path, needed: Collection[str], just_pruned: Collection[str]) -> list[str]:
    unused = {name: stored_at for name, stored_at in artefacts.stored(root).items() if name not in needed}
    ended = [name for name in unused if name in just_pruned or time.time() - unused[name] > _ABANDONED_SECONDS]
    archives = {root / stored_build(name)[0]: name for name in unused if name not in ended}
    excess = _over_limit(filter(Path.exists, archives), _UNUSED_BUILDS_BYTES, _ABANDONED_SECONDS)
    return [*ended, *map(archives.__getitem__, excess)]


def _over_limit(files: Iterable[Path], limit: int, seconds: int) -> Iterator[Path]:
    """Yield the files that are too old, or do not fit beside newer files. A deploy may still need today's files."""
    total = 0
    for age, path in sorted((time.time() - max(path.stat().st_mtime, path.stat().st_atime), path) for path in files):
        total += path.stat().st_size
        if age > seconds or (total > limit and age > _DAY):
            yield path


def sources(root: Path) -> list[Path]:
    paths = (path for prefix in ("", ".") for path in root.glob(f"cache/sources/{prefix}{KEY}*"))
    return sorted(path for path in paths if path.is_file())


def uv_folders(root: Path) -> list[Path]:
    """Return the folders of uv's cache. The build account can write there, so a link is never followed."""
    paths = (path for cache in ("uv", "uv-aside") for path in root.glob(f"cache/{cache}/*-v[0-9]*"))
    return sorted(path for path in paths if path.is_dir() and not path.is_symlink())


def running_jobs(root: Path) -> list[Path]:
    return [folder for folder in _jobs(root) if system.is_locked(folder / "lock")]


def _jobs(root: Path) -> list[Path]:
    return [lock.parent for lock in root.glob("jobs/*/lock") if lock.with_name("starting").is_file()]
