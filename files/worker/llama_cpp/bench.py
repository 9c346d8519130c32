"""Runs llama-bench in each of several setups. A crash is recorded as that setup's result."""

import json
import re
import time

from labrig.shared.llama_cpp import BENCH_RESULTS, BenchCase, BenchLlama, BenchRecord, BenchResult
from labrig.shared.requests import Request
from worker import services, state_files
from worker.job import Job
from worker.llama_cpp.programs import LivePrograms

_SECONDS_EACH = 3600


def measure(job: Job[BenchLlama]) -> None:
    request, programs = job.request, LivePrograms(job)
    with services.paused(job, request.service):  # otherwise the model would have to fit twice
        results = [_measure(job, programs, case) for case in request.cases]
    state_files.write(job.root, BENCH_RESULTS, BenchRecord(asked=request.asked, time=int(time.time()), results=results))


def _measure(job: Job[Request], programs: LivePrograms, case: BenchCase) -> BenchResult:
    job.phase(f"measuring {case.name}")
    result = BenchResult(backend=case.backend, flash_attention=case.flash_attention, rates={})
    output = programs.run("llama-bench", *case.arguments, "--output", "json", seconds=_SECONDS_EACH)
    if output.status != 0:
        return result | {"failure": f"llama-bench failed: {output.error_line}"}
    if len(rates := rates_in(output.text)) < 2:
        return result | {"failure": "llama-bench measured no tokens"}
    return result | {"rates": rates, "failure": None}


def rates_in(text: str) -> dict[str, list[float]]:
    """Return tokens per second and their deviation. A backend's messages can come between the JSON objects."""
    starts = re.finditer(r'\{\s*"build_commit"', text)
    runs = [json.JSONDecoder().raw_decode(text, start.start())[0] for start in starts]
    return {
        "generation" if run["n_gen"] else "prompt": [run["avg_ts"], run["stddev_ts"]] for run in runs if run["avg_ts"]
    }
