"""What the probe reports about labrig-env: whether it is intact, and which users have leases on generations."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

from labrig.machine.sections import Sections
from labrig.shared.records import RECORD_FORMAT, LeaseRecord
from labrig.terminal_codes import masked


@dataclass(frozen=True)
class Lease:
    """A personal environment's lease on a generation."""

    generation: str
    user: str  # the owner of the lease's file
    folder: str | None  # whatever that user wrote in the file, or None if it cannot be read


@dataclass(frozen=True)
class LabrigEnv:
    """The state of labrig-env. `link` is the target of Linux's link on PATH, or `file` if that is not a link."""

    intact: bool = False
    link: str = ""
    leases: tuple[Lease, ...] = ()


def parse_labrig_env(sections: Sections) -> LabrigEnv:
    files = sections.one("labrig-env").lines
    leases = [_lease(*line.split("|", 2)) for line in sections.one("holds").lines if line.count("|") >= 2]
    return LabrigEnv(
        bool(files) and all(line.endswith(": OK") for line in files),
        sections.one("labrig-env-link").text,
        tuple(sorted(leases, key=lambda lease: (lease.generation, lease.user, lease.folder or ""))),
    )


def _lease(name: str, user: str, text: str) -> Lease:
    folder = None
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        record: LeaseRecord = json.loads(text)
        if record["format"] == RECORD_FORMAT:
            folder = masked(re.sub(r"[/\\][^/\\]*\Z", "", record["marker"]))
    return Lease(name.rpartition("+")[0].replace("+", "/"), masked(user) or "unknown", folder)
