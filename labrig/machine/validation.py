"""Checks a JSON value against a type of `labrig.shared.records`. JSON Schema is too slow for every host's records."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints, is_typeddict

from labrig.shared.records import REQUIRED

_JSON_TYPES: dict[object, Any] = {Mapping: dict, Sequence: list, float: (int, float), Any: object}
_type_hints = cache(get_type_hints)


def first_mismatch(value: Any, hint: Any) -> list[str] | None:
    """Return the path to the first part of the value that does not fit the type, or None if the whole value fits."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        paths = [first_mismatch(value, alternative) for alternative in arguments]
        return None if None in paths else max(filter(None, paths), default=[])
    if origin is Annotated:
        path = first_mismatch(value, arguments[0])
        return path if path is not None or all(_satisfies(value, rule) for rule in arguments[1:]) else []
    kind = dict if is_typeddict(hint) else origin or hint
    if not isinstance(value, _JSON_TYPES.get(kind, kind)):
        return []
    for key, child, child_hint in _children(value, hint, arguments):
        if (path := first_mismatch(child, child_hint)) is not None:
            return [str(key), *path]
    return None


def _satisfies(value: Any, rule: object) -> bool:
    if isinstance(rule, range):
        return bool(rule.start <= value < rule.stop)
    return not isinstance(rule, re.Pattern) or bool(rule.fullmatch(value))


def _children(value: Any, hint: Any, arguments: tuple[Any, ...]) -> Iterator[tuple[object, Any, Any]]:
    if is_typeddict(hint):
        for name, field_hint in _type_hints(hint, include_extras=True).items():
            if name in value or name in hint.__required_keys__ or REQUIRED in get_args(field_hint):
                yield name, value.get(name, ...), field_hint
    elif arguments and isinstance(value, list):
        yield from ((index, item, arguments[0]) for index, item in enumerate(value))
    elif arguments:
        for key, item in value.items():
            yield key, key, arguments[0]
            yield key, item, arguments[1]
