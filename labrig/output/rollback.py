"""Shows the plan and the result of `labrig rollback`."""

from collections.abc import Mapping
from datetime import datetime, timezone
from typing import Any

from labrig.machine.installation import Generation
from labrig.output import changes, console, documents
from labrig.plan.change_text import as_text
from labrig.plan.changes import between, contents_of, requested_packages
from labrig.plan.model import Change
from labrig.plan.rollback import Move, Rollback
from labrig.schedule.outcome import Outcome


def document(outcome: Outcome, rollback: Rollback | None) -> dict[str, Any]:
    moves = [move.by_name() for move in rollback.moves] if rollback else []
    return {
        "status": outcome.status,
        "changed": datetime.fromtimestamp(rollback.time, timezone.utc).isoformat() if rollback else None,
        "moves": [{"pointer": move.pointer, "from": move.live, "to": move.earlier} for move in moves],
        "changes": changes.documents(
            change for move in (rollback.moves if rollback else ()) for change in _changes(move)
        ),
        "done": outcome.done,
        "live": outcome.plan.live if outcome.plan else [],
        "problems": documents.problems(outcome.problems),
    }


def show_plan(outcomes: Mapping[str, Outcome], rollbacks: Mapping[str, Rollback], *, stderr: bool) -> None:
    for host, outcome in outcomes.items():
        if rollback := rollbacks.get(host):
            summary = f"undo the change of {datetime.fromtimestamp(rollback.time).astimezone():%Y-%m-%d %H:%M}"
        else:
            summary = {"changes": "end the hold", "ok": "the host is not held"}.get(outcome.status, "")
        console.show_heading(host, outcome.status, summary, stderr=stderr)
        if rollback:
            rows = [(move.pointer, _contents(move.live), "becomes", _contents(move.earlier)) for move in rollback.moves]
            console.table(rows, stderr=stderr)
            for move in rollback.moves:
                requested = requested_packages(filter(None, [move.live, move.earlier]))
                if text := as_text(_changes(move), requested):
                    console.line("  ", (f"Changes in {move.pointer}", "bold"), f": {text}", stderr=stderr)
        console.show_problems(outcome.problems, stderr=stderr)
    console.line("", stderr=stderr)


def _changes(move: Move) -> list[Change]:
    before, after = (contents_of(filter(None, [generation])) for generation in (move.live, move.earlier))
    return between(move.pointer.partition("/")[0], before, after)


def _contents(generation: Generation | None) -> str:
    if not generation:
        return "nothing"
    parts = [f"{name} {value}" for (kind, name), value in contents_of([generation]).items() if kind == "component"]
    return f"{generation.name.rpartition('/')[2]} ({', '.join(parts)})"
