"""The doctor's findings, as text and as JSON."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from labrig.doctor.findings import Findings
from labrig.output import console, documents


def document(hosts: Mapping[str, Findings]) -> dict[str, Any]:
    return documents.frame({name: _host(findings) for name, findings in hosts.items()})


def _host(findings: Findings) -> dict[str, Any]:
    """Return a host's findings as JSON. A diagnosis's `cause` is named `message`, as in the other documents."""
    diagnoses = map(asdict, findings.problems)
    problems = [{"message" if key == "cause" else key: value for key, value in fields.items()} for fields in diagnoses]
    return {"status": findings.status, "problems": problems}


def show(hosts: Mapping[str, Findings]) -> None:
    for name, findings in hosts.items():
        plan = findings.outcome.plan if findings.outcome else None
        console.show_heading(name, findings.status, plan.summary if plan else "", stderr=False)
        shown: set[str] = set()
        for problem in findings.problems:
            is_cause = problem in findings.in_log or problem in findings.causes
            console.line("  ", (_indented(problem.headline if is_cause else problem.cause), "yellow"), stderr=False)
            # The causes of one message share their evidence, which is shown once.
            for evidence in (line for line in problem.evidence if line not in shown):
                _show_line(f"  | {evidence}")
            shown = set(problem.evidence) if is_cause else set()
            _show_line(f"  what to do: {problem.remedy}")
        if findings.has_unexplained_job:
            _show_line("Nothing in the log matches a failure that labrig knows.")
        elif findings.status == "ok" and findings.has_log:
            _show_line("The log has no error that labrig can see.")
        elif findings.status == "ok":
            _show_line("Nothing matches a failure that labrig knows. Run `labrig verify` to test the stack.")
        if name == "log" and not findings.outcome and any(cause.depends_on for cause in findings.in_log):
            _show_line("To narrow down the causes, say where the log came from with --limit HOST or --machine FILE.")


def _indented(text: str) -> str:
    return text.replace("\n", "\n    ")


def _show_line(text: str) -> None:
    console.line(f"  {text}", stderr=False)
