"""The Ansible filters that inventories commonly use, for the Jinja sandbox."""

import os
from collections.abc import Callable
from typing import Any

from jinja2 import Undefined


def _bool(value: Any) -> bool:
    return str(value).lower() in ("yes", "on", "true", "1")


def _ternary(value: Any, if_true: Any, if_false: Any) -> Any:
    return if_true if value else if_false


def _mandatory(value: Any) -> Any:
    return str(value) if isinstance(value, Undefined) else value  # str() raises, naming the variable


FILTERS: dict[str, Callable[..., Any]] = {
    "bool": _bool,
    "ternary": _ternary,
    "mandatory": _mandatory,
    "split": str.split,
    "basename": os.path.basename,
    "dirname": os.path.dirname,
    "expanduser": os.path.expanduser,
}
