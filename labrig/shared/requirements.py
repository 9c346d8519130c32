"""Reads the requirements files of a source tree."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator

from labrig.shared.text import decode

_INCLUDE = re.compile(r"(?:-r|--requirement)[\s=]*(.+)")
_NAME = re.compile(r"[\w.-]*")


def read(file: str, ignored: Collection[str], contents: Callable[[str], bytes | None]) -> list[str]:
    """Return a file's requirements, without options: a tree may not choose the index. `contents` reads a file."""
    unwanted = set(map(_identity, ignored))
    return [line for line in _lines(file, contents, set()) if _identity(line) not in unwanted]


def _identity(requirement: str) -> str:
    """Return a requirement's package. A bare URL names no package, so the name of its file stands for it."""
    return package_of(requirement.rpartition("/")[2] if re.match(r"[\w+]+://", requirement) else requirement)


def _lines(file: str, contents: Callable[[str], bytes | None], seen: set[str]) -> Iterator[str]:
    if file in seen:
        return
    seen.add(file)
    text = decode(contents(file) or b"", "replace")
    for raw_line in re.sub(r"\\\r?\n", " ", text).splitlines():
        line = re.sub(r"(^|\s)#.*", "", raw_line).strip()
        if included := _INCLUDE.fullmatch(line):
            yield from _lines(posixpath.normpath(posixpath.join(posixpath.dirname(file), included[1])), contents, seen)
        elif line and not line.startswith("-"):
            yield re.sub(r"\s+--.*", "", line)


def package_of(requirement: str) -> str:
    match = _NAME.match(requirement)
    return re.sub(r"[-_.]+", "-", match[0] if match else "").lower()


def release_key(release: str) -> str:
    """Return `name==version` in a form that is the same for `Foo_Bar==1.0.0` and `foo-bar==1`."""
    name, _, version = release.partition("==")
    return package_of(name) + "==" + re.sub(r"^([\d.]*?\d)(\.0+)+(?!\.?\d)", r"\1", version)
