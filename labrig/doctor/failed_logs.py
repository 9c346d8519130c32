"""A job of labrig's tries one source after another. Errors on the way to one that answered are no failure."""

from collections.abc import Iterable, Iterator

_SEARCHES = ("== looking for ", "== getting the source ")
_FOUND = ("== installed ", "== configuring", "== trying the toolchain", "== compiling with ")
_MOST_LINES_HELD = 5000


def without_abandoned_attempts(lines: Iterable[str]) -> Iterator[str]:
    held: list[str] = []
    for line in lines:
        if line.startswith(_FOUND):
            held.clear()
        elif line.startswith(_SEARCHES) or (0 < len(held) < _MOST_LINES_HELD and not line.startswith("== ")):
            held.append(line)
        else:
            yield from held
            held.clear()
            yield line
    yield from held
