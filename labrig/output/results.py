"""Prints the summary of a deploy: what went wrong, and a line for each host."""

from collections.abc import Mapping, Sequence

from rich.text import Text

from labrig.errors import HostError
from labrig.machine.installation import qualified
from labrig.output.console import duration, host_list, line, show_heading, show_problems, status_text, table
from labrig.schedule.outcome import NOT_STARTED, OFF, Outcome


def show_results(outcomes: Mapping[str, Outcome], *, interrupted: bool) -> None:
    not_started = [host for host, outcome in outcomes.items() if outcome.status == NOT_STARTED]
    for host, outcome in outcomes.items():
        if outcome.status not in (NOT_STARTED, OFF):
            _show_errors(host, outcome)
    if not_started:
        show_heading(host_list(not_started), NOT_STARTED, "nothing was changed")
        show_problems(outcomes[not_started[0]].problems[:1])
    line("")
    rows = [_result_row(host, outcome, interrupted) for host, outcome in outcomes.items()]
    table(rows, ("host", "result", "steps", "time", "live"))
    if interrupted:
        line("\nInterrupted. Any job that has started continues on its host, and the next run rejoins it.")


def _show_errors(host: str, outcome: Outcome) -> None:
    planned = [problem for problem in outcome.plan.problems if problem.needs_action] if outcome.plan else []
    if outcome.failure or outcome.left_out or outcome.rejected or planned:
        show_heading(host, outcome.status)
    if outcome.failure:
        _show_failure(f"{outcome.step}: " if outcome.step else "", outcome.failure)
    for step, failure in outcome.other_failures:
        _show_failure(f"{step}: ", failure)
    for failure in outcome.rejected.values():
        _show_failure("", failure, "yellow")
        line("    labrig then tried the next wheel, or a compile if build_minutes allowed it")
    for name, failure in outcome.left_out.items():
        _show_failure(f"{qualified(*name.split('/', 1))} is left out: ", failure)
    show_problems([*outcome.causes, *planned])


def _show_failure(prefix: str, failure: HostError, style: str = "red") -> None:
    line("  ", (f"{prefix}{failure}", style))
    for evidence in failure.evidence:
        line(f"    | {evidence}")
    if failure.log:
        line(f"    whole log: {failure.log}")


def _result_row(host: str, outcome: Outcome, interrupted: bool) -> Sequence[str | Text]:
    pending = len(outcome.plan.steps) if outcome.plan else 0
    steps = [f"{len(outcome.done)} done"] * bool(outcome.done) + [f"{pending} to do"] * bool(pending)
    return (
        host,
        status_text(outcome.result(interrupted=interrupted)),
        ", ".join(steps) or "none",
        duration(outcome.seconds) if outcome.seconds else "",
        ", ".join(outcome.plan.live if outcome.plan else ()),
    )
