"""Checks what a task has chosen, because no type checker sees a site's tasks."""

from collections.abc import Iterator
from typing import get_args

from labrig.catalogue import EVIDENCE
from labrig.component.choices import Choice, DriverAction, DriverChoice, How
from labrig.component.context import Context
from labrig.errors import InputError
from labrig.resources import SHIPPED
from labrig.systems.base import VersionedTool


def check_choice(task: str, choice: object, kind: type[Choice | DriverChoice], context: Context) -> None:
    if not isinstance(choice, kind):
        raise InputError(f"the task {task}: expected `choose` to return a {kind.__name__}, found {choice!r}")
    errors = [
        f"the task {task}: {name}: expected one of {', '.join(allowed)}; found {value!r}"
        for name, value, allowed in _fields(choice, context)
        if value not in allowed
    ]
    if errors:
        raise InputError(*errors)


def _fields(choice: Choice | DriverChoice, context: Context) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Yield the name, the value and the allowed values of each field that has a fixed set of values."""
    if isinstance(choice, DriverChoice):
        yield "action", choice.action, get_args(DriverAction)
        return
    yield "how", choice.how, get_args(How)
    if choice.evidence:
        yield "evidence", choice.evidence, EVIDENCE
    rows = [*context.catalogue.rows("tools"), *context.catalogue.rows("windows_tools")]
    tools = tuple(dict.fromkeys(row["name"] for row in rows))
    named = (*choice.tools, *choice.wanted_tools)
    yield from (("tools", tool, tools) for tool in named if not isinstance(tool, VersionedTool))
    folders = [root / "files" / "proofs" for root in (SHIPPED, context.site)]
    for proof in filter(None, [choice.proof, choice.precheck, choice.service.proof if choice.service else None]):
        if not any((folder / f"{proof.script}.py").is_file() for folder in folders):
            raise InputError(f"the task {context.task}: proof: expected a file files/proofs/{proof.script}.py")
