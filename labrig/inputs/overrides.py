"""Reads the variables of the command line: labrig's `--data`, and Ansible's `--extra-vars`."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from labrig.errors import InputError, Origin
from labrig.inputs.inventory.sources import read_document
from labrig.inputs.reading import mapping, parse_yaml
from labrig.inputs.settings import COMMAND_LINE
from labrig.inputs.values import Text, Variable, Variables
from labrig.inputs.vault import Vault
from labrig.inputs.warnings import Warnings

_EXTRA_VARS = Origin("--extra-vars")


def read_overrides(
    data: Sequence[str], extra_vars: Sequence[str], site: Path, vault: Vault, warnings: Warnings
) -> Variables:
    raw: dict[str, object] = {}
    for text in extra_vars:
        if text.startswith("@"):
            raw |= read_document(site / text[1:], vault).as_yaml(warnings.warn).items()
        elif text.startswith("{"):
            raw |= mapping(parse_yaml(text, lambda _: _EXTRA_VARS, warnings.warn), _EXTRA_VARS)
        else:
            raw |= (_assignment(word, _EXTRA_VARS) for word in _words(text))
    raw |= (_assignment(text, COMMAND_LINE) for text in data)
    return {str(name): Variable(str(name), value, COMMAND_LINE) for name, value in raw.items()}


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text.replace("\\", "\\\\"))  # a backslash belongs to a Windows path
    except ValueError as error:
        raise InputError(f"{_EXTRA_VARS}: expected name=value, JSON or @FILE: {error}") from None


def _assignment(assignment: str, origin: Origin) -> tuple[str, Text]:
    name, equals, text = assignment.partition("=")
    if not equals or not name:
        raise InputError(f"{origin}: expected name=value")
    return name, Text(text, None if text == "null" else text, origin)
