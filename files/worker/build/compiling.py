"""Runs a compile within its share of memory, with fewer jobs if memory runs out and more if the share grows."""

import re
import time
from collections.abc import Callable

from labrig.shared.errors import JobError, SourceError
from labrig.shared.requests import CompileRequest
from worker import system
from worker.build.memory_shares import Share
from worker.job import Job

_POLL_SECONDS = 2
_ALLOCATION_FAILED = re.compile(
    r"out of (memory|heap space)|bad_alloc|virtual memory exhausted|Killed signal", re.IGNORECASE
)


class _MoreJobsFit(Exception):
    """Stops a compile so that it resumes with more jobs, since a running build tool cannot be given more."""


class _OutOfMemory(Exception):
    pass


def compile_within(job: Job[CompileRequest], share: Share, run: Callable[[int], object]) -> None:
    """Call `run` with a number of jobs, until it succeeds. Each call carries on from the finished objects."""
    job_seconds_left = job.request.job_seconds
    while True:
        jobs, start = share.take(), time.monotonic()
        try:
            return _attempt(job, share, run, jobs, job_seconds_left)
        except _MoreJobsFit:
            job.phase("more memory is free, so the compile restarts with more jobs; the finished objects are kept")
        except _OutOfMemory as error:
            (megabytes,) = error.args
            if not share.double_memory_per_job(megabytes):
                remedy = "free some memory, raise build_memory_gb, or name a larger host in build_hosts"
                message = f"even one job of the compile needs more than {megabytes} MB of memory: {remedy}"
                raise JobError(message) from None
            job.phase("the compile ran out of memory; the finished objects are kept")
        job_seconds_left -= jobs * (time.monotonic() - start)


def _attempt(
    job: Job[CompileRequest], share: Share, run: Callable[[int], object], jobs: int, job_seconds_left: float
) -> None:
    megabytes = share.megabytes()
    start = checked_at = time.monotonic()
    job.phase(f"compiling with {jobs} {'jobs' if jobs > 1 else 'job'}, in {megabytes} MB at most")
    job.update({"jobs": jobs})

    def watch(session: int) -> None:
        nonlocal megabytes, checked_at
        if time.monotonic() - checked_at > _POLL_SECONDS:
            megabytes, checked_at = share.megabytes(), time.monotonic()
            limit.resize(megabytes)
            left = job_seconds_left - jobs * (checked_at - start)
            # A restart loses the objects that are under way, of which the longest takes about `least_seconds`.
            if left / jobs - left / max(share.available_jobs(), jobs) > job.request.least_seconds:
                raise _MoreJobsFit
        limit.enforce(session)

    with system.memory_limit(megabytes) as limit, job.watched_by(watch):
        try:
            run(jobs)
        except JobError as error:
            evidence = "\n".join(error.evidence)
            if re.search("No space left|not enough space", evidence):
                raise
            if limit.was_exceeded or _ALLOCATION_FAILED.search(evidence):
                raise _OutOfMemory(megabytes) from None
            raise SourceError(str(error), error.evidence) from None
