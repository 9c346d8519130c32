"""Prints plans and progress. Text from hosts and users is never interpreted as markup or escapes."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from labrig.errors import InputError, Problem
from labrig.listing import first_few
from labrig.machine.installation import qualified
from labrig.plan.model import Estimate, HostPlan
from labrig.schedule.outcome import NOT_STARTED, Outcome
from labrig.terminal_codes import printable

STYLES = {"ok": "green", "removed": "green", "changes": "cyan"}
STYLES |= dict.fromkeys(("deferred", "interrupted", "incomplete", "drifted", "held", NOT_STARTED), "yellow")
# In a log file, a line is better long than folded.
_UNFOLDED_WIDTH = 240
_MIN_WIDTH_FOR_REASONS = 140
_NAMES_SHOWN = 12

_Rows = tuple[Sequence[str], ...]


@cache
def _console(stderr: bool) -> Console:
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _UNFOLDED_WIDTH
    return Console(stderr=stderr, highlight=False, markup=False, emoji=False, width=width)


def line(*parts: str | tuple[str, str], stderr: bool = True) -> None:
    _console(stderr).print(_text(*parts), soft_wrap=True)


def _text(*parts: str | tuple[str, str]) -> Text:
    styled = ((part, "") if isinstance(part, str) else part for part in parts)
    return Text.assemble(*((printable(text), style) for text, style in styled))


def table(rows: Iterable[Sequence[str | Text]], headings: Sequence[str] = (), *, stderr: bool = True) -> None:
    grid = Table(*headings, box=None, show_header=bool(headings), pad_edge=False)
    for row in rows:
        grid.add_row(*(_text(cell) if isinstance(cell, str) else cell for cell in row))
    for column in grid.columns:
        column.overflow = "fold"
    console = _console(stderr)
    for segments in console.render_lines(Padding(grid, (0, 0, 0, 2), expand=False), pad=False):
        text = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        text.rstrip()
        console.print(text, soft_wrap=True)


def status_text(status: str) -> Text:
    return _text((status, STYLES.get(status, "red")))


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def host_list(hosts: Sequence[str]) -> str:
    return first_few(hosts, _NAMES_SHOWN)


def progress(host: str, text: str, style: str = "") -> None:
    line("    ", (f"[{host}]", "bold"), " ", (text, style))


def show_errors(error: InputError) -> None:
    for message in error.messages:
        line(("error: ", "bold red"), message)


def show_warnings(warnings: Iterable[str]) -> None:
    for message in warnings:
        line(("warning: ", "bold yellow"), message)


def show_problems(problems: Iterable[Problem], *, stderr: bool = True) -> None:
    for remedy, group in groupby(problems, lambda problem: problem.remedy):
        for problem in group:
            style = "yellow" if problem.needs_action else ""
            line("  ", (problem.message.replace("\n", "\n    "), style), stderr=stderr)
        line(f"    what to do: {remedy}", stderr=stderr)


def show_heading(host: str, status: str, summary: str = "", *, stderr: bool = True) -> None:
    suffix = f"  ({summary})" if summary else ""
    line("\n", (host, "bold"), ": ", (status, STYLES.get(status, "red")), suffix, stderr=stderr)


def show_plans(outcomes: Mapping[str, Outcome], *, stderr: bool = True) -> None:
    first_with: dict[_Rows, str] = {}
    for host, outcome in outcomes.items():
        plan = outcome.plan
        summary = ", ".join(filter(None, [plan.summary, plan.root])) if plan else ""
        show_heading(host, outcome.status, summary, stderr=stderr)
        if plan:
            choices = tuple(_plan_rows(plan))
            if choices and (first_host := first_with.setdefault(choices, host)) != host:
                line(f"  the same choices as {first_host}", stderr=stderr)
            else:
                _show_choices(choices, stderr)
            for number, step in enumerate(plan.steps, start=1):
                line(f"  {number}. ", (step.name, "bold"), f": {step.why}", stderr=stderr)
            if estimate := _estimate(plan.estimate):
                line("  ", ("Estimate", "bold"), f": {estimate}", stderr=stderr)
        show_problems(outcome.problems, stderr=stderr)
    _show_waves(outcomes, stderr)
    line("", stderr=stderr)


def _estimate(estimate: Estimate) -> str:
    sizes = {"to download": estimate.download_mb, "of disk": estimate.disk_mb}
    parts = [f"{size(megabytes)} {label}" for label, megabytes in sizes.items() if megabytes]
    if estimate.compile_minutes:
        wait = f"{estimate.usable_minutes} min" if estimate.usable_minutes else "none"
        parts.append(f"{estimate.compile_minutes} min of compiling, {wait} of it before the host can be used")
    return ", ".join(parts)


def size(megabytes: int) -> str:
    return f"{megabytes / 1024:.1f} GB" if megabytes >= 1024 else f"{megabytes} MB"


def _show_waves(outcomes: Mapping[str, Outcome], stderr: bool) -> None:
    waves: dict[int, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for host, outcome in outcomes.items():
        if outcome.wave:
            waves[outcome.wave][not outcome.canary].append(host)
    if len(waves) > 1:
        line("\n", ("Rollout", "bold"), ": a wave starts when the one before has passed", stderr=stderr)
        for number, (canaries, others) in sorted(waves.items()):
            show_wave(number, canaries, others, stderr=stderr)


def show_wave(number: int, canaries: Sequence[str], others: Sequence[str], *, stderr: bool = True) -> None:
    hosts = host_list([*(f"{host} (canary)" for host in canaries), *others])
    line("  ", (f"wave {number}", "bold"), f": {hosts}", stderr=stderr)


def _show_choices(choices: _Rows, stderr: bool) -> None:
    rows: list[Sequence[str | Text]] = list(choices)
    if _console(stderr).width < _MIN_WIDTH_FOR_REASONS:
        rows = [(name, _text("  ".join(filter(None, cells)), "\n", (why, "dim"))) for name, *cells, why in choices]
    table(rows, stderr=stderr)


def _plan_rows(plan: HostPlan) -> Iterable[Sequence[str]]:
    for gpu in plan.gpus:
        why = "; ".join(filter(None, [f"{gpu.name} at {gpu.address}", gpu.unused_because]))
        yield "GPU", "use" if gpu.used else "skip", gpu.arch or gpu.pci, "", why
    if (driver := plan.driver).action != "none":
        yield "driver", driver.action, " ".join(filter(None, [driver.version, driver.modules])), "", driver.why
    for environment, environment_plan in plan.environments.items():
        for name, entry in environment_plan.components.items():
            yield qualified(environment, name), entry["how"], version_of(entry), entry.get("evidence", ""), entry["why"]


def version_of(entry: Mapping[str, Any]) -> str:
    return " ".join(filter(None, map(entry.get, ("version", "variant"))))
