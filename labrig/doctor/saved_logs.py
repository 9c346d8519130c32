"""Reads the lines of a saved log, in whichever encoding it was saved."""

import io
import re
from collections.abc import Iterator
from functools import partial

from labrig.shared.text import encoding_of

_LONGEST_LINE = 1 << 16


def lines_of(log: io.BufferedReader) -> Iterator[str]:
    """Yield the lines that are not blank. Dropping NULs keeps the ASCII of UTF-16 that `>>` has added to UTF-8."""
    start = re.sub(rb"^\0{4,}", b"", log.peek())  # logrotate's copytruncate leaves NULs at the start of a log
    with io.TextIOWrapper(log, encoding_of(start), errors="replace") as text:
        for line in iter(partial(text.readline, _LONGEST_LINE), ""):
            if (line := line.replace("\0", "")).strip():
                yield line
