"""Finds the jobs of a host's plan that an earlier run tried, and that failed."""

import json
from collections.abc import Iterator
from contextlib import suppress

from labrig.apply.remote import Remote
from labrig.doctor.findings import FailedJob
from labrig.errors import HostError
from labrig.shared.records import JobStatus
from labrig.transport import channel

_TIMEOUT_SECONDS = 60


class JobHistory(Remote):
    """A read-only view of a host's jobs. A job's name covers its inputs, so other settings' jobs are not found."""

    def failed(self) -> list[FailedJob]:
        """Return the failed jobs, latest first."""
        statuses = sorted(self._statuses(), key=lambda status: status["log"], reverse=True)
        failed = [self._with_log(status) for status in statuses if status["state"] == "failed"]
        # A failed compile says more than the install that then went without its wheel.
        return failed or [
            FailedJob(failure["message"], tuple(failure["evidence"]), status["log"])
            for status in statuses
            for failure in status.get("left_out", {}).values()
        ]

    def _statuses(self) -> Iterator[JobStatus]:
        """Yield each job's status. Only the worker can tell a running job from a job that was killed."""
        plan, system = self._plan, self._system
        files = system.machine.installations[plan.root].files if plan.root in system.machine.installations else ()
        worker_zips = sorted(name for name in files if name.startswith("lib/kit-") and name.endswith(".zip"))
        if not (worker_zips and plan.worker_python and "jobs" in files) or system.machine.account.is_read_only:
            return
        worker = plan.worker_python, "-ISB", system.path(plan.root, *worker_zips[0].split("/"))
        for step in plan.steps:
            command = system.command(*worker, "follow", plan.root, step.makes or step.key, "0")
            was_started, stdout, _ = self._run(command, _timeout=_TIMEOUT_SECONDS)
            if was_started and "log" in (status := json.loads(stdout.splitlines()[-1])):
                yield status

    def _with_log(self, status: JobStatus) -> FailedJob:
        """Return the failure with its log's last phase only, since the job got past any earlier errors."""
        text = ""
        with suppress(HostError):  # old logs are deleted
            text = channel.read(self._host, status["log"])
        last_phase = text.rpartition(f"== {status['phases'][-1]}")[2] if status["phases"] else text
        return FailedJob(status["message"], tuple(status.get("evidence", ())), status["log"], last_phase)
