"""Shows the measurements of attention, as JSON and as a table."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timezone
from typing import Any

from rich.text import Text

from labrig.component.attention import AttentionBench
from labrig.errors import Problem
from labrig.output import bench, console
from labrig.output.bench import Document
from labrig.plan.model import HostPlan, attention_benches
from labrig.schedule.outcome import Outcome
from labrig.shared.attention import BASELINE, AttentionRecord, Shape

_HEADINGS = ("shape", "library", "time", "speed", "peak memory", "error", "")


def results(plan: HostPlan | None) -> list[dict[str, Any]]:
    """Return each measurement that holds for what is live on a host."""
    return [_result(found, record) for found in attention_benches(plan) if (record := found.record)]


def _result(found: AttentionBench, record: AttentionRecord) -> dict[str, Any]:
    return {
        "environment": found.context.environment,
        "gpu": record["gpu"],
        "measured": datetime.fromtimestamp(record["time"], timezone.utc).isoformat(),
        "measured_on": record["host"],
        "baseline": record["baseline"],
        "chosen": found.use.chosen if found.use else None,
        "failure": record["failure"],
        "shapes": [] if record["failure"] else [_shape(shape, record) for shape in record["shapes"]],
    }


def _shape(shape: Shape, record: AttentionRecord) -> dict[str, Any]:
    """Return a shape with its timings: torch's first, and then from the fastest to those that did not run."""
    timings = [timing for timing in record["timings"] if timing["shape"] == shape["name"]]
    timings.sort(key=lambda timing: (timing["library"] != BASELINE, timing.get("seconds") or float("inf")))
    baseline = next((timing.get("seconds") for timing in timings if timing["library"] == BASELINE), None)
    rows = [
        {
            "library": timing["library"],
            "seconds": (seconds := timing.get("seconds") or None),
            "spread": timing.get("spread", 0) if seconds else None,
            "speed": baseline / seconds if baseline and seconds else None,
            "peak_mb": timing.get("peak_mb", 0) if seconds else None,
            "relative_error": timing.get("relative_error", 0) if seconds else None,
            "message": timing.get("message", ""),
        }
        for timing in timings
    ]
    dtype = next((timing["dtype"] for timing in timings if "dtype" in timing), shape["dtype"])
    return {**shape, "dtype": dtype, "timings": rows}


def document(outcome: Outcome, environments: Collection[str]) -> Document:
    """Return a host's entry in `labrig bench attention`, with the `environments` that this run has measured."""
    found = [result for result in results(outcome.plan) if result["environment"] in environments]
    failures = [
        Problem("bench-failed", f"the benchmark failed in {result['environment']}: {result['failure']}", bench.SEE_LOGS)
        for result in found
        if result["failure"]
    ]
    return bench.document(outcome, {"attention": found}, failures, is_measured=bool(found))


def by_measurement(hosts: Mapping[str, Document]) -> list[tuple[list[str], Document]]:
    """Return each measurement once, with the hosts that share it."""
    groups = defaultdict(list)
    for name, host in hosts.items():
        for result in host.get("attention", ()):
            groups[json.dumps(result)].append(name)
    return [(names, json.loads(result)) for result, names in groups.items()]


def sizes(shape: Document) -> str:
    text = "batch {batch}, {tokens:,} tokens, {heads} heads of {head_size}, {dtype}".format_map(shape)
    return f"{text}, causal, forward and backward" if shape["training"] else text


def figures(timing: Document) -> dict[str, str]:
    """Return the figures of a library that has run, for a person to read."""
    return {
        "time": f"{timing['seconds'] * 1000:,.{3 if timing['seconds'] < 0.01 else 1}f} ms",
        "speed": f"{timing['speed']:.2f}x" if timing["speed"] else "",
        "memory": f"{timing['peak_mb']:,.0f} MB",
        "error": f"{timing['relative_error']:.1e}",
    }


def show(hosts: Mapping[str, Document]) -> None:
    for names, result in by_measurement(hosts):
        if result["failure"]:
            continue
        summary = f": {result['environment']} environment, {result['gpu']}, measured on {result['measured_on']}"
        console.line("\n", (console.host_list(names), "bold"), summary, stderr=False)
        console.table([row for shape in result["shapes"] for row in _rows(shape, result)], _HEADINGS, stderr=False)
        if result["baseline"]:
            console.line(f"  torch's attention was called through {result['baseline']}", stderr=False)
    bench.show_statuses(hosts)


def _rows(shape: Document, result: Document) -> Iterator[Sequence[str | Text]]:
    for number, timing in enumerate(shape["timings"]):
        is_chosen = timing["library"] == result["chosen"] and timing["seconds"] and not shape["training"]
        remark = console.styled_text(("chosen", "green") if is_chosen else (timing["message"], "yellow"))
        cells = figures(timing).values() if timing["seconds"] else [""] * 4
        yield "" if number else shape["name"], timing["library"], *cells, remark
