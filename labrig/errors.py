"""What can go wrong, and the exit codes that say so."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from labrig.credentials import redact

NO_HOST = "the inventory has no host to work on"


class ExitCode(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    WORK_REMAINS = 3
    INTERRUPTED = 130

    @classmethod
    def worst(cls, codes: Iterable[ExitCode]) -> ExitCode:
        rank = [cls.OK, cls.WORK_REMAINS, cls.FAILED, cls.BAD_INPUT, cls.INTERRUPTED]
        return max(codes, key=rank.index, default=cls.OK)


@dataclass(frozen=True)
class Origin:
    """Where the user wrote something: a line of a file, or an option."""

    source: str
    line: int | None = None
    is_encrypted: bool = False
    """Whether the text came out of a vault, so that no message may quote it."""

    def __str__(self) -> str:
        return f"{self.source}:{self.line}" if self.line else self.source


class InputError(Exception):
    """Bad input. Holds one message for each mistake."""

    def __init__(self, *messages: str) -> None:
        self.messages = tuple(dict.fromkeys(map(redact, messages)))
        super().__init__("\n".join(self.messages))


@dataclass(frozen=True)
class Problem:
    """Something about one host that a person should know, and what to do about it."""

    code: str
    message: str
    remedy: str
    needs_action: bool = True
    """Off for mere advice, which does not count as work that remains."""
    postpones: bool = False
    """Whether a task has put work off, which makes the host `deferred`."""


class Refusal(Exception):
    """What was asked cannot work on this machine."""

    def __init__(self, code: str, message: str, remedy: str) -> None:
        super().__init__(message)
        self.problem = Problem(code, redact(message), redact(remedy))


class Unsuitable(Refusal):
    """A component does not suit this machine, whatever the settings say. `stack: auto` skips it."""


class HostError(Exception):
    """Work on one host went wrong. `evidence` holds the decisive lines of the log at `log`."""

    blames_source = False
    """Whether it looks like the fault of what was being built, which another host would meet too."""

    def __init__(self, message: str, evidence: Iterable[str] = (), log: str | None = None) -> None:
        super().__init__(redact(message))
        self.evidence = tuple(map(redact, evidence))
        self.log = log


class Deferred(HostError):
    """The work can be done later, when the host is less busy."""


class PlanAgain(HostError):
    """A step found things other than its plan took them to be. A new plan can work."""


class Rejected(PlanAgain):
    """A prebuilt file is missing or does not work on this host. A new plan takes another, or a compile."""

    def __init__(self, artefact: str, message: str, evidence: Iterable[str] = (), log: str | None = None) -> None:
        super().__init__(message, evidence, log)
        self.artefact = artefact
