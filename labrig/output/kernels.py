"""Shortens the names of kernels for a reader."""

import re
from collections.abc import Iterator

_LONGEST = 48
# These templates only launch the kernel that is their first argument.
_LAUNCHER = re.compile(r"device_kernel|enable_sm\w+|Kernel2?|kentry")
_SCOPED_NAME = re.compile(r"(?:\w+::)*(\w+)\s*[<(]")
_LENGTH = re.compile(r"\d{1,3}")
_MANGLED = re.compile(r"(?<!\w)_Z\w+")


def short_name(kernel: str) -> str:
    """Return a kernel's name without namespaces, template arguments and parameters. The name may have been cut off.

    Any words before the name stay, such as the operator that xformers selected.
    """
    kernel = kernel.replace("(anonymous namespace)::", "")
    if found := _MANGLED.search(kernel):
        names = list(_mangled_templates(found[0]))
    elif found := _SCOPED_NAME.search(kernel):
        names = [*_SCOPED_NAME.findall(kernel), *re.findall(r"<(?:\w+::)*([A-Za-z]\w+)>", kernel)]
    else:
        return " ".join(map(_cut, kernel.split()))
    name = next((name for name in names if not _LAUNCHER.fullmatch(name)), names[0] if names else found[0])
    return kernel[: found.start()] + _cut(name)


def _mangled_templates(symbol: str) -> Iterator[str]:
    """Yield the last part of each name in a C++ symbol. A part is written as its length and then its letters."""
    position = 0
    while length := _LENGTH.search(symbol, position):
        position = length.end() + int(length[0])
        if not symbol[position : position + 1].isdigit():
            yield symbol[length.end() : position]


def _cut(name: str) -> str:
    return name if len(name) <= _LONGEST else f"{name[: _LONGEST - 1]}…"
