"""Downloads and checks a model's files on the controller, which then sends them to hosts."""

import json
import sys
from collections.abc import Callable
from pathlib import Path

from labrig.shared.digest import sha256_of
from labrig.shared.errors import JobError
from labrig.shared.files import Json
from labrig.shared.llama_cpp import CachedFile, CacheModel
from labrig.shared.requests import load
from worker import system
from worker.llama_cpp.model_parts import ModelDownload, check_room


def cache_model(cache: Path) -> Json:
    """Do the request on standard input. Progress is printed as lines of JSON, before the answer."""
    request = load(CacheModel, json.load(sys.stdin.buffer))
    try:
        return {"answer": gather(request, cache, lambda text: print(json.dumps({"progress": text}), flush=True))}
    except (JobError, OSError) as error:
        return {"failure": [str(error), *getattr(error, "evidence", ())]}


def gather(request: CacheModel, cache: Path, report: Callable[[str], None]) -> list[CachedFile]:
    parts = [ModelDownload(**vars(file)) for file in request.files]
    if paths := list(map(Path, request.local)):
        for part, path in zip(parts, paths, strict=True):
            report(f"checking {path}")
            part.check(path)
    else:
        folder = cache / "models"
        folder.mkdir(parents=True, exist_ok=True)
        with system.waiting_for(folder / ".lock", lambda: report("waiting for another download of the controller's")):
            paths = _fill(folder, parts, report)
    return [_for_a_host(part, path) for part, path in zip(parts, paths, strict=True)]


def _fill(folder: Path, parts: list[ModelDownload], report: Callable[[str], None]) -> list[Path]:
    """Download the missing files into the cache, where each is named by its hash, and return the paths of all files."""
    lacking = [part for part in parts if not _is_cached(folder, part)]
    for part in lacking:
        part.look_up(report)
    lacking = [part for part in lacking if not _is_cached(folder, part)]
    for part in lacking:
        part.begin(folder)
    check_room(folder, lacking)
    for part in lacking:
        report(f"the controller downloads {part.name}, to {folder}")
        part.finish(folder, report).replace(folder / str(part.sha256))
    return [folder / str(part.sha256) for part in parts]


def _is_cached(folder: Path, part: ModelDownload) -> bool:
    path = folder / str(part.sha256)
    if path.is_file() and sha256_of(path) != part.sha256:
        path.unlink()
    return path.is_file()


def _for_a_host(part: ModelDownload, path: Path) -> CachedFile:
    size, unfinished = path.stat().st_size, ModelDownload(part.file, part.name, part.sha256).unfinished(Path()).parts
    return CachedFile(path=str(path), sha256=part.sha256, size=size, commit=part.commit, unfinished=unfinished)


if __name__ == "__main__":
    print(json.dumps(cache_model(Path(sys.argv[1]))))
