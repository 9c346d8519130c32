"""labrig's exceptions and exit codes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from labrig.credentials import redact

NO_HOST = "the inventory has no host to work on; add a host to the inventory, or name another inventory with -i"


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
    """Whether the text came from Ansible Vault, in which case no message may quote it."""

    def __str__(self) -> str:
        return f"{self.source}:{self.line}" if self.line else self.source


class InputError(Exception):
    """Bad input, with one message for each error."""

    def __init__(self, *messages: str) -> None:
        self.messages = tuple(dict.fromkeys(map(redact, messages)))
        super().__init__("\n".join(self.messages))


class NewerFormat(InputError):
    def __init__(self, file: str, found: object, supported: int) -> None:
        super().__init__(f"{file}: has format {found}, and this labrig reads up to format {supported}; upgrade labrig")


@dataclass(frozen=True)
class Problem:
    """A finding about one host that the user should know, with its remedy."""

    code: str
    message: str
    remedy: str
    needs_action: bool = True
    """False for mere advice, which does not count as remaining work."""
    postpones: bool = False
    """Whether a task has postponed work, which makes the host `deferred`."""


class Refusal(Exception):
    """The request cannot work on this machine."""

    def __init__(self, code: str, message: str, remedy: str) -> None:
        super().__init__(message)
        self.problem = Problem(code, redact(message), redact(remedy))


class Unsuitable(Refusal):
    """A component does not suit this machine, whatever the settings say. `stack: auto` skips it."""


class HostError(Exception):
    """Work on one host failed. `evidence` has the decisive lines of the log at `log`."""

    blames_source = False
    """Whether the source being built seems to be at fault, so that other hosts would fail too."""

    def __init__(self, message: str, evidence: Iterable[str] = (), log: str | None = None) -> None:
        super().__init__(redact(message))
        self.evidence = tuple(map(redact, evidence))
        self.log = log


class Deferred(HostError):
    """The work can be done later, when the host is less busy."""


class PlanAgain(HostError):
    """A step found that the host is not as the plan assumed. A new plan can work."""


class Rejected(PlanAgain):
    """A prebuilt file is missing or does not work on this host. A new plan picks another file, or compiles."""

    def __init__(self, artefact: str, message: str, evidence: Iterable[str] = (), log: str | None = None) -> None:
        super().__init__(message, evidence, log)
        self.artefact = artefact
