"""Finds known messages in a log of any length, in one pass.

A sign is plain text in which `*` stands for anything and a first `^` for a line's start,
so no pattern can make a search slow.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from labrig.credentials import redact
from labrig.terminal_codes import without_terminal_codes

# Terminals fold and indent lines, and compilers choose their quotation marks by locale.
_PLAIN = str.maketrans('"`\u2018\u2019\u201c\u201d', "'" * 6, " \t\xa0")
# What a log tells of its own machine.
_CLUES = {
    "build": re.compile(r"torch[ =:-]{1,3}(\d\.\d{1,2}[\w.]{0,16})(?:\+|%2[Bb])(cu\d{3}|rocm[\d.]{2,7}\d)"),
    "built_for": re.compile(r"supports CUDA capabilities ((?:sm_\d{2,3} ?){1,32})"),
    "card": re.compile(r"with CUDA capability (sm_\d{2,3})"),
    "isolated": re.compile(
        r"pip-build-env-|builds-v\d|Getting requirements to build|get_requires_for_build|egg_info|build backend"
    ),
    "windows": re.compile(r":\\(?:Users|Program Files|Windows|labrig)\b"),
}
# sudo prints this before any command on a host whose own name is not in /etc/hosts, and then runs the command.
SUDO_WARNING = re.compile(r"sudo: unable to resolve host [^\n]*")
_BLOCK_CHARACTERS = 1 << 18
_EXCERPT_CHARACTERS = 240


def _squeezed(text: str) -> str:
    return text.translate(_PLAIN).lower()


@dataclass(frozen=True)
class Pattern:
    """`parts` are what lies between the stars of `text`."""

    text: str
    parts: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> Pattern:
        return cls(text, tuple(filter(None, _squeezed(text.removeprefix("^")).split("*"))))

    def is_in(self, squeezed: str) -> bool:
        position = 0
        for part in self.parts:
            if (position := squeezed.find(part, position)) < 0:
                return False
            position += len(part)
        return True


@dataclass(frozen=True, order=True)
class PatternMatch:
    line: int
    excerpt: str


@dataclass
class LogScan:
    """Where each sign was first seen, and the last of each kind of clue."""

    sightings: dict[Pattern, PatternMatch] = field(default_factory=dict)
    clues: dict[str, tuple[str, ...]] = field(default_factory=dict)


def read(lines: Iterable[str], signs: Iterable[Pattern]) -> LogScan:
    reading, unseen, before = LogScan(), set(signs), 0
    for block in _blocks(lines):
        text = SUDO_WARNING.sub("", without_terminal_codes(block))
        squeezed = _squeezed(text)
        unfolded = squeezed.replace("\n", "")
        # Nearly every block has no sign at all, and is never looked at line by line.
        for sign in [sign for sign in unseen if sign.is_in(unfolded)]:
            if place := _place(sign, squeezed.split("\n")):
                excerpt = _excerpt(sign, " ".join(text.split("\n")[place]))
                reading.sightings[sign] = PatternMatch(before + place.start, excerpt)
                unseen.remove(sign)
        for name, clue in _CLUES.items():
            reading.clues.update((name, found.groups()) for found in clue.finditer(text))
        before += text.count("\n")
    return reading


def _blocks(lines: Iterable[str]) -> Iterator[str]:
    """Each starts with the last line of the one before, which may hold half a sign."""
    block: list[str] = []
    size = 0
    for line in lines:
        block.append(line.rstrip("\r\n"))
        size += len(line) + 1
        if size >= _BLOCK_CHARACTERS:
            yield "\n".join(block)
            block, size = block[-1:], 0
    yield "\n".join(block)


def _place(sign: Pattern, lines: list[str]) -> slice | None:
    """Its line, or the two over which it was folded. A `*` never reaches into another line."""
    for index, line in enumerate(lines):
        if sign.text.startswith("^") and not line.startswith(sign.parts[0]):
            continue
        if sign.is_in(line):
            return slice(index, index + 1)
        if index and len(sign.parts) == 1 and sign.is_in(lines[index - 1] + line):
            return slice(index - 1, index + 1)
    return None


def _excerpt(sign: Pattern, line: str) -> str:
    line = redact(" ".join(line.split()))
    if len(line) <= _EXCERPT_CHARACTERS:
        return line
    kept = [index for index, character in enumerate(line) for _ in _squeezed(character)]
    start = max(0, kept[max(0, _squeezed(line).find(sign.parts[0]))] - _EXCERPT_CHARACTERS // 4)
    return f"{'...' * bool(start)}{line[start : start + _EXCERPT_CHARACTERS]}..."
