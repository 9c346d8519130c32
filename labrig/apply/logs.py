"""Finds and reads a host's logs: the job logs on the host, and the command logs on the controller."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from labrig.apply.fleet import Fleet
from labrig.credentials import redact
from labrig.errors import HostError
from labrig.output.records import controller_logs, log_name_of
from labrig.systems import system_of
from labrig.transport import channel

LAST = "last"
_FOLDER = "logs/"


@dataclass(frozen=True)
class Log:
    """A log file. `name` starts with its time in UTC, and `where` is `host` or `controller`."""

    name: str
    where: str
    path: str


def logs_of(fleet: Fleet, host: str) -> list[Log]:
    """Return the host's logs, oldest first."""
    logs = []
    if machine := fleet.machines.get(host):
        for root, installation in machine.installations.items():
            for name in (path.removeprefix(_FOLDER) for path in installation.files if path.startswith(_FOLDER)):
                logs.append(Log(name, "host", system_of(machine, fleet.site.catalogue).path(root, "logs", name)))
    for path in controller_logs(fleet.site.root):
        if path.stem.split("-", 2)[2] == log_name_of(host):
            logs.append(Log(path.name, "controller", str(path)))
    return sorted(logs, key=lambda log: log.name)


def choose(logs: Sequence[Log], wanted: str) -> Log | None:
    """Return the newest log with `wanted` in its name, or with the path `wanted`, as a failure prints it."""
    return next((log for log in reversed(logs) if wanted in (LAST, log.path) or wanted in log.name), None)


def read(fleet: Fleet, host: str, log: Log) -> str:
    """Return a log without its secrets. Some tools print the URLs that they were given."""
    if log.where == "host":
        return redact(channel.read(fleet.connections[host], log.path))
    try:
        return redact(Path(log.path).read_text(encoding="utf-8", errors="replace").strip())
    except OSError as error:
        raise HostError(f"{log.path} could not be read: {error.strerror}") from error
