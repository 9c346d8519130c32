"""Reads the user's files as text and as YAML, keeping each scalar's spelling and line."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from yaml.constructor import SafeConstructor

from labrig.errors import InputError, Origin
from labrig.inputs import bounds, yaml_syntax
from labrig.inputs.values import Encrypted, Text, is_null
from labrig.inputs.yaml_syntax import YAML_LOADER as YAML_LOADER
from labrig.shared.text import decode

Decrypt = Callable[[str, str], str]
"""A function that decrypts a text. Its second argument is the location to name in an error."""


def label(path: Path) -> str:
    """Return a path for a message, relative to the working directory if it is inside it."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def read_text(path: Path) -> str:
    data = read_bytes(path)
    try:
        text = decode(data)
    except UnicodeDecodeError as error:
        line = decode(error.object[: error.start], "replace").count("\n") + 1
        raise InputError(f"{label(path)}:{line}: expected UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        cause = "as when PowerShell's `>>` adds UTF-16 to a file"
        raise InputError(f"{label(path)}:{line}: expected text, found NUL bytes, {cause}; save the file as UTF-8")
    return text


def read_bytes(path: Path) -> bytes:
    data = bytearray()
    try:
        with path.open("rb") as file:
            while block := file.read(1 << 16):
                data += block
                if len(data) > bounds.FILE_MEGABYTES << 20:
                    raise bounds.TooLarge(f"{label(path)}: expected a file of at most {bounds.FILE_MEGABYTES} MB")
    except OSError as error:
        raise InputError(f"{label(path)}: cannot be read: {error.strerror}") from None
    return bytes(data)


@dataclass(frozen=True)
class Document:
    """The text of a file. `decrypt` decrypts its `!vault` values."""

    source: str
    text: str = field(repr=False)
    is_encrypted: bool = False
    decrypt: Decrypt | None = None

    def at(self, line: int) -> Origin:
        return Origin(self.source, line, self.is_encrypted)

    def as_yaml(self, warn: Callable[[str], None]) -> dict[Text, Any]:
        """Parse the text as YAML, whose top level must be a mapping or empty."""
        return mapping(parse_yaml(self.text, self.at, warn, self.decrypt), self.at(1))


def read_yaml(path: Path, warn: Callable[[str], None]) -> dict[Text, Any]:
    return Document(label(path), read_text(path)).as_yaml(warn)


def mapping(raw: Any, origin: Origin, subject: str = "the file") -> dict[Any, Any]:
    if is_null(raw):
        return {}
    if not isinstance(raw, dict):
        found = "a list" if isinstance(raw, list) else "plain text; check for a colon and a space after each name"
        raise InputError(f"{origin}: expected {subject} to hold `name: value` entries, found {found}")
    return raw


def parse_yaml(
    text: str, locate: yaml_syntax.Locate, warn: Callable[[str], None], decrypt: Decrypt | None = None
) -> Any:
    node = yaml_syntax.compose(text, locate, warn)
    try:
        return None if node is None else _Builder(locate, decrypt).build(node)
    except yaml.MarkedYAMLError as error:  # a merge key whose value is no mapping
        raise yaml_syntax.syntax_error(error, text, locate) from None


def _tagged_in_json(node: yaml.MappingNode) -> yaml.ScalarNode | None:
    """Return the `!vault` or `!unsafe` value that Ansible has written in JSON as a mapping with one key."""
    if len(node.value) == 1 and all(isinstance(part, yaml.ScalarNode) for part in node.value[0]):
        key, value = node.value[0]
        if key.value in ("__ansible_vault", "__ansible_unsafe"):
            return yaml.ScalarNode(key.value.replace("__ansible_", "!"), value.value, value.start_mark)
    return None


class _Builder:
    def __init__(self, locate: yaml_syntax.Locate, decrypt: Decrypt | None) -> None:
        self._locate, self._decrypt = locate, decrypt
        self._constructor = SafeConstructor()
        self._built: dict[yaml.Node, Any] = {}

    def build(self, node: yaml.Node) -> Any:
        if node not in self._built:
            if isinstance(node, yaml.MappingNode):
                tagged = _tagged_in_json(node)
                self._built[node] = self._scalar(tagged) if tagged else self._mapping(node)
            elif isinstance(node, yaml.SequenceNode):
                self._built[node] = [self.build(item) for item in node.value]
            else:
                self._built[node] = self._scalar(node)
        return self._built[node]

    def _mapping(self, node: yaml.MappingNode) -> dict[Text, Any]:
        self._constructor.flatten_mapping(node)
        built: dict[Text, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                origin = self._locate(key.start_mark.line + 1)
                raise InputError(f"{origin}: expected a name; put quotes around a value that starts with {{{{")
            # The winning key must replace the old one too, since it carries the line.
            built.pop(key.value, None)
            built[self.build(key)] = self.build(value)
        return built

    def _scalar(self, node: yaml.Node) -> Text:
        origin = self._locate(node.start_mark.line + 1)
        if node.tag == "!vault":
            if not self._decrypt:
                raise InputError(f"{origin}: expected no !vault value here; put it in group_vars or host_vars")
            encrypted = Encrypted(node.value, {"__ansible_vault": node.value}, origin, node.tag)
            encrypted.decrypt = self._decrypt
            return encrypted
        if node.tag == "!unsafe":
            return Text(node.value, {"__ansible_unsafe": node.value}, origin, node.tag)
        # A very long number is slow to convert, and cannot be printed.
        if len(node.value) <= bounds.NAME_CHARACTERS:
            # The text stays as it is for an unknown tag, an impossible date, or a tag that does not fit its value.
            with suppress(yaml.YAMLError, ArithmeticError, AttributeError, LookupError, ValueError):
                return Text(node.value, self._constructor.construct_object(node), origin)
        return Text(node.value, node.value, origin)
