"""Measures files, and counts a file that has several links once."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from worker import file_lists
from worker.generations import layout


def statuses_in(path: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Yield a path and everything below it, with relative names, for as long as they can be read."""
    with suppress(OSError):
        yield "", path.lstat()
        for name, entry in () if path.is_symlink() else file_lists.entries_in(path):
            with suppress(OSError):
                yield name, os.lstat(entry)


def _bytes_of(status: os.stat_result) -> int:
    if sys.platform == "win32":
        return status.st_size
    return 512 * status.st_blocks


class Deletions:
    """Counts the bytes that deletions would free. A file is freed only with its last link."""

    def __init__(self) -> None:
        self._links: Counter[tuple[int, int]] = Counter()

    def add(self, statuses: Iterable[os.stat_result]) -> int:
        freed = 0
        for status in statuses:
            self._links[status.st_dev, status.st_ino] += 1
            if stat.S_ISDIR(status.st_mode) or self._links[status.st_dev, status.st_ino] == status.st_nlink:
                freed += _bytes_of(status)
        return freed


def like_du(root: str) -> list[str]:
    """Return the lines that Linux's probe gets from `du -sk`. A shared file counts for the first path that has it."""
    top = Path(root)
    live = [folder for environment in top.glob("live/*") for folder in layout.live(top, environment.name).values()]
    others = [path for path in top.iterdir() if path.name not in ("generations", "cache")]
    lines = []
    seen: set[tuple[int, int]] = set()
    for path in dict.fromkeys([*live, *top.glob("generations/*/*"), *top.glob("cache/*"), *others]):
        files = {(status.st_dev, status.st_ino): _bytes_of(status) for _, status in statuses_in(path)}
        lines.append(f"{sum(files[file] for file in files.keys() - seen) >> 10}\t{path.relative_to(top).as_posix()}")
        seen |= files.keys()
    return lines
