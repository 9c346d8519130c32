"""The record of each deploy, in the site's `.labrig/runs`."""

import getpass
import json
import os
import re
import socket
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from labrig.errors import ExitCode, HostError, InputError, NewerFormat
from labrig.machine.installation import qualified
from labrig.machine.model import Machine
from labrig.output import attention, bench
from labrig.output.state import state_of
from labrig.plan.model import bench_of
from labrig.schedule.outcome import Outcome

FORMAT = 1
KEPT = 30

Record = dict[str, Any]


def state_folder(site: Path, subfolder: str = "") -> Path:
    """Return the site's `.labrig` folder, or a folder in it. It is created if missing, and git ignores it."""
    folder = site / ".labrig"
    folder.mkdir(exist_ok=True)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n", encoding="utf-8")
    (folder / subfolder).mkdir(exist_ok=True)
    return folder / subfolder


def new_log(site: Path, host: str) -> Path:
    """Return the path of a new log. It is named by the time in UTC, as the logs on hosts are."""
    return state_folder(site, "logs") / f"{datetime.now(timezone.utc):%Y%m%d-%H%M%S}-{log_name_of(host)}.log"


def log_name_of(host: str) -> str:
    return re.sub("[:/]", "_", host)


def of_run(outcomes: Mapping[str, Outcome], machines: Mapping[str, Machine], start: datetime, code: ExitCode) -> Record:
    interrupted = code == ExitCode.INTERRUPTED
    return {
        "format": FORMAT,
        # Names sort by time, and the microseconds keep two runs apart.
        "run": f"{start.astimezone(timezone.utc):%Y%m%d-%H%M%S-%f}",
        "started": start.isoformat(timespec="seconds"),
        "seconds": round((datetime.now(timezone.utc) - start).total_seconds(), 1),
        "by": _user_at_host(),
        "exit_code": int(code),
        "hosts": {host: _of_host(outcome, machines.get(host), interrupted) for host, outcome in outcomes.items()},
    }


def _of_host(outcome: Outcome, machine: Machine | None, interrupted: bool) -> dict[str, Any]:
    plan = outcome.plan
    entries = [
        (qualified(environment, name), entry)
        for environment, environment_plan in (plan.environments.items() if plan else ())
        for name, entry in environment_plan.components.items()
    ]
    return state_of(outcome, machine) | {
        "status": outcome.result(interrupted=interrupted),
        "wave": outcome.wave,
        "canary": outcome.canary,
        "seconds": round(outcome.seconds, 1),
        "steps": [
            {"name": timing.step, "seconds": round(timing.seconds, 1), "passed": timing.succeeded}
            for timing in outcome.timings
        ],
        "pending": [{"name": step.name, "why": step.why} for step in (plan.steps if plan else ())],
        "wanted": {
            name: {"version": entry["version"], "variant": entry.get("variant")}
            for name, entry in entries
            if "version" in entry and entry["how"] != "keep"
        },
        "skipped": {name: entry["why"] for name, entry in entries if entry["how"] == "skip"},
        "left_out": {qualified(*name.split("/", 1)): _failure(error) for name, error in outcome.left_out.items()},
        "failure": outcome.failure and _failure(outcome.failure) | {"step": outcome.step},
        "bench": bench.results(bench_of(plan)),
        "attention": attention.results(plan),
    }


def _failure(error: HostError) -> dict[str, Any]:
    return {"message": str(error), "evidence": list(error.evidence), "log": error.log}


def _user_at_host() -> str:
    with suppress(KeyError, OSError):  # a container's account may have no name
        return f"{getpass.getuser()}@{socket.gethostname()}"
    return socket.gethostname()


def write(site: Path, record: Record) -> None:
    write_atomically(state_folder(site, "runs") / f"{record['run']}.json", record)
    with suppress(OSError):  # another administrator's run may be pruning too
        _prune(site)


def add_bench(site: Path, key: str, results: Mapping[str, object]) -> None:
    """Add each host's results to the last deploy that included the host, since that deploy's stack was measured."""
    remaining = dict(results)
    for path in reversed(_paths(site)):
        if not remaining:
            break
        written, record = path.stat(), read(site, path.stem)
        if hosts := remaining.keys() & record["hosts"].keys():
            for host in hosts:
                record["hosts"][host][key] = remaining.pop(host)
            write_atomically(path, record)
            os.utime(path, (written.st_atime, written.st_mtime))  # the time tells which logs belong to the run


def write_atomically(path: Path, record: Record) -> None:
    draft = path.with_name(f".{os.getpid()}.draft")
    draft.write_text(json.dumps(record), encoding="utf-8")
    draft.replace(path)


def _prune(site: Path) -> None:
    """Delete the oldest records, and the controller's logs that they name."""
    for old in _paths(site)[:-KEPT]:
        ended = old.stat().st_mtime
        old.unlink()
        for log in controller_logs(site):
            if log.stat().st_mtime <= ended:
                log.unlink()


def controller_logs(site: Path) -> list[Path]:
    return sorted((site / ".labrig" / "logs").glob("[0-9]*-[0-9]*-*.log"))


def _paths(site: Path) -> list[Path]:
    return sorted((site / ".labrig" / "runs").glob("[0-9]*.json"))


def names(site: Path) -> list[str]:
    """Return the names of the recorded runs, oldest first."""
    return [path.stem for path in _paths(site)]


def read(site: Path, run: str | None = None) -> Record:
    """Return the record of the last run, or of the last run whose name starts with `run`."""
    if not (paths := _paths(site)):
        raise InputError(f"no deploy has been recorded in {site}; run `labrig deploy` there")
    if not (paths := [path for path in paths if path.stem.startswith(run or "")]):
        raise InputError(f"no run is named {run!r}; run `labrig report --list` to see the runs")
    path = paths[-1]
    try:
        record: Record = json.loads(path.read_text(encoding="utf-8"))
        if record["format"] > FORMAT:
            raise NewerFormat(str(path), record["format"], FORMAT)
        if missing := {"run", "started", "seconds", "by", "exit_code", "hosts"} - record.keys():
            raise KeyError(min(missing))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path}: not a record that labrig wrote; delete it") from None
    return record
