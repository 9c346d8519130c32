"""Divides the host's one memory limit among the compiles that run side by side.

Each compile keeps a claim in its job's folder, and the claim counts while the job has the lock beside it.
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
    """A compile's claim on memory, out of a total of `limit` megabytes.

    The compile needs `fewest` jobs to start, and can use `most`. `jobs` is 0 until it runs.
    """

    megabytes_per_job: int
    fewest: int
    most: int
    jobs: int = 0
    limit: int = 0

    def fitted_to(self, limit: int) -> Claim:
        """Return the claim, shrunk to fit `limit`, so that a compile that is alone on the host always gets to try."""
        return replace(self, megabytes_per_job=max(1, min(self.megabytes_per_job, limit // self.fewest)), limit=limit)

    @property
    def megabytes(self) -> int:
        return self.jobs * self.megabytes_per_job


def jobs_for(claim: Claim, others: Sequence[Claim]) -> int:
    """Return the jobs that `claim` gets. Running compiles keep their jobs, and the rest take one job each in turn."""
    free = claim.limit - sum(other.megabytes for other in others)
    claims = [claim, *(other.fitted_to(claim.limit) for other in others if not other.jobs)]
    granted = [0] * len(claims)
    while True:
        before = sum(granted)
        for index, contender in enumerate(claims):
            more = 1 if granted[index] else contender.fewest
            if granted[index] + more <= contender.most and more * contender.megabytes_per_job <= free:
                granted[index] += more
                free -= more * contender.megabytes_per_job
        if sum(granted) == before:
            return granted[0]


def megabytes_for(claim: Claim, others: Sequence[Claim]) -> int:
    """Return the claimed memory plus an equal part of the unclaimed memory. The shares never exceed the limit."""
    running = [claim, *(other for other in others if other.jobs)]
    return claim.megabytes + max(0, claim.limit - sum(share.megabytes for share in running)) // len(running)


class Share:
    """One compile's part of the memory."""

    def __init__(self, job: Job[CompileRequest]) -> None:
        request = job.request
        self._job, self._jobs = job, job.root / "jobs"
        fewest = request.jobs if request.jobs_are_fixed else 1
        self._claim = Claim(request.megabytes_per_job, fewest, request.jobs)
        self._save(self._claim)

    def take(self) -> int:
        """Wait until there is room to start, and return the number of jobs."""
        has_waited = False
        while True:
            with system.waiting_for(self._jobs / "claiming", lambda: None):
                others = self._others()
                claim = replace(self._claim, jobs=0).fitted_to(self._claim.limit or self._limit(others))
                jobs = jobs_for(claim, others) or (0 if any(other.jobs for other in others) else claim.fewest)
                self._save(replace(claim, jobs=jobs))
            if jobs:
                return jobs
            if not has_waited:
                self._job.phase("waiting for memory, which another compile on this host is using")
            has_waited = True
            time.sleep(_POLL_SECONDS)

    def megabytes(self) -> int:
        return megabytes_for(self._claim, self._others())

    def available_jobs(self) -> int:
        return jobs_for(self._claim, self._others())

    def double_memory_per_job(self, megabytes: int) -> bool:
        """Double the memory per job after `megabytes` ran out. Return False if one job had the whole limit."""
        claim = self._claim
        self._claim = replace(claim, megabytes_per_job=2 * megabytes // claim.jobs, fewest=1)
        return claim.jobs > 1 or megabytes < claim.limit

    def _limit(self, others: Sequence[Claim]) -> int:
        """Return the memory for all compiles. Memory that running compiles have taken is not free, but still counts."""
        if running := [other.limit for other in others if other.jobs]:
            return max(running)
        free = max(system.available_megabytes() - _MEGABYTES_LEFT_FREE, 1)
        return min(self._job.request.memory_megabytes, free)

    def _save(self, claim: Claim) -> None:
        self._claim = claim
        write_json(self._job.folder / _CLAIM, asdict(claim))

    def _others(self) -> list[Claim]:
        folders = [lock.parent for lock in self._jobs.glob(f"*/{_CLAIM_LOCK}") if lock.parent != self._job.folder]
        claims = (read_json(folder / _CLAIM) for folder in folders if system.is_locked(folder / _CLAIM_LOCK))
        return [Claim(**claim) for claim in claims if claim]


@contextmanager
def sharing(job: Job[CompileRequest]) -> Iterator[Share]:
    """Claim memory from the start of a build, so that a build that starts compiling sooner leaves room."""
    share = Share(job)
    try:
        with system.waiting_for(job.folder / _CLAIM_LOCK, lambda: None):
            yield share
    finally:
        (job.folder / _CLAIM).unlink(missing_ok=True)
