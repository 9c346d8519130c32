"""What the probe says of labrig-env: whether it is whole, and who holds which generation with it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

from labrig.machine.sections import Sections
from labrig.shared.records import RECORD_FORMAT, LeaseRecord
from labrig.terminal_codes import masked


@dataclass(frozen=True)
class Lease:
    """`user` owns the hold's file. `folder` is that user's own word, and None if it cannot be read."""

    generation: str
    user: str
    folder: str | None


@dataclass(frozen=True)
class LabrigEnv:
    """`link` is where Linux's link on PATH leads, or `file` if something else has its name."""

    intact: bool = False
    link: str = ""
    holds: tuple[Lease, ...] = ()


def parse_labrig_env(sections: Sections) -> LabrigEnv:
    files = sections.one("labrig-env").lines
    holds = [_hold(*line.split("|", 2)) for line in sections.one("holds").lines if line.count("|") >= 2]
    return LabrigEnv(
        bool(files) and all(line.endswith(": OK") for line in files),
        sections.one("labrig-env-link").text,
        tuple(sorted(holds, key=lambda hold: (hold.generation, hold.user, hold.folder or ""))),
    )


def _hold(name: str, user: str, text: str) -> Lease:
    folder = None
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        written: LeaseRecord = json.loads(text)
        if written["format"] == RECORD_FORMAT:
            folder = masked(re.sub(r"[/\\][^/\\]*\Z", "", written["marker"]))
    return Lease(name.rpartition("+")[0].replace("+", "/"), masked(user) or "unknown", folder)
