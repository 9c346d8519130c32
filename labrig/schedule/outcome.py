"""The outcome of a run for one host."""

from dataclasses import dataclass, field
from datetime import datetime

from labrig.errors import Deferred, ExitCode, HostError, Problem
from labrig.plan.model import HELD, HostPlan
from labrig.work.steps import Step

NOT_STARTED = "not-started"
OFF = "off"
"""The status of a host that does not answer, and has `may_be_off`."""

_EXIT_CODES = dict.fromkeys(("deferred", NOT_STARTED), ExitCode.WORK_REMAINS)
_EXIT_CODES |= dict.fromkeys(("refused", "unreachable", "failed"), ExitCode.FAILED) | {OFF: ExitCode.OK}
_REMEDIES = {
    "unreachable": "check that the host is on, and that `ssh` can log in with the inventory's user, port and key",
    OFF: "nothing; the first deploy that finds the host on brings it up to date",
    "deferred": "wait until the problem above has cleared, then deploy again",
    NOT_STARTED: "fix the failure and deploy again; or raise rollout_max_failures, or --exclude the failed hosts",
}


class Locked(Deferred):
    """Raised when another run is working on the host."""


@dataclass(frozen=True)
class Timing:
    step: str
    seconds: float
    succeeded: bool


@dataclass
class Outcome:
    """The progress and result of a run on one host.

    plan: the latest plan
    step: the step that is running, or at which the host stopped
    abandoned: the artefacts that the fleet's cache failed to supply
    passed: the keys of the checks that have passed
    rejected: the prebuilt files that have failed on the host, by artefact
    postponed: the measurements that could not be made, by key, each with the reason
    environment_failures: the steps that have stopped their own environments, while the others went on
    wave: the wave that the host is expected in, or has started in
    disturbed_at: when the run began to change the host's driver or to reboot it
    """

    plan: HostPlan | None = None
    done: list[str] = field(default_factory=list)
    step: str | None = None
    stopped: str | None = None
    failure: HostError | None = None
    left_out: dict[str, HostError] = field(default_factory=dict)
    abandoned: set[str] = field(default_factory=set)
    passed: set[str] = field(default_factory=set)
    rejected: dict[str, HostError] = field(default_factory=dict)
    postponed: dict[str, str] = field(default_factory=dict)
    environment_failures: list[tuple[Step, HostError]] = field(default_factory=list)
    causes: list[Problem] = field(default_factory=list)
    seconds: float = 0
    timings: list[Timing] = field(default_factory=list)
    wave: int | None = None
    canary: bool = False
    disturbed_at: datetime | None = None

    def stop(self, status: str, failure: HostError) -> None:
        self.stopped, self.failure = status, failure

    def steps_to_try(self) -> list[Step]:
        """Return the plan's steps, except checks that have passed and steps that serve only left-out components."""
        steps = [step for step in self.plan.steps if step.key not in self.passed] if self.plan else []
        if stopped := {name for step, _ in self.environment_failures for name in step.environments}:
            steps = [step for step in steps if not step.removes]
            steps = [step for step in steps if not step.environments or not stopped >= set(step.environments)]
        return [step for step in steps if not step.optional or not self.left_out.keys() >= set(step.optional)]

    @property
    def status(self) -> str:
        return self.stopped or (self.plan.status if self.plan else "unreachable")

    def result(self, *, interrupted: bool) -> str:
        """Return the status at the end of a deploy, which says why changes remain."""
        if interrupted and not self.failure and (self.status == "changes" or not self.plan):
            return "interrupted"
        return "incomplete" if self.left_out and self.status == "changes" else self.status

    @property
    def is_stopped(self) -> bool:
        """Return whether the host has stopped. A host that has only postponed work, or is held, still works."""
        return bool(self.stopped or not self.plan or self.plan.stopped not in (None, HELD))

    @property
    def headline(self) -> str:
        """Return the failure's message, after the name of the step in which it happened."""
        return f"{self.step}: {self.failure}" if self.step else str(self.failure)

    @property
    def other_failures(self) -> list[tuple[str, HostError]]:
        """Return the failures of other environments besides `failure`, each with the name of its step."""
        return [(step.name, error) for step, error in self.environment_failures if error is not self.failure]

    @property
    def problems(self) -> list[Problem]:
        planned = self.causes + (self.plan.problems if self.plan else [])
        if not self.failure:
            return planned
        message = "\n".join([self.headline, *self.failure.evidence])
        remedy = "run again when that run has ended" if isinstance(self.failure, Locked) else _REMEDIES.get(self.status)
        messages = [message, *("\n".join([f"{step}: {error}", *error.evidence]) for step, error in self.other_failures)]
        remedy, needs_action = remedy or "fix the cause, and run the command again", self.status != OFF
        return [*(Problem(self.status, text, remedy, needs_action) for text in messages), *planned]

    def exit_code(self, *, applying: bool) -> ExitCode:
        """Return the host's exit code. Pending changes count as remaining work only if the run was `applying` them."""
        if self.is_stopped and self.status in _EXIT_CODES:
            return _EXIT_CODES[self.status]
        remains = self.status != "ok" or any(problem.needs_action for problem in self.problems)
        return ExitCode.WORK_REMAINS if (applying and remains) or self.status == HELD else ExitCode.OK
