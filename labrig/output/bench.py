"""Shows the measurements of `labrig bench` for each host, as JSON and as a table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime, timezone
from typing import Any

from rich.text import Text

from labrig.component.bench import Bench
from labrig.errors import Problem
from labrig.output import console, documents
from labrig.plan.model import HELD, bench_of
from labrig.schedule.outcome import Outcome

Document = Mapping[str, Any]
SKIPPED = "skipped"
SEE_LOGS = "run `labrig logs` for the full output"

_ALL_FAILED = Problem("bench-failed", "no setting could be measured", SEE_LOGS)
_BENCH_LATER = "run the benchmark again after that"


def results(bench: Bench | None) -> dict[str, Any] | None:
    if not bench or not bench.measured:
        return None
    return {
        "subject": bench.subject,
        "unit": bench.unit,
        "measured": datetime.fromtimestamp(bench.measured, timezone.utc).isoformat(),
        "measurements": list(map(asdict, bench.measurements)),
    }


def model_document(outcome: Outcome, *, is_measured: bool) -> Document:
    bench = bench_of(outcome.plan) if is_measured else None
    has_rates = bench and any(measurement.rates for measurement in bench.measurements)
    return document(outcome, {"bench": results(bench)}, [] if has_rates else [_ALL_FAILED], is_measured=bool(bench))


def document(outcome: Outcome, found: Document, failures: Sequence[Problem], *, is_measured: bool) -> Document:
    """Return a host's entry for any benchmark, with the keys of `found`."""
    status, problems = outcome.status, outcome.problems
    if status == "deferred" and outcome.failure:
        problems = [Problem(status, "\n".join([str(outcome.failure), *outcome.failure.evidence]), _BENCH_LATER)]
    elif is_measured and not outcome.failure:
        status = "failed" if failures else "ok"
        problems = [*failures, *(problem for problem in problems if not problem.needs_action)]
    elif not outcome.is_stopped and status != HELD:
        status, problems = SKIPPED, []
    steps = outcome.plan.steps if is_measured and outcome.plan else []
    return {
        "status": status,
        **found,
        "pending": [{"name": step.name, "why": step.why} for step in steps],
        "problems": documents.problems(problems),
    }


def setup(measurement: Document) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in measurement["settings"].items())


def rate(measured: Mapping[str, float]) -> str:
    decimals = int(measured["mean"] < 1000)
    return f"{measured['mean']:,.{decimals}f} ± {measured['deviation']:,.{decimals}f}"


def show(hosts: Mapping[str, Document]) -> None:
    benches = {name: host["bench"] for name, host in hosts.items() if host["bench"]}
    if benches:
        units: dict[str, str] = {}
        for bench in benches.values():
            units |= {kind: bench["unit"] for measurement in bench["measurements"] for kind in measurement["rates"]}
        headings = ("host", "measured", "setting", *(f"{kind}, {unit}" for kind, unit in units.items()), "")
        rows = [row for name, bench in benches.items() for row in _rows(name, bench, list(units))]
        console.line("", stderr=False)
        console.table(rows, headings, stderr=False)
    show_statuses(hosts)


def show_statuses(hosts: Mapping[str, Document]) -> None:
    for name, host in hosts.items():
        if host["status"] != "ok" or host["problems"] or host["pending"]:
            summary = "there is nothing to measure" if host["status"] == SKIPPED else ""
            console.show_heading(name, host["status"], summary, stderr=False)
        console.show_problems((Problem(**problem) for problem in host["problems"]), stderr=False)
        for step in host["pending"]:
            console.line(f"  left to the next deploy: {step['name']}", stderr=False)


def _rows(host: str, bench: Document, kinds: Sequence[str]) -> Iterator[Sequence[str | Text]]:
    first_cells = (host, bench["subject"])
    for measurement in bench["measurements"]:
        rates = (rate(measurement["rates"][kind]) if kind in measurement["rates"] else "" for kind in kinds)
        remark = Text("chosen", "green") if measurement["chosen"] else Text(measurement["message"], "yellow")
        yield *first_cells, setup(measurement), *rates, remark
        first_cells = ("", "")
