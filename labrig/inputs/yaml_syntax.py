"""Turns text into YAML's nodes, within bounds, or says what in the text is in the way."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import yaml
from yaml.reader import ReaderError

from labrig.errors import InputError, Origin
from labrig.inputs import bounds

YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

Locate = Callable[[int], Origin]

# The parser says where it gave up, and seldom why. These are looked for in the lines that it names.
_CAUSES = {
    r"^ *\t": "the line is indented with a tab, and YAML takes only spaces",
    r"[\xa0\u2000-\u200b\u202f\u3000]": "the line has a no-break or other special space; type a plain one",
    r'"[^"]*\\': "in double quotes a backslash starts an escape; put a Windows path in single quotes",
    r"^```": "the line is a Markdown code fence; delete it",
    r"[:-] +\{\{": "put quotes around a value that starts with {{",
}


def compose(text: str, at: Locate, doubt: Callable[[str], None]) -> yaml.Node | None:
    try:
        _Survey(at, doubt).read(text)
        node: yaml.Node | None = yaml.compose(text, YAML_LOADER)
    except yaml.MarkedYAMLError as error:
        raise explained(error, text, at) from None
    except (ReaderError, UnicodeEncodeError):
        odd = re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]|\Z", text)
        assert odd
        line = text.count("\n", 0, odd.start()) + 1
        raise InputError(f"{at(line)}: not valid YAML: it has the control character {odd[0]!a}") from None
    return node


def explained(error: yaml.MarkedYAMLError, text: str, at: Locate) -> InputError:
    lines, marks = text.splitlines(), [mark.line for mark in (error.problem_mark, error.context_mark) if mark]
    # The parser can take a marker for text, and give up many lines later.
    for number, line in enumerate(lines, start=1):
        if re.match(r"<{7}|={7}|>{7}", line):
            return InputError(f"{at(number)}: not valid YAML: the line is left from a merge conflict")
    # After a missing space, the parser can go on for a line before it notices.
    for index in (index for mark in marks for index in (mark, mark - 1) if 0 <= index < len(lines)):
        for sign, cause in _CAUSES.items():
            if re.search(sign, lines[index]) and ("escape" not in cause or "quoted" in str(error.context)):
                return InputError(f"{at(index + 1)}: not valid YAML: {cause}")
    detail = ", ".join(filter(None, (error.context, error.problem)))
    return InputError(f"{at(marks[0] + 1 if marks else 1)}: not valid YAML: {detail}")


@dataclass
class _Extent:
    """Of a value, as it would be with its aliases written out."""

    values: int = 1
    characters: int = 0
    depth: int = 0


@dataclass
class _Open:
    """A list or mapping that has not ended yet. `keys` has the line of each, and is None for a list."""

    anchor: str | None
    keys: dict[str, int] | None
    entries: int = 0
    extent: _Extent = field(default_factory=_Extent)


class _Survey:
    """Goes through the parser's events, before anything is built of them."""

    def __init__(self, at: Locate, doubt: Callable[[str], None]) -> None:
        self._at, self._doubt = at, doubt
        self._open = [_Open(None, None)]
        self._anchors: dict[str | None, _Extent] = {}
        self._values = self._characters = self._line = 0

    def read(self, text: str) -> None:
        for event in yaml.parse(text, YAML_LOADER):
            self._line = event.start_mark.line + 1 if event.start_mark else self._line
            if isinstance(event, yaml.ScalarEvent):
                self._note_key(event.value)
                self._add(self._counted(_Extent(characters=len(event.value))), event.anchor)
            elif isinstance(event, yaml.AliasEvent):
                self._add(self._counted(self._aliased(event.anchor)), None)
            elif isinstance(event, yaml.CollectionStartEvent):
                self._counted(_Extent(depth=1))
                self._open.append(_Open(event.anchor, {} if isinstance(event, yaml.MappingStartEvent) else None))
            elif isinstance(event, yaml.CollectionEndEvent):
                ended = self._open.pop()
                ended.extent.depth += 1
                self._add(ended.extent, ended.anchor)

    def _aliased(self, anchor: str | None) -> _Extent:
        if anchor in self._anchors:
            return self._anchors[anchor]
        if any(anchor == unended.anchor for unended in self._open):
            raise InputError(f"{self._at(self._line)}: *{anchor} is inside &{anchor}, which so refers to itself")
        raise InputError(
            f"{self._at(self._line)}: the *alias has no &anchor before it; put quotes around a glob or password"
        )

    def _note_key(self, text: str) -> None:
        parent = self._open[-1]
        if parent.keys is not None and parent.entries % 2 == 0 and text != "<<":
            if text in parent.keys:
                earlier = self._at(parent.keys[text])
                self._doubt(f"{self._at(self._line)}: {text} is given twice; this replaces {earlier}")
            parent.keys[text] = self._line

    def _counted(self, extent: _Extent) -> _Extent:
        self._values += extent.values
        self._characters += extent.characters
        if len(self._open) - 1 + extent.depth > bounds.DEPTH:
            raise bounds.TooLarge(f"{self._at(self._line)}: expected at most {bounds.DEPTH} levels of nesting")
        if self._values > bounds.VALUES or self._characters > bounds.FILE_MEGABYTES << 20:
            raise bounds.TooLarge(
                f"{self._at(self._line)}: expected at most {bounds.VALUES:,} values and {bounds.FILE_MEGABYTES} MB "
                "in a file, with its aliases written out"
            )
        return extent

    def _add(self, extent: _Extent, anchor: str | None) -> None:
        if anchor:
            self._anchors[anchor] = extent
        parent = self._open[-1]
        parent.entries += 1
        parent.extent.values += extent.values
        parent.extent.characters += extent.characters
        parent.extent.depth = max(parent.extent.depth, extent.depth)
