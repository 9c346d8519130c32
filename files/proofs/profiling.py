"""Asks torch's profiler which kernels ran. The profiler is optional, since it fails on some hosts whose GPUs work."""

import faulthandler
import re
import traceback
from collections.abc import Callable

import torch

from proofs.harness import options

# The worker repeats a proof without the profiler if the proof breaks down after it has printed this line.
_STARTED = "@@profiling"
_SECONDS = 30


class Profiler:
    def __init__(self) -> None:
        self._has_failed = False

    def kernels_of(self, work: Callable[[], object], device: str) -> list[str]:
        """Return the kernels that `work` ran, the longest first. The list is empty if the profiler cannot tell."""
        if self._has_failed or not options().get("profiler", True):
            return []
        print(_STARTED, flush=True)
        # This timer ends the process from a native thread, so it works while the profiler holds Python's lock.
        faulthandler.dump_traceback_later(_SECONDS, exit=True)
        try:
            kernels = _profile(work, device)
        except Exception:
            traceback.print_exc()
            kernels = []
        finally:
            faulthandler.cancel_dump_traceback_later()
        if not kernels:
            self._has_failed = True
            print("The profiler reports no kernels, so the checks name the calls that launched them.", flush=True)
        return kernels


def _profile(work: Callable[[], object], device: str) -> list[str]:
    activity = torch.profiler.ProfilerActivity
    if device == "cuda" and activity.CUDA not in torch.profiler.supported_activities():
        return []  # as in AMD's torch for Windows
    with torch.profiler.profile(activities=[activity.CPU, *([activity.CUDA] if device == "cuda" else [])]) as profile:
        work()
    events = [
        event
        for event in profile.events()
        if event.device_type.name.lower() == device and not re.match("Mem(cpy|set)", event.name)
    ]
    events.sort(key=lambda event: -(event.self_cpu_time_total if device == "cpu" else event.time_range.elapsed_us()))
    return [event.name for event in events]
