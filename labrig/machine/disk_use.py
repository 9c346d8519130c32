"""Sums the sizes of an install root's folders by part."""

import re
from collections.abc import Collection, Iterable

# Each part with the paths that belong to it. The first match counts.
_FOLDERS = {
    "earlier": "generations/.+",
    "builds": "cache/builds",
    "sources": "cache/sources|wheelhouse",
    "cache": "cache/.+",
    "work": "work|w",
    "tools": "python|toolkits|tools",
    "models": "models|huggingface",
    "other": ".*",
}


def megabytes_by_part(du_lines: Iterable[str], live: Collection[str]) -> dict[str, int]:
    """Return the size of each part, from the lines of `du -sk`, or nothing if the root was not measured."""
    sizes: dict[str, int] = {}
    for match in filter(None, (re.fullmatch(r"([0-9]{1,19})\s+(.+)", line) for line in du_lines)):
        sizes.setdefault(match[2], int(match[1]))
    kilobytes = dict.fromkeys(["live", *_FOLDERS], 0)
    for path, size in sizes.items():
        part = next(part for part, pattern in _FOLDERS.items() if re.fullmatch(pattern, path))
        kilobytes["live" if path.removeprefix("generations/") in live else part] += size
    return {part: round(size / 1024) for part, size in kilobytes.items()} if sizes else {}
