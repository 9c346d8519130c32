"""Runs the attention benchmark in an environment, as a proof is run, and keeps the result in a state file."""

import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from labrig.shared.attention import ATTENTION, AttentionRecord, KeepAttention, MeasureAttention, Timing, libraries_in
from labrig.shared.errors import JobError
from labrig.shared.records import AdoptionRecord, GenerationRecord, ProofRecord, ProofRun
from worker import state_files
from worker.adoption.adopt import Install
from worker.build import work_dirs
from worker.generations import layout, proving
from worker.install import checkouts
from worker.job import Job
from worker.resources import worker_zip

_SECONDS = 1800
# The timings of an idle GPU vary by a few percent.
_MOST_SPREAD = 0.25

Line = dict[str, Any]


def measure(job: Job[MeasureAttention]) -> None:
    """Measure, and store the result. A failure is stored too, so that deploys do not repeat the attempt."""
    request = job.request
    with _subject(job) as (folder, record, tree):
        libraries, crashes = libraries_in(record), list[Timing]()
        job.phase(f"timing {', '.join(libraries)} against torch's own attention")
        while True:
            lines = _run(job, folder, record, {"libraries": libraries, "tree": tree})
            failure = next((line for line in lines if not line["passed"]), {})
            if failure.get("deferred"):
                raise JobError(failure["message"], state="deferred")
            running = _last(lines, "running").get("library")
            if not failure or running not in libraries:
                break
            job.phase(f"{running} stopped the benchmark, which starts again without that library")
            del libraries[running]
            message = f"it stopped the benchmark: {_headline(failure)}"
            crashes += [Timing(shape=shape["name"], library=running, message=message) for shape in request.shapes]

    timings = [] if failure else [_timing(line) for line in lines if line["name"] == "timing"]
    spreads = [timing["spread"] for timing in timings if "spread" in timing]
    if spreads and (spread := statistics.median(spreads)) > _MOST_SPREAD:
        raise JobError(f"the timings vary by {spread:.0%}, so something else is using the GPU", state="deferred")
    result = AttentionRecord(key=request.key, time=int(time.time()), host=request.host, shapes=list(request.shapes))
    result |= {"gpu": _last(lines, "device").get("message", ""), "baseline": _last(lines, "baseline").get("message")}
    result |= {"timings": [*timings, *crashes], "failure": _headline(failure) if failure else None}
    if failure:
        job.phase(f"the benchmark failed: {result['failure']}")
    state_files.write(job.root, ATTENTION + request.environment, result)


def keep(job: Job[KeepAttention]) -> None:
    state_files.write(job.root, ATTENTION + job.request.environment, job.request.record)


@contextmanager
def _subject(job: Job[MeasureAttention]) -> Iterator[tuple[Path, GenerationRecord, str]]:
    """Yield the environment's folder, its record, and its application's tree. An install is run by its owner."""
    name = job.request.subject
    if job.request.is_adopted:
        record = state_files.read(job.root, name, AdoptionRecord)
        with work_dirs.scratch(job.root, name) as scratch, Install(job, record["places"], scratch).as_owner():
            yield scratch / "venv", record, record["places"]["checkout"]
    else:
        folder = job.root / "generations" / name
        yield folder, layout.record_of(folder), str(folder / checkouts.FOLDER)


def _run(job: Job[MeasureAttention], folder: Path, record: GenerationRecord, options: Line) -> list[Line]:
    """Run the benchmark on the environment's first GPU, which is the one that an application takes."""
    request = job.request
    options = options | {"device": "cuda", "shapes": request.shapes, "function": request.function}
    run = ProofRun(gpu=None, arch=None, env=request.env)
    proof = ProofRecord(script="attention_bench", options=options, seconds=_SECONDS, runs=[run])
    return cast(list[Line], proving.prove(folder, record, proof, job.settings.path, job.note, proofs_zip=worker_zip()))


def _last(lines: list[Line], name: str) -> Line:
    return next((line for line in reversed(lines) if line["name"] == name and line["passed"]), {})


def _timing(line: Line) -> Timing:
    return cast(Timing, {key: line[key] for key in Timing.__annotations__ if key in line})


def _headline(failure: Line) -> str:
    """Return the line that names the crash, or else the last line of a traceback."""
    lines: list[str] = failure["message"].strip().splitlines() or ["it gave no reason"]
    return (lines[0] if lines[0].startswith("the proof ") else lines[-1]).replace("the proof ", "the process ")[:200]
