"""Concurrent compiles share the host's memory limit: they stay within it, and leave no memory unused."""

import sys
import threading
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from labrig.shared.requests import CompileRequest
from tests.jobs import new_job
from tests.properties import seeded
from worker import system
from worker.build.compiling import compile_within
from worker.build.memory_shares import Claim, jobs_for, megabytes_for, sharing

CLAIMS = st.builds(Claim, st.integers(1, 8000), st.just(1), st.integers(1, 64))


@seeded(300)
@given(st.integers(100, 200_000), st.lists(CLAIMS, min_size=1, max_size=5))
def test_the_shares_never_exceed_the_limit_and_the_first_compile_always_starts(limit, claims):
    for index, claim in enumerate(claims):
        fitted = claim.fitted_to(limit)
        claims[index] = replace(fitted, jobs=jobs_for(fitted, claims[:index] + claims[index + 1 :]))

    running = [claim for claim in claims if claim.jobs]
    caps = [megabytes_for(claim, running[:index] + running[index + 1 :]) for index, claim in enumerate(running)]
    assert claims[0].jobs
    assert limit - len(running) < sum(caps) <= limit
    assert all(cap >= claim.megabytes and claim.jobs <= claim.most for cap, claim in zip(caps, running, strict=True))


def test_a_compile_leaves_memory_for_a_build_that_is_still_fetching_its_source():
    llama, sage = Claim(3000, 1, 16, limit=27_000), Claim(5000, 1, 10)

    assert (jobs_for(llama, []), jobs_for(llama, [sage])) == (9, 4)


def job(root, name, **request):
    (folder := root / "jobs" / name).mkdir(parents=True)
    request = {"jobs": 4, "jobs_are_fixed": False, "megabytes_per_job": 100, "memory_megabytes": 400} | request
    return new_job(
        folder, root, CompileRequest(artefact=name, sources=(), job_seconds=1000, least_seconds=10, **request)
    )


def test_a_compile_takes_more_jobs_when_a_concurrent_compile_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(system, "unprivileged", dict)
    monkeypatch.setattr(system.linux, "unprivileged", dict)
    monkeypatch.setattr(system.linux_memory, "_enter", lambda *_: None)
    long, short, given_jobs = job(tmp_path, "long"), job(tmp_path, "short"), []
    has_claimed, has_started = threading.Event(), threading.Event()

    def run_short_compile():
        with sharing(short):
            has_claimed.set()
            has_started.wait(60)

    def run(jobs):
        given_jobs.append(jobs)
        has_started.set()
        long.run([sys.executable, "-c", f"import time; time.sleep({60 * (jobs < 4)})"], "it failed", tmp_path)

    threading.Thread(target=run_short_compile).start()
    has_claimed.wait(60)
    with sharing(long) as share:
        compile_within(long, share, run)

    assert given_jobs == [2, 4]
