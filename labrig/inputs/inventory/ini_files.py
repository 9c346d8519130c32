"""Ansible's INI inventory format."""

import ast
import re
import shlex
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from labrig.errors import InputError, Origin
from labrig.inputs import bounds
from labrig.inputs.inventory.model import Inventory
from labrig.inputs.reading import Document
from labrig.inputs.values import Text, Variable, Variables

Warn = Callable[[str], None]

_SECTION = re.compile(r"\[([^:\]\s]+)(?::(vars|children|hosts))?\]\s*(?:#.*)?")
_CHILD = re.compile(r"([^:\]\s]+)\s*(?:#.*)?")
_COMMENT = re.compile(r"\s[#;]")
_LOST_BACKSLASH = "on a host's line, a backslash outside quotes is dropped; put the value in quotes"
_KEPT_COMMENT = "in a :vars section, a comment after a value is part of it; move the comment, or quote the value"


def read(document: Document, inventory: Inventory, warn: Warn) -> None:
    group, kind = "ungrouped", "hosts"
    declared = set(inventory.groups)
    mentioned: dict[str, Origin] = {}
    variables: dict[str, Variables] = defaultdict(dict)
    for number, line in enumerate(map(str.strip, document.text.splitlines()), start=1):
        origin = document.at(number)
        if not line or line.startswith(("#", ";")):
            continue
        if len(line) > bounds.LINE_CHARACTERS:
            raise bounds.TooLarge(f"{origin}: expected a line of at most {bounds.LINE_CHARACTERS:,} characters")
        if section := _SECTION.fullmatch(line):
            group, kind = section[1], section[2] or "hosts"
            inventory.group(group)
            mentioned.setdefault(group, origin)
            if kind != "vars":
                declared.add(group)
        elif line.startswith("[") and line.endswith("]"):
            raise InputError(f"{origin}: expected [group], [group:vars] or [group:children]")
        elif kind == "vars":
            _add_once(_group_variable(line, origin), variables[group], warn)
        elif kind == "hosts":
            _add_hosts(group, line, origin, inventory, warn)
        elif child := _CHILD.fullmatch(line):
            mentioned.setdefault(child[1], origin)
            inventory.add_child(group, child[1], origin)
        else:
            raise InputError(f"{origin}: expected the name of a group alone on the line")
    for name, origin in mentioned.items():
        if name not in declared:
            raise InputError(f"{origin}: {name}: expected a [{name}] or [{name}:children] section too")
    for name, group_variables in variables.items():
        inventory.add_group_variables(name, group_variables)


def _add_hosts(group: str, line: str, origin: Origin, inventory: Inventory, warn: Warn) -> None:
    try:
        pattern, *assignments = shlex.split(line, comments=True)
    except ValueError as error:
        raise InputError(f"{origin}: expected `host name=value ...`: {error}") from None
    unquoted = re.sub(r"""'[^']*'|"[^"]*"|#.*""", "", line)
    with_backslash = re.findall(r"(?<!\S)(\w+)=[^\s\\]*\\\w", unquoted) if "\\" in unquoted else []
    variables: Variables = {}
    for variable in (_variable(text, origin) for text in assignments):
        _add_once(replace(variable, caveat=_LOST_BACKSLASH * (variable.name in with_backslash)), variables, warn)
    inventory.add_hosts(group, pattern, variables, origin)


def _group_variable(line: str, origin: Origin) -> Variable:
    variable = _variable(line, origin)
    keeps_comment = isinstance(variable.raw, Text) and line.endswith(variable.raw) and _COMMENT.search(variable.raw)
    return replace(variable, caveat=_KEPT_COMMENT) if keeps_comment else variable


def _add_once(variable: Variable, variables: Variables, warn: Warn) -> None:
    if earlier := variables.get(variable.name):
        warn(f"{variable.origin}: {variable.name} is given twice; this replaces {earlier.origin}")
    variables[variable.name] = variable


def _variable(assignment: str, origin: Origin) -> Variable:
    name, equals, text = map(str.strip, assignment.partition("="))
    if not equals or not name:
        raise InputError(f"{origin}: expected name=value; put quotes around a value that has spaces")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return Variable(name, _literal(ast.parse(text, mode="eval").body, text.encode(), origin), origin)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):  # the last is a full parser stack
        return Variable(name, Text(text, text, origin), origin)


def _literal(node: ast.expr | None, source: bytes, origin: Origin, depth: int = 0) -> Any:
    """Return the raw value of a Python literal. Ansible reads an INI value as a literal where it can."""
    if node is None:
        raise ValueError("not a literal")
    if depth > bounds.DEPTH:
        raise bounds.TooLarge(f"{origin}: expected at most {bounds.DEPTH} levels of nesting")
    inner = partial(_literal, source=source, origin=origin, depth=depth + 1)
    if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
        return list(map(inner, node.elts))
    if isinstance(node, ast.Dict):
        return dict(zip(map(inner, node.keys), map(inner, node.values), strict=True))
    parsed = ast.literal_eval(node)
    text = parsed if isinstance(parsed, str) else source[node.col_offset : node.end_col_offset].decode()
    return Text(text, text if len(text) > bounds.NAME_CHARACTERS else parsed, origin)
