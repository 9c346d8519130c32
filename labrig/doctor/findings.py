"""Collects the findings of `labrig doctor` for one host, or for a log alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from labrig.catalogue import Catalogue
from labrig.doctor.diagnosis import Diagnosis, deduplicate, diagnose, examine, explain
from labrig.doctor.facts import Facts
from labrig.doctor.patterns import LogScan
from labrig.errors import ExitCode, Problem
from labrig.machine.model import Machine
from labrig.schedule.outcome import Outcome


@dataclass(frozen=True)
class FailedJob:
    """A job that failed on a host. `log` is its log's path there, and `output` the part that ends in the failure."""

    message: str
    evidence: tuple[str, ...]
    log: str
    output: str = ""


@dataclass
class Findings:
    """One host's `failures` and their `causes`. `unexplained` is set if a log matched no rule."""

    outcome: Outcome | None = None
    failures: list[Diagnosis] = field(default_factory=list)
    causes: list[Diagnosis] = field(default_factory=list)
    unexplained: bool = False

    @property
    def status(self) -> str:
        if self.outcome and self.outcome.exit_code(applying=False) == ExitCode.FAILED:
            return self.outcome.status
        return "unrecognised" if self.unexplained else "diagnosed" if self.failures or self.causes else "ok"

    @property
    def exit_code(self) -> ExitCode:
        code = ExitCode.WORK_REMAINS if self.failures or self.causes else ExitCode.OK
        return ExitCode.worst([code, self.outcome.exit_code(applying=False)]) if self.outcome else code


def findings_of(
    catalogue: Catalogue,
    log: LogScan | None,
    machine: Machine | None = None,
    outcome: Outcome | None = None,
    jobs: Sequence[FailedJob] = (),
    drift: Sequence[Problem] = (),
) -> Findings:
    findings, plan = Findings(outcome), outcome.plan if outcome else None
    explanations = [explain(log, Facts(catalogue, machine, plan))] if log else []
    problems = []
    if outcome:
        problems += [problem for problem in outcome.problems if problem.needs_action and problem not in outcome.causes]
    # Nothing is wrong with a host that only waits for a deploy.
    problems += [problem for problem in drift if problem.code != "behind" and problem not in problems]
    findings.failures += [Diagnosis(problem.code, problem.message, problem.remedy) for problem in problems]
    if outcome and outcome.failure and outcome.status != "unreachable":
        findings.causes += diagnose([str(outcome.failure), *outcome.failure.evidence], machine, plan, catalogue)
    for job in jobs:
        remedy = f"mend the cause, and deploy again; the whole log is {job.log}"
        findings.failures.append(Diagnosis("failed-job", f"a job failed: {job.message}", remedy, job.evidence))
        explanations.append(diagnose([job.message, *job.evidence, *job.output.splitlines()], machine, plan, catalogue))
    findings.unexplained = not all(explanations)
    findings.causes += [cause for causes in explanations for cause in causes]
    if machine:
        findings.causes += examine(machine, plan, catalogue)
    findings.causes = deduplicate(findings.causes)
    return findings
