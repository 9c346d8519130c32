"""Checks what uv has just installed. uv takes its own cache on trust, so a damaged file there would reach users."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from worker import integrity, uv, venvs
from worker.job import Job
from worker.storage import read_json, write_json


class CacheCleared(Exception):
    """The install is to be repeated."""


def check(job: Job, venv: Path, changed: Iterable[Path], built: Iterable[str]) -> None:
    """`changed` are the files that labrig has altered. `built` are the packages whose wheels were not in uv's cache.

    A file that differs from its RECORD in a wheel that has just been fetched, and held to its hash, is the wheel's own.
    """
    job.phase("checking the installed files")
    differences = integrity.differences(venv)
    own = {path.resolve().relative_to(venv.resolve()).as_posix() for path in changed}
    seen = [read_json(file) for file in job.root.glob(f"generations/*/*/{integrity.ACCEPTED}")]
    suspects = {
        venvs.canonical(it.package)
        for name, it in differences.items()
        if name not in own and not any(accepted.get(name, "") == it.sha256 for accepted in seen)
    }
    fetched = job.request.setdefault("fetched_again", [])
    downloaded = re.findall(r"(?m)^ Downloaded (\S+)$", job.log.read_text("utf-8", "replace"))
    if stale := sorted(suspects - {*fetched, *downloaded, *built}):
        job.phase(f"the cache's copy of {', '.join(stale)} differs from its RECORD, and is fetched again")
        uv.run(job, ["cache", "clean", *stale], "uv's cache could not be cleared", venv)
        fetched += stale
        raise CacheCleared
    write_json(venv / integrity.ACCEPTED, {name: it.sha256 for name, it in differences.items()})
