"""Parses text into YAML nodes within the size limits, and explains syntax errors."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import yaml
from yaml.reader import ReaderError

from labrig.errors import InputError, Origin
from labrig.inputs import bounds

YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

Locate = Callable[[int], Origin]

# The parser says where it gave up, but seldom why. These patterns are searched for in the lines that it names.
_CAUSES = {
    r"^ *\t": "the line is indented with a tab, and YAML takes only spaces",
    r"[\xa0\u2000-\u200b\u202f\u3000]": "the line has a no-break or other special space; replace it with a plain space",
    r'"[^"]*\\': "in double quotes a backslash starts an escape; put a Windows path in single quotes",
    r"^```": "the line is a Markdown code fence; delete it",
    r"[:-] +\{\{": "put quotes around a value that starts with {{",
}


def compose(text: str, locate: Locate, warn: Callable[[str], None]) -> yaml.Node | None:
    try:
        _EventChecker(locate, warn).read(text)
        node: yaml.Node | None = yaml.compose(text, YAML_LOADER)
    except yaml.MarkedYAMLError as error:
        raise syntax_error(error, text, locate) from None
    except (ReaderError, UnicodeEncodeError):
        control = re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]|\Z", text)
        assert control
        line = text.count("\n", 0, control.start()) + 1
        raise InputError(f"{locate(line)}: not valid YAML: it has the control character {control[0]!a}") from None
    return node


def syntax_error(error: yaml.MarkedYAMLError, text: str, locate: Locate) -> InputError:
    lines, marks = text.splitlines(), [mark.line for mark in (error.problem_mark, error.context_mark) if mark]
    # The parser can take a marker for text, and give up many lines later.
    for number, line in enumerate(lines, start=1):
        if re.match(r"<{7}|={7}|>{7}", line):
            return InputError(f"{locate(number)}: not valid YAML: the line is left from a merge conflict")
    # After a missing space, the parser can go on for a line before it notices.
    for index in (index for mark in marks for index in (mark, mark - 1) if 0 <= index < len(lines)):
        for pattern, cause in _CAUSES.items():
            if re.search(pattern, lines[index]) and ("escape" not in cause or "quoted" in str(error.context)):
                return InputError(f"{locate(index + 1)}: not valid YAML: {cause}")
    detail = ", ".join(filter(None, (error.context, error.problem)))
    return InputError(f"{locate(marks[0] + 1 if marks else 1)}: not valid YAML: {detail}")


@dataclass
class _Size:
    """The size of a value with its aliases expanded."""

    values: int = 1
    characters: int = 0
    depth: int = 0


@dataclass
class _Collection:
    """A list or mapping that has not ended yet. `keys` has the line of each key, and is None for a list."""

    anchor: str | None
    keys: dict[str, int] | None
    entries: int = 0
    size: _Size = field(default_factory=_Size)


class _EventChecker:
    """A pass over the parser's events that checks limits, aliases and duplicate keys before any node is built."""

    def __init__(self, locate: Locate, warn: Callable[[str], None]) -> None:
        self._locate, self._warn = locate, warn
        self._open = [_Collection(None, None)]
        self._anchors: dict[str | None, _Size] = {}
        self._values = self._characters = self._line = 0

    def read(self, text: str) -> None:
        for event in yaml.parse(text, YAML_LOADER):
            self._line = event.start_mark.line + 1 if event.start_mark else self._line
            if isinstance(event, yaml.ScalarEvent):
                self._check_duplicate_key(event.value)
                self._add(self._count(_Size(characters=len(event.value))), event.anchor)
            elif isinstance(event, yaml.AliasEvent):
                self._add(self._count(self._alias_size(event.anchor)), None)
            elif isinstance(event, yaml.CollectionStartEvent):
                self._count(_Size(depth=1))
                self._open.append(_Collection(event.anchor, {} if isinstance(event, yaml.MappingStartEvent) else None))
            elif isinstance(event, yaml.CollectionEndEvent):
                ended = self._open.pop()
                ended.size.depth += 1
                self._add(ended.size, ended.anchor)

    def _alias_size(self, anchor: str | None) -> _Size:
        if anchor in self._anchors:
            return self._anchors[anchor]
        if any(anchor == collection.anchor for collection in self._open):
            raise InputError(
                f"{self._locate(self._line)}: *{anchor} is inside &{anchor}, so the value refers to itself"
            )
        raise InputError(
            f"{self._locate(self._line)}: the *alias has no &anchor before it; put quotes around a glob or password"
        )

    def _check_duplicate_key(self, text: str) -> None:
        parent = self._open[-1]
        if parent.keys is not None and parent.entries % 2 == 0 and text != "<<":
            if text in parent.keys:
                earlier = self._locate(parent.keys[text])
                self._warn(f"{self._locate(self._line)}: {text} is given twice; this replaces {earlier}")
            parent.keys[text] = self._line

    def _count(self, size: _Size) -> _Size:
        self._values += size.values
        self._characters += size.characters
        if len(self._open) - 1 + size.depth > bounds.DEPTH:
            raise bounds.TooLarge(f"{self._locate(self._line)}: expected at most {bounds.DEPTH} levels of nesting")
        if self._values > bounds.VALUES or self._characters > bounds.FILE_MEGABYTES << 20:
            raise bounds.TooLarge(
                f"{self._locate(self._line)}: expected at most {bounds.VALUES:,} values and {bounds.FILE_MEGABYTES} MB "
                "in a file, with its aliases written out"
            )
        return size

    def _add(self, size: _Size, anchor: str | None) -> None:
        if anchor:
            self._anchors[anchor] = size
        parent = self._open[-1]
        parent.entries += 1
        parent.size.values += size.values
        parent.size.characters += size.characters
        parent.size.depth = max(parent.size.depth, size.depth)
