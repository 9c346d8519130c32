"""Finds known messages in a log of any length, in one pass.

A pattern (one of a row's `signs`) is plain text in which `*` stands for anything and a leading `^` for a line's start.
It is not a regular expression, so no pattern can make a search slow.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from labrig.credentials import redact
from labrig.terminal_codes import without_terminal_codes

# Terminals fold and indent lines, and compilers choose their quotation marks by locale.
_NORMALISATION = str.maketrans('"`\u2018\u2019\u201c\u201d', "'" * 6, " \t\xa0")
# Clues are facts that a log gives about the machine that wrote it.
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


def _normalise(text: str) -> str:
    return text.translate(_NORMALISATION).lower()


@dataclass(frozen=True)
class Pattern:
    """A message to look for. `parts` are the normalised pieces of `text` between its stars."""

    text: str
    parts: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> Pattern:
        return cls(text, tuple(filter(None, _normalise(text.removeprefix("^")).split("*"))))

    def is_in(self, normalised: str) -> bool:
        position = 0
        for part in self.parts:
            if (position := normalised.find(part, position)) < 0:
                return False
            position += len(part)
        return True


@dataclass(frozen=True, order=True)
class PatternMatch:
    line: int
    excerpt: str


@dataclass
class LogScan:
    """The result of a scan: the first match of each pattern, and the last value of each clue."""

    matches: dict[Pattern, PatternMatch] = field(default_factory=dict)
    clues: dict[str, tuple[str, ...]] = field(default_factory=dict)


def scan_log(lines: Iterable[str], patterns: Iterable[Pattern]) -> LogScan:
    scan, unseen, offset = LogScan(), set(patterns), 0
    for block in _blocks(lines):
        text = SUDO_WARNING.sub("", without_terminal_codes(block))
        normalised = _normalise(text)
        unfolded = normalised.replace("\n", "")
        # Nearly every block has no match at all, and is never searched line by line.
        for pattern in [pattern for pattern in unseen if pattern.is_in(unfolded)]:
            if span := _find_lines(pattern, normalised.split("\n")):
                excerpt = _excerpt(pattern, " ".join(text.split("\n")[span]))
                scan.matches[pattern] = PatternMatch(offset + span.start, excerpt)
                unseen.remove(pattern)
        for name, clue in _CLUES.items():
            scan.clues.update((name, match.groups()) for match in clue.finditer(text))
        offset += text.count("\n")
    return scan


def _blocks(lines: Iterable[str]) -> Iterator[str]:
    """Join the lines into blocks. Each repeats the previous block's last line, which may have half of a match."""
    block: list[str] = []
    size = 0
    for line in lines:
        block.append(line.rstrip("\r\n"))
        size += len(line) + 1
        if size >= _BLOCK_CHARACTERS:
            yield "\n".join(block)
            block, size = block[-1:], 0
    yield "\n".join(block)


def _find_lines(pattern: Pattern, lines: list[str]) -> slice | None:
    """Return the line that matches, or the two lines of a wrapped match. A `*` never spans lines."""
    for index, line in enumerate(lines):
        if pattern.text.startswith("^") and not line.startswith(pattern.parts[0]):
            continue
        if pattern.is_in(line):
            return slice(index, index + 1)
        if index and len(pattern.parts) == 1 and pattern.is_in(lines[index - 1] + line):
            return slice(index - 1, index + 1)
    return None


def _excerpt(pattern: Pattern, line: str) -> str:
    line = redact(" ".join(line.split()))
    if len(line) <= _EXCERPT_CHARACTERS:
        return line
    kept = [index for index, character in enumerate(line) for _ in _normalise(character)]
    start = max(0, kept[max(0, _normalise(line).find(pattern.parts[0]))] - _EXCERPT_CHARACTERS // 4)
    return f"{'...' * bool(start)}{line[start : start + _EXCERPT_CHARACTERS]}..."
