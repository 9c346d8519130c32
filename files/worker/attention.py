"""Runs the attention benchmark in an environment, as a proof is run, and keeps the result in a state file."""

import statistics
import time
from collections import Counter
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
_LARGEST = 1e6

Line = dict[str, Any]


def measure(job: Job[MeasureAttention]) -> None:
    """Measure, and store the result. A failure or a busy GPU is stored too, so that deploys do not keep trying."""
    request, name = job.request, ATTENTION + job.request.environment
    result = AttentionRecord(key=request.key, time=int(time.time()), host=request.host, shapes=list(request.shapes))
    lines, timings, failure = _timings(job)
    result |= {"gpu": _last(lines, "device").get("message", ""), "baseline": _last(lines, "baseline").get("message")}
    busy = failure["message"] if failure.get("deferred") else None
    spreads = [timing["spread"] for timing in timings if "spread" in timing]
    if spreads and (spread := statistics.median(spreads)) > _MOST_SPREAD:
        busy = f"the timings vary by {spread:.0%}, so something else is using the GPU"
    if busy:
        former = state_files.read(job.root, name, AttentionRecord)
        if former.get("key") != request.key or former.get("was_busy"):
            state_files.write(job.root, name, result | {"timings": [], "failure": busy, "was_busy": True})
        raise JobError(busy, state="deferred")
    result |= {"timings": timings, "failure": _headline(failure) if failure else None}
    if failure:
        job.phase(f"the benchmark failed: {result['failure']}")
    state_files.write(job.root, name, result)


def _timings(job: Job[MeasureAttention]) -> tuple[list[Line], list[Timing], Line]:
    """Return the last run's lines, the timings, and any failure. A library that crashes keeps its finished shapes."""
    shapes, kept = list(job.request.shapes), list[Timing]()
    with _subject(job) as (folder, record, tree):
        libraries = libraries_in(record)
        job.phase(f"timing {', '.join(libraries)} against torch's own attention")
        while True:
            lines = _run(job, folder, record, {"libraries": libraries, "tree": tree, "shapes": shapes})
            timings = [_timing(line) for line in lines if line["name"] == "timing"]
            if not (failure := next((line for line in lines if not line["passed"]), {})):
                return lines, [*kept, *timings], {}
            if (running := _last(lines, "running").get("library")) not in libraries or failure.get("deferred"):
                return lines, [], failure
            job.phase(f"{running} stopped the benchmark; continuing without that library")
            counts = Counter(timing["shape"] for timing in timings)
            finished = {shape for shape, count in counts.items() if count > len(libraries)}
            shapes = [shape for shape in shapes if shape["name"] not in finished]
            message = f"it stopped the benchmark: {_headline(failure)}"
            kept += [timing for timing in timings if timing["shape"] in finished]
            kept += [Timing(shape=shape["name"], library=running, message=message) for shape in shapes]
            del libraries[running]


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
    options = options | {"device": "cuda", "function": request.function}
    run = ProofRun(gpu=None, arch=None, env=request.env)
    proof = ProofRecord(script="attention_bench", options=options, seconds=_SECONDS, runs=[run])
    return cast(list[Line], proving.prove(folder, record, proof, job.settings.path, job.note, proofs_zip=worker_zip()))


def _last(lines: list[Line], name: str) -> Line:
    return next((line for line in reversed(lines) if line["name"] == name and line["passed"]), {})


def _timing(line: Line) -> Timing:
    """Return a line's timing. A figure that no record can hold would make the host's state unreadable."""
    if not all(0 <= line.get(figure, 0) < _LARGEST for figure in ("seconds", "spread", "peak_mb", "relative_error")):
        return Timing(shape=line["shape"], library=line["library"], message="the result is far from the reference")
    return cast(Timing, {key: line[key] for key in Timing.__annotations__ if key in line})


def _headline(failure: Line) -> str:
    """Return the line that names the crash, or else the last line of a traceback."""
    lines: list[str] = failure["message"].strip().splitlines() or ["it gave no reason"]
    return (lines[0] if lines[0].startswith("the proof ") else lines[-1]).replace("the proof ", "the process ")[:200]
