"""Filters a job's log. A job tries one source after another, so errors before a success are not failures."""

from collections.abc import Iterable, Iterator

_SEARCHES = ("== looking for ", "== getting the source ")
_FOUND = ("== installed ", "== configuring", "== trying the toolchain", "== compiling with ")
_MAX_PENDING_LINES = 5000


def without_abandoned_attempts(lines: Iterable[str]) -> Iterator[str]:
    pending: list[str] = []
    for line in lines:
        if line.startswith(_FOUND):
            pending.clear()
        elif line.startswith(_SEARCHES) or (0 < len(pending) < _MAX_PENDING_LINES and not line.startswith("== ")):
            pending.append(line)
        else:
            yield from pending
            pending.clear()
            yield line
    yield from pending
