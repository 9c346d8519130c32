"""Variables that remember how and where they were typed.

YAML reads `3.10` as 3.1 and `TRUE` as a boolean. Ansible sees those readings, but a version or a CMake
option must stay as typed, so every variable keeps both.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from labrig.credentials import without_secrets
from labrig.errors import Origin
from labrig.shared.redaction import HIDDEN

_Kind = TypeVar("_Kind", bound="Text")


class Text(str):
    """A scalar as typed. `reading` is what Ansible would make of it, and `tag` its YAML tag, if any."""

    reading: Any
    origin: Origin
    tag: str

    def __new__(cls: type[_Kind], typed: str, reading: Any, origin: Origin, tag: str = "") -> _Kind:
        text = str.__new__(cls, typed)
        text.reading, text.origin, text.tag = reading, origin, tag
        return text

    def __bool__(self) -> bool:
        return bool(self.reading)

    @property
    def is_template(self) -> bool:
        return self.tag == "!vault" or (self.tag != "!unsafe" and ("{{" in self or "{%" in self))


class Encrypted(Text):
    """A `!vault` value. It is decrypted only if labrig reads its variable, since another team may hold its password."""

    decrypt: Callable[[str, str], str]

    def plain(self, name: str) -> Text:
        text = self.decrypt(self, f"{self.origin}: {name}")
        return Text(text, text, replace(self.origin, is_encrypted=True), "!unsafe")


@dataclass(frozen=True, eq=False)
class Variable:
    """`typed` is a Text, or lists and dicts of them. `caveat` says how its file's format has changed it."""

    name: str
    typed: Any
    origin: Origin
    caveat: str = ""

    @cached_property
    def value(self) -> Any:
        return reading_of(self.typed)

    @cached_property
    def shown(self) -> Any:
        return HIDDEN if self.origin.is_encrypted else without_secrets(self.name, self.value)

    @cached_property
    def is_template(self) -> bool:
        return any(text.is_template for text in texts_in(self.typed))


Variables = dict[str, Variable]


def reading_of(typed: Any) -> Any:
    if isinstance(typed, dict):
        return {_as_json_key(key): reading_of(item) for key, item in typed.items()}
    if isinstance(typed, list):
        return [reading_of(item) for item in typed]
    return typed.reading if isinstance(typed, Text) else typed


def _as_json_key(key: Any) -> Any:
    reading = reading_of(key)
    return reading if isinstance(reading, (str, int, float, type(None))) else str(key)


def texts_in(typed: Any) -> Iterator[Text]:
    if isinstance(typed, (dict, list)):
        for item in typed.values() if isinstance(typed, dict) else typed:
            yield from texts_in(item)
    elif isinstance(typed, Text):
        yield typed


def is_from_a_vault(typed: Any) -> bool:
    return any(text.origin.is_encrypted for text in texts_in(typed))


def is_null(typed: Any) -> bool:
    return typed is None or (isinstance(typed, Text) and typed.reading is None)


def variables_of(mapping: dict[Text, Any]) -> Variables:
    return {str(key): Variable(str(key), typed, key.origin) for key, typed in mapping.items()}
