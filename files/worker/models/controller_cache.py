"""Downloads and checks a model's files on the controller, which then sends them to hosts."""

from collections.abc import Callable
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.models import CachedFile, CacheModel
from worker import system
from worker.models.parts import ModelDownload, check_room


def gather(request: CacheModel, cache: Path, report: Callable[[str], None]) -> list[CachedFile]:
    parts = [ModelDownload(**vars(file)) for file in request.files]
    if paths := list(map(Path, request.local)):
        for part, path in zip(parts, paths, strict=True):
            report(f"checking {path}")
            part.check(path)
    else:
        folder = cache / "models"
        folder.mkdir(parents=True, exist_ok=True)
        with system.waiting_for(folder / ".lock", lambda: report("waiting for another download on the controller")):
            paths = _fill(folder, parts, report)
    return [_for_a_host(part, path) for part, path in zip(parts, paths, strict=True)]


def _fill(folder: Path, parts: list[ModelDownload], report: Callable[[str], None]) -> list[Path]:
    """Download the missing files into the cache, where each is named by its hash, and return the paths of all files."""
    lacking = [part for part in parts if not _is_cached(folder, part)]
    for part in lacking:
        part.look_up(report)
    lacking = [part for part in lacking if not _is_cached(folder, part)]
    if missing := next((part for part in lacking if not part.urls), None):
        raise JobError(f"the site is offline, and {folder} has no copy of {missing.name}")
    for part in lacking:
        part.begin(folder)
    check_room(folder, lacking)
    if lacking:
        more = f" and {len(lacking) - 1} more" * (len(lacking) > 1)
        report(f"the controller downloads {max(lacking, key=lambda part: part.size or 0).name}{more}, to {folder}")
    for part in lacking:
        part.finish(folder, report).replace(folder / str(part.content_hash))
    return [folder / str(part.content_hash) for part in parts]


def _is_cached(folder: Path, part: ModelDownload) -> bool:
    path = folder / str(part.content_hash)
    if path.is_file() and not part.is_at(path):
        path.unlink()
    return path.is_file()


def _for_a_host(part: ModelDownload, path: Path) -> CachedFile:
    size = path.stat().st_size
    unfinished = ModelDownload(part.file, part.name, part.sha256, git_hash=part.git_hash).unfinished(Path()).parts
    return CachedFile(path=str(path), sha256=part.sha256, size=size, commit=part.commit, unfinished=unfinished)
