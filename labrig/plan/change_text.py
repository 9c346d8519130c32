"""Writes changes as text, such as `+ peft 0.19.1, numpy 2.5.4 -> 2.5.5`."""

from collections.abc import Collection

from labrig.listing import first_few
from labrig.plan.changes import ANY_VERSION
from labrig.plan.model import Change

SHOWN = 14
_NOUNS = {
    "variable": "variable ",
    "patch": "patch ",
    "system-package": "system package ",
    "service": "service ",
    "model": "model ",
}


def as_text(changes: Collection[Change], requested: Collection[str], *, shown: int | None = SHOWN) -> str:
    """Return one environment's changes. Packages that the site has not `requested` come last.

    Only the first `shown` changes are named, or all if `shown` is None.
    """
    components = {change.name for change in changes if change.kind == "component"}
    kept = [change for change in changes if change.kind != "package" or change.name not in components]
    whole = {change.name for change in changes if change.kind == "component" and None in change[3:]}
    kept = [change for change in kept if change.kind != "patch" or change.name.partition("/")[0] not in whole]
    dependencies = [change for change in kept if change.kind == "package" and change.name not in requested]
    named = [change for change in kept if change not in dependencies]
    dependencies.sort(key=lambda change: not (change.before and change.after))  # a new version matters most
    texts = list(map(_text, [*named, *dependencies]))
    return first_few(texts, shown or len(texts))


def _text(change: Change) -> str:
    name = _NOUNS.get(change.kind, "") + change.name
    before, after = (value if change.kind != "model" or not value else value[:12] for value in change[3:])
    if before is not None and after is not None:
        return f"{name} {before} -> {after}"
    value = before if after is None else after
    has_value = change.kind in ("component", "package", "variable") and value != ANY_VERSION
    suffix = f"{'=' if change.kind == 'variable' else ' '}{value}" if has_value else ""
    return f"{'-' if after is None else '+'} {name}{suffix}"
