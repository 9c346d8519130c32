"""The commands with which the controller starts a job and polls its status."""

import json
import os
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from labrig.shared.files import read_record, write_json
from labrig.shared.records import JobStatus
from worker import logs, system
from worker.resources import worker_zip

_FOLLOW_SECONDS = 10
_START_SECONDS = 60
_FULL_BYTES = 1 << 20


def start(root: str, name: str) -> JobStatus:
    folder = Path(root, "jobs", name)
    folder.mkdir(parents=True, exist_ok=True)
    system.keep_private(folder.parent)  # a request can contain an index's password
    request = json.load(sys.stdin.buffer)
    with system.waiting_for(folder / "starting", lambda: None):
        start_id = request["settings"]["start_id"]
        is_repeated = read_record(folder / "status.json", JobStatus).get("start_id") == start_id
        rejoined = not is_repeated and system.is_locked(folder / "lock")
        if not is_repeated and not rejoined:
            write_json(folder / "request.json", request)
            write_json(folder / "status.json", {"state": "running", "phases": [], "start_id": start_id})
            system.detach([sys.executable, "-ISB", str(worker_zip()), "work", root, name])
            # The job deletes the request once it has the lock.
            deadline = time.monotonic() + _START_SECONDS
            while (folder / "request.json").exists() and time.monotonic() < deadline:
                time.sleep(0.02)
    return follow(root, name, "0") | {"rejoined": rejoined}


def follow(root: str, name: str, seen: str) -> JobStatus:
    folder = Path(root, "jobs", name)
    deadline = time.monotonic() + _FOLLOW_SECONDS
    with suppress(OSError):
        os.utime(folder / "starting")  # a job that waits for the controller sees by this date that one is there
    while True:
        alive = system.is_locked(folder / "lock")
        status = JobStatus(phases=[]) | read_record(folder / "status.json", JobStatus)
        if not alive:
            died: JobStatus = {"state": "failed", "message": "the job was killed, or the host rebooted"}
            if shutil.disk_usage(root).free < _FULL_BYTES:  # the job could not write why it ended
                died |= {"message": "the disk is full", "evidence": [f"{root}: No space left on device"]}
            return status | died if status.get("state", "running") == "running" else status
        if len(status["phases"]) > int(seen):
            return status | {"state": "running"}
        if time.monotonic() > deadline:
            output = Path(status["log"]).read_bytes()[status["offset"] :] if "log" in status else b""
            seconds = time.time() - status.get("since", 0)
            progress = logs.progress(logs.lines_of(output), seconds, status.get("jobs", 1))
            return status | {"state": "running", "progress": progress}
        time.sleep(0.1)
