"""The doctor's findings, as text and as JSON."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from labrig.doctor.diagnosis import Diagnosis
from labrig.doctor.findings import Findings
from labrig.output import console, documents


def document(hosts: Mapping[str, Findings]) -> dict[str, Any]:
    return documents.frame({name: _host(findings) for name, findings in hosts.items()})


def _host(findings: Findings) -> dict[str, Any]:
    """Return a host's findings as JSON. A diagnosis's `cause` is named `message`, as in the other documents."""
    diagnoses = map(asdict, [*findings.failures, *findings.causes])
    problems = [{"message" if key == "cause" else key: value for key, value in fields.items()} for fields in diagnoses]
    return {"status": findings.status, "problems": problems}


def show(hosts: Mapping[str, Findings]) -> None:
    for name, findings in hosts.items():
        plan = findings.outcome.plan if findings.outcome else None
        console.show_heading(name, findings.status, plan.summary if plan else "", stderr=False)
        for failure in findings.failures:
            _show_diagnosis(failure.cause, failure)
        for cause in findings.causes:
            _show_diagnosis(cause.headline, cause)
        if findings.unexplained:
            _show_line("Nothing in the log matches a failure that labrig knows.")
        elif findings.status == "ok":
            _show_line("Nothing matches a failure that labrig knows. `labrig verify` runs the proofs.")
        if not findings.outcome and any(cause.depends_on for cause in findings.causes):
            _show_line("A host's facts can decide: add --limit HOST, or --machine FILE.")


def _show_diagnosis(headline: str, diagnosis: Diagnosis) -> None:
    console.line("  ", (headline.replace("\n", "\n    "), "yellow"), stderr=False)
    for evidence in diagnosis.evidence:
        _show_line(f"  | {evidence}")
    _show_line(f"  what to do: {diagnosis.remedy}")


def _show_line(text: str) -> None:
    console.line(f"  {text}", stderr=False)
