"""Downloads each wheel that hosts ask for once, into the fleet's cache."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from threading import Lock

import gevent

from labrig.errors import HostError
from labrig.fetch.build_cache import BuildCache
from labrig.fetch.downloads import download
from labrig.shared.digest import sha256_of
from labrig.shared.records import WantedWheel

_mutexes: dict[Path, Lock] = defaultdict(Lock)
_checked: set[Path] = set()
_failures: dict[str, HostError] = {}


def cached_wheel(
    cache: BuildCache, wheel: WantedWheel, proxy: Mapping[str, str], report: Callable[[str], None]
) -> Path:
    """Return the cache's copy of a wheel. A URL that has failed is not tried again for the other hosts of the run."""
    path = cache.wheel_path(wheel["sha256"])
    with _mutexes[path]:
        if path not in _checked and not _is_intact(path, wheel["sha256"]):
            if error := _failures.get(wheel["url"]):
                raise error
            report(f"the controller downloads {wheel['name']}")
            try:
                download(wheel["url"], path, wheel["sha256"], proxy)
            except HostError as error:
                _failures[wheel["url"]] = error
                raise
            cache.trim()
        _checked.add(path)
    return path


def _is_intact(path: Path, sha256: str) -> bool:
    # Hashing a gigabyte in this thread would stall every host's connection.
    if not path.is_file() or gevent.get_hub().threadpool.apply(sha256_of, (path,)) != sha256:
        return False
    with suppress(OSError):
        os.utime(path)  # the cache evicts by modification time
    return True
