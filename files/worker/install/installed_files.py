"""Checks the files that uv has just installed. uv trusts its cache, so a damaged file there would reach users."""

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
    """Raised to repeat the install, after damaged packages were removed from uv's cache."""


def check(job: Job[Request], venv: Path, changed: Iterable[Path], built: Iterable[str]) -> None:
    """Raise `CacheCleared` if a cached package differs from its RECORD, and otherwise record the differences.

    `changed` are the files that labrig has altered. `built` are the packages whose wheels were not in uv's cache. If a
    wheel was just downloaded and checked by its hash, a difference is an error in the wheel's RECORD, and is accepted.
    """
    job.phase("checking the installed files")
    differences = integrity.differences(venv)
    altered = {path.resolve().relative_to(venv.resolve()).as_posix() for path in changed}
    seen = [read_json(file) for file in job.root.glob(f"generations/*/*/{integrity.ACCEPTED}")]
    suspects = {
        package_of(difference.package)
        for name, difference in differences.items()
        if name not in altered and not any(accepted.get(name, "") == difference.sha256 for accepted in seen)
    }
    downloaded = re.findall(r"(?m)^ Downloaded (\S+)$", job.logged_since(0))
    if stale := sorted(suspects - {*job.fetched_again, *downloaded, *built}):
        job.phase(f"the cache's copy of {', '.join(stale)} differs from its RECORD, and is downloaded again")
        uv.run(job, ["cache", "clean", *stale], "uv's cache could not be cleared", venv)
        job.fetched_again.update(stale)
        raise CacheCleared
    write_json(venv / integrity.ACCEPTED, {name: difference.sha256 for name, difference in differences.items()})
