"""Divides the host's one memory limit among the compiles that run side by side.

Each compile keeps a claim in its job's folder, which counts for as long as the job holds the lock beside it.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace

from labrig.shared.files import read_json, write_json
from labrig.shared.requests import CompileRequest
from worker import system
from worker.job import Job

_CLAIM, _CLAIM_LOCK = "claim.json", "claim.lock"
_MEGABYTES_LEFT_FREE = 512
_POLL_SECONDS = 1


@dataclass(frozen=True)
class Claim:
    """A compile can start with `fewest` jobs and use `most`. It has `jobs` once it runs, out of `limit` megabytes."""

    megabytes_per_job: int
    fewest: int
    most: int
    jobs: int = 0
    limit: int = 0

    def fitted_to(self, limit: int) -> Claim:
        """A compile that has the host to itself always starts, and finds out whether the memory is enough."""
        return replace(self, megabytes_per_job=max(1, min(self.megabytes_per_job, limit // self.fewest)), limit=limit)

    @property
    def megabytes(self) -> int:
        return self.jobs * self.megabytes_per_job


def jobs_for(own: Claim, others: Sequence[Claim]) -> int:
    """Running compiles keep their jobs. What is free goes to the others in turn, one job at a time."""
    free = own.limit - sum(other.megabytes for other in others)
    claims = [own, *(other.fitted_to(own.limit) for other in others if not other.jobs)]
    granted = [0] * len(claims)
    while True:
        before = sum(granted)
        for index, claim in enumerate(claims):
            more = 1 if granted[index] else claim.fewest
            if granted[index] + more <= claim.most and more * claim.megabytes_per_job <= free:
                granted[index] += more
                free -= more * claim.megabytes_per_job
        if sum(granted) == before:
            return granted[0]


def megabytes_for(own: Claim, others: Sequence[Claim]) -> int:
    """What it has claimed, and an equal part of what nobody has. So the parts never add up to more than the limit."""
    running = [own, *(other for other in others if other.jobs)]
    return own.megabytes + max(0, own.limit - sum(claim.megabytes for claim in running)) // len(running)


class Share:
    """One compile's part of the memory."""

    def __init__(self, job: Job[CompileRequest]) -> None:
        request = job.request
        self._job, self._jobs = job, job.root / "jobs"
        fewest = request.jobs if request.jobs_are_fixed else 1
        self._claim = Claim(request.megabytes_per_job, fewest, request.jobs)
        self._note(self._claim)

    def take(self) -> int:
        """Wait until there is room to start, and return the number of jobs."""
        has_waited = False
        while True:
            with system.waiting_for(self._jobs / "claiming", lambda: None):
                others = self._others()
                own = replace(self._claim, jobs=0).fitted_to(self._claim.limit or self._limit(others))
                jobs = jobs_for(own, others) or (0 if any(other.jobs for other in others) else own.fewest)
                self._note(replace(own, jobs=jobs))
            if jobs:
                return jobs
            if not has_waited:
                self._job.phase("waiting for memory, which another compile on this host is using")
            has_waited = True
            time.sleep(_POLL_SECONDS)

    def megabytes(self) -> int:
        return megabytes_for(self._claim, self._others())

    def jobs_to_be_had(self) -> int:
        return jobs_for(self._claim, self._others())

    def double_each_job(self, megabytes: int) -> bool:
        """After the jobs have needed more than `megabytes` together. False if one job has had all that there is."""
        claim = self._claim
        self._claim = replace(claim, megabytes_per_job=2 * megabytes // claim.jobs, fewest=1)
        return claim.jobs > 1 or megabytes < claim.limit

    def _limit(self, others: Sequence[Claim]) -> int:
        """What running compiles have taken is no longer free, but still counts."""
        if running := [other.limit for other in others if other.jobs]:
            return max(running)
        free = max(system.available_megabytes() - _MEGABYTES_LEFT_FREE, 1)
        return min(self._job.request.memory_megabytes, free)

    def _note(self, claim: Claim) -> None:
        self._claim = claim
        write_json(self._job.folder / _CLAIM, asdict(claim))

    def _others(self) -> list[Claim]:
        folders = [lock.parent for lock in self._jobs.glob(f"*/{_CLAIM_LOCK}") if lock.parent != self._job.folder]
        claims = (read_json(folder / _CLAIM) for folder in folders if system.is_locked(folder / _CLAIM_LOCK))
        return [Claim(**claim) for claim in claims if claim]


@contextmanager
def sharing(job: Job[CompileRequest]) -> Iterator[Share]:
    """From the start of a build, so that one which is quicker to begin compiling leaves room for this one."""
    share = Share(job)
    try:
        with system.waiting_for(job.folder / _CLAIM_LOCK, lambda: None):
            yield share
    finally:
        (job.folder / _CLAIM).unlink(missing_ok=True)
