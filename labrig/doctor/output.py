"""Findings, for people and as JSON."""

from collections.abc import Mapping
from typing import Any

from labrig.doctor.diagnosis import Diagnosis
from labrig.doctor.findings import Findings
from labrig.output import console, documents


def document(hosts: Mapping[str, Findings]) -> dict[str, Any]:
    return documents.frame(
        {
            name: {"status": own.status, "problems": [_problem(it) for it in (*own.failures, *own.causes)]}
            for name, own in hosts.items()
        }
    )


def _problem(found: Diagnosis) -> dict[str, Any]:
    return {
        "code": found.code,
        "message": found.cause,
        "remedy": found.remedy,
        "evidence": found.evidence,
        "certainty": found.certainty,
        "depends_on": found.depends_on,
        "source": found.source,
    }


def show(hosts: Mapping[str, Findings]) -> None:
    for name, own in hosts.items():
        console.show_heading(
            name, own.status, own.outcome.plan.summary if own.outcome and own.outcome.plan else "", stderr=False
        )
        for failure in own.failures:
            _show(failure.cause, failure)
        for cause in own.causes:
            _show(cause.headline, cause)
        if own.unexplained:
            _say("Nothing in the log matches a failure that labrig knows.")
        elif own.status == "ok":
            _say("Nothing matches a failure that labrig knows. `labrig verify` runs the proofs.")
        if not own.outcome and any(cause.depends_on for cause in own.causes):
            _say("A host's facts can decide: add --limit HOST, or --machine FILE.")


def _show(headline: str, found: Diagnosis) -> None:
    console.line("  ", (headline.replace("\n", "\n    "), "yellow"), stderr=False)
    for evidence in found.evidence:
        _say(f"  | {evidence}")
    _say(f"  what to do: {found.remedy}")


def _say(text: str) -> None:
    console.line(f"  {text}", stderr=False)
