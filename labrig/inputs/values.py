"""Variables that remember how and where they were written.

YAML parses `3.10` as 3.1 and `TRUE` as a boolean. Ansible sees the parsed values, but a version or a CMake option must
stay as written, so every variable keeps both. A raw value is a Text, or lists and dicts of them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from labrig.credentials import without_secrets
from labrig.errors import Origin
from labrig.shared.redaction import HIDDEN

_TextType = TypeVar("_TextType", bound="Text")


class Text(str):
    """A scalar as the user wrote it. `parsed` is the value that Ansible would parse, and `tag` is its YAML tag."""

    parsed: Any
    origin: Origin
    tag: str

    def __new__(cls: type[_TextType], raw: str, parsed: Any, origin: Origin, tag: str = "") -> _TextType:
        text = str.__new__(cls, raw)
        text.parsed, text.origin, text.tag = parsed, origin, tag
        return text

    def __bool__(self) -> bool:
        return bool(self.parsed)

    @property
    def is_template(self) -> bool:
        return self.tag == "!vault" or (self.tag != "!unsafe" and ("{{" in self or "{%" in self))


class Encrypted(Text):
    """A `!vault` value. It is decrypted only if labrig reads its variable, since another team may have the password."""

    decrypt: Callable[[str, str], str]

    def plain(self, name: str) -> Text:
        text = self.decrypt(self, f"{self.origin}: {name}")
        return Text(text, text, replace(self.origin, is_encrypted=True), "!unsafe")


@dataclass(frozen=True, eq=False)
class Variable:
    """A variable with its `raw` value. `caveat` says how its file's format has changed the value."""

    name: str
    raw: Any
    origin: Origin
    caveat: str = ""

    @cached_property
    def value(self) -> Any:
        return parsed_value(self.raw)

    @cached_property
    def shown(self) -> Any:
        return HIDDEN if self.origin.is_encrypted else without_secrets(self.name, self.value)

    @cached_property
    def is_template(self) -> bool:
        return any(text.is_template for text in texts_in(self.raw))


Variables = dict[str, Variable]


def parsed_value(raw: Any) -> Any:
    if isinstance(raw, dict):
        return {_as_json_key(key): parsed_value(item) for key, item in raw.items()}
    if isinstance(raw, list):
        return [parsed_value(item) for item in raw]
    return raw.parsed if isinstance(raw, Text) else raw


def plain_value(raw: Any, number_types: tuple[type, ...] = ()) -> Any:
    """Return a raw value as plain Python. A number stays text, as a version must, unless it has one of these types."""
    if isinstance(raw, dict):
        return {str(key): plain_value(item, number_types) for key, item in raw.items()}
    if isinstance(raw, list):
        return [plain_value(item, number_types) for item in raw]
    return raw.parsed if isinstance(raw.parsed, (bool, type(None), *number_types)) else str(raw)


def _as_json_key(key: Any) -> Any:
    parsed = parsed_value(key)
    return parsed if isinstance(parsed, (str, int, float, type(None))) else str(key)


def texts_in(raw: Any) -> Iterator[Text]:
    if isinstance(raw, (dict, list)):
        for item in raw.values() if isinstance(raw, dict) else raw:
            yield from texts_in(item)
    elif isinstance(raw, Text):
        yield raw


def is_from_a_vault(raw: Any) -> bool:
    return any(text.origin.is_encrypted for text in texts_in(raw))


def is_null(raw: Any) -> bool:
    return raw is None or (isinstance(raw, Text) and raw.parsed is None)


def variables_of(mapping: dict[Text, Any]) -> Variables:
    return {str(key): Variable(str(key), raw, key.origin) for key, raw in mapping.items()}


def literal_variable(name: str, value: str, origin: Origin) -> Variable:
    """Return a variable whose text is never taken for a template."""
    return Variable(name, Text(value, value, origin, "!unsafe"), origin)
