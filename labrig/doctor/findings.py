"""Collects the findings of `labrig doctor` for one host, or for a log alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from labrig.catalogue import Catalogue
from labrig.doctor.causes import Diagnosis, deduplicate
from labrig.doctor.diagnosis import diagnose, examine, explain_log
from labrig.doctor.facts import Facts
from labrig.doctor.scanning import LogScan
from labrig.errors import ExitCode, Problem
from labrig.machine.model import Machine
from labrig.schedule.outcome import OFF, Outcome

_NOT_RECOGNISED = "labrig does not recognise the log's first error"
_LOOK_IT_UP = (
    "search the program's issue tracker for that line; "
    "you can add the answer to the `failures` table of your site's catalogue"
)


@dataclass(frozen=True)
class FailedJob:
    """A job that failed on a host. `log` is its log's path there, and `output` the part that ends in the failure."""

    message: str
    evidence: tuple[str, ...]
    log: str
    output: str = ""


@dataclass
class Findings:
    """What was found for one host.

    in_log: the causes that the given log shows, from the likeliest on
    unrecognised: that log's first error, if nothing explains it
    failures: the host's failed jobs, its drift and the problems of its plan
    causes: the causes of those failures, and whatever else the host's facts show
    has_unexplained_job: a failed job's log matched no rule
    has_bad_input: the machine's description could not be used in full
    """

    outcome: Outcome | None = None
    has_log: bool = False
    in_log: list[Diagnosis] = field(default_factory=list)
    unrecognised: list[Diagnosis] = field(default_factory=list)
    failures: list[Diagnosis] = field(default_factory=list)
    causes: list[Diagnosis] = field(default_factory=list)
    has_unexplained_job: bool = False
    has_bad_input: bool = False

    @property
    def problems(self) -> list[Diagnosis]:
        return [*self.unrecognised, *self.in_log, *self.failures, *self.causes]

    @property
    def status(self) -> str:
        if self.outcome and (self.outcome.status == OFF or self.outcome.exit_code(applying=False) == ExitCode.FAILED):
            return self.outcome.status
        if self.unrecognised or self.has_unexplained_job:
            return "unrecognised"
        return "diagnosed" if self.problems else "ok"

    @property
    def exit_code(self) -> ExitCode:
        code = ExitCode.BAD_INPUT if self.has_bad_input else ExitCode.WORK_REMAINS if self.problems else ExitCode.OK
        return ExitCode.worst([code, self.outcome.exit_code(applying=False)]) if self.outcome else code

    def add_bad_description(self, message: str) -> None:
        remedy = "correct the description, or leave out --machine"
        self.failures.append(Diagnosis("bad-description", f"the machine could not be planned: {message}", remedy))
        self.has_bad_input = True


def findings_of(
    catalogue: Catalogue,
    log: LogScan | None,
    machine: Machine | None = None,
    outcome: Outcome | None = None,
    jobs: Sequence[FailedJob] = (),
    drift: Sequence[Problem] = (),
) -> Findings:
    findings, facts = Findings(outcome, bool(log)), Facts(catalogue, machine, outcome.plan if outcome else None)
    if findings.status == OFF:
        return findings
    if log:
        explanation = explain_log(log, facts)
        findings.in_log = explanation.causes
        if error := explanation.unrecognised:
            findings.unrecognised = [Diagnosis("unrecognised", _NOT_RECOGNISED, _LOOK_IT_UP, (error,))]
    problems = []
    if outcome:
        problems += [problem for problem in outcome.problems if problem.needs_action and problem not in outcome.causes]
    # Nothing is wrong with a host that only waits for a deploy.
    problems += [problem for problem in drift if problem.code != "behind" and problem not in problems]
    findings.failures += [Diagnosis(problem.code, problem.message, problem.remedy) for problem in problems]
    own_step = replace(facts, is_own_step=True)
    if outcome and outcome.failure and outcome.status != "unreachable":
        findings.causes += diagnose([str(outcome.failure), *outcome.failure.evidence], own_step)
    for job in jobs:
        remedy = f"fix the cause and deploy again; the whole log is {job.log}"
        findings.failures.append(Diagnosis("failed-job", f"a job failed: {job.message}", remedy, job.evidence))
        causes = diagnose([job.message, *job.evidence, *job.output.splitlines()], own_step)
        findings.has_unexplained_job |= not causes
        findings.causes += causes
    if machine:
        findings.causes += examine(facts)
    given = {cause.code for cause in findings.in_log}
    findings.causes = [cause for cause in deduplicate(findings.causes) if cause.code not in given]
    return findings
