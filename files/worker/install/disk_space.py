"""Checks, before uv downloads anything, that the disk has room for the packages that the host does not have yet."""

import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.files import Json
from labrig.shared.requests import PackagesRequest, Request
from labrig.shared.requirements import package_of
from worker.install import uv_cache
from worker.job import Job

# torch with its CUDA libraries takes 1.9 times the size of its wheels.
_UNPACKED_PER_WHEEL_BYTE = 2


class NoRoom(JobError):
    """Raised instead of trying the next index, whose packages would not fit either."""


def require(
    job: Job[Request], subject: str, venv: Path, releases: Mapping[str, Json], by_url: Collection[str], copied: int
) -> None:
    """Raise `NoRoom` unless the `releases`, the packages `by_url` and the `copied` bytes fit.

    Each release comes with its pylock.toml entry, if it has any. Where the source does not tell the size of a part's
    own package, the catalogue's size of that part is used.
    """
    cached = uv_cache.releases(job)
    sizes = {package_of(release): _size_of(entry) for release, entry in releases.items() if release not in cached}
    unpacked = _UNPACKED_PER_WHEEL_BYTE * sum(sizes.values())
    if isinstance(job.request, PackagesRequest) and (part := job.request.parts.get(subject)):
        own = {package_of(line) for index in part.indexes for line in index.requirements[:1]}
        if not own.isdisjoint([*by_url, *(name for name, size in sizes.items() if not size)]):
            unpacked = max(unpacked, part.disk_megabytes << 20)
    cache = job.private_cache("uv")
    needs = {venv: unpacked + copied}
    if cache.stat().st_dev != venv.stat().st_dev:
        needs[cache] = unpacked
    for folder, needed in needs.items():
        if needed > (free := shutil.disk_usage(folder).free):
            message = f"{subject} needs about {needed >> 20} MB of disk, and {job.root} has {free >> 20} MB free"
            raise NoRoom(message, ["run `labrig prune` to delete what labrig no longer needs"])


def _size_of(package: Json) -> int:
    files = package.get("wheels") or [package.get("sdist", {})]
    return int(max(file.get("size", 0) for file in files))
