"""Checks what uv has just installed. uv takes its own cache on trust, so a damaged file there would reach users."""

import re
from collections.abc import Iterable
from pathlib import Path

from labrig.shared.files import read_json, write_json
from labrig.shared.requests import Request
from labrig.shared.requirements import package_of
from worker.generations import integrity
from worker.install import uv
from worker.job import Job


class CacheCleared(Exception):
    """The install is to be repeated."""


def check(job: Job[Request], venv: Path, changed: Iterable[Path], built: Iterable[str]) -> None:
    """`changed` are the files that labrig has altered. `built` are the packages whose wheels were not in uv's cache.

    A file that differs from its RECORD in a wheel that has just been fetched, and held to its hash, is the wheel's own.
    """
    job.phase("checking the installed files")
    differences = integrity.differences(venv)
    own = {path.resolve().relative_to(venv.resolve()).as_posix() for path in changed}
    seen = [read_json(file) for file in job.root.glob(f"generations/*/*/{integrity.ACCEPTED}")]
    suspects = {
        package_of(it.package)
        for name, it in differences.items()
        if name not in own and not any(accepted.get(name, "") == it.sha256 for accepted in seen)
    }
    downloaded = re.findall(r"(?m)^ Downloaded (\S+)$", job.logged_since(0))
    if stale := sorted(suspects - {*job.fetched_again, *downloaded, *built}):
        job.phase(f"the cache's copy of {', '.join(stale)} differs from its RECORD, and is fetched again")
        uv.run(job, ["cache", "clean", *stale], "uv's cache could not be cleared", venv)
        job.fetched_again.update(stale)
        raise CacheCleared
    write_json(venv / integrity.ACCEPTED, {name: it.sha256 for name, it in differences.items()})
