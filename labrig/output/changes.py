"""Writes changes as JSON."""

from collections.abc import Iterable
from typing import Any

from labrig.plan.model import Change


def documents(changes: Iterable[Change]) -> list[dict[str, Any]]:
    keys = ("environment", "kind", "name", "from", "to")
    return [dict(zip(keys, change, strict=True)) for change in changes]
