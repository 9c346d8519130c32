"""The ways in which a job on a host can fail."""

from collections.abc import Sequence
from typing import Literal

JobState = Literal["running", "done", "failed", "deferred", "again"]


class JobError(Exception):
    """A job did not finish. `state` is `failed`, `deferred` (try later) or `again` (a new plan can work)."""

    def __init__(self, message: str, evidence: Sequence[str] = (), state: JobState = "failed") -> None:
        super().__init__(message)
        self.evidence, self.state = list(evidence), state


class SourceError(JobError):
    """The fault seems to lie in the source that is being built, and not in this host."""


class PrebuiltError(JobError):
    """A prebuilt file does not work here, and the plan has another way to get the component."""

    def __init__(self, artefact: str, message: str, evidence: Sequence[str]) -> None:
        super().__init__(message, evidence, "again")
        self.artefact = artefact
