"""Shows the lists and the result of `labrig prune`."""

from collections.abc import Mapping
from typing import Any

from labrig.output import console, documents
from labrig.schedule.outcome import Outcome
from labrig.shared.records import PruneList, bytes_in

_NOTHING = PruneList(free=[], keep={}, is_busy=False)


def document(outcome: Outcome, found: PruneList | None, freed: int) -> dict[str, Any]:
    found = found or _NOTHING
    return {
        "status": outcome.status,
        "install_root": outcome.plan.root if outcome.plan else None,
        "prune": [{"part": item["part"], "name": item["name"], "mb": _mb(item["bytes"])} for item in found["free"]],
        "keep": [{"name": name, "why": why} for name, why in found["keep"].items()],
        "prunable_mb": _mb(bytes_in(found)),
        "freed_mb": _mb(freed),
        "problems": documents.problems(outcome.problems),
    }


def show_plan(outcomes: Mapping[str, Outcome], lists: Mapping[str, PruneList], *, stderr: bool) -> None:
    for host, outcome in outcomes.items():
        found = lists.get(host, _NOTHING)
        summaries = {"changes": f"{_size(bytes_in(found))} can be freed", "ok": "there is nothing to free"}
        console.show_heading(host, outcome.status, summaries.get(outcome.status, ""), stderr=stderr)
        rows = [("delete", item["name"], _size(item["bytes"])) for item in found["free"]]
        if rows := rows + [("keep", name, why) for name, why in found["keep"].items()]:
            console.table(rows, stderr=stderr)
        console.show_problems(outcome.problems, stderr=stderr)


def show_results(outcomes: Mapping[str, Outcome], lists: Mapping[str, PruneList], freed: Mapping[str, int]) -> None:
    for host, outcome in outcomes.items():
        summary = f"freed {_size(freed[host])}" if host in freed else ""
        console.show_heading(host, outcome.status, summary, stderr=False)
        for item in lists[host]["free"] if host in freed else ():
            console.line(f"  {item['name']} could not be deleted", stderr=False)
        console.show_problems(outcome.problems, stderr=False)


def _mb(size: int) -> int:
    return round(size / 2**20)


def _size(size: int) -> str:
    return console.size(_mb(size)) if _mb(size) else "less than 1 MB"
