"""Times the attention libraries against torch's own attention. It runs like a proof, and reports as checks.

The libraries take turns in one process, so that a card that slows down as it warms up slows them all alike.
"""

import json
import math
import statistics
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import Any

import torch

from proofs.attention_libraries import LOADERS, Attend, gradients, heads_first, torch_attention
from proofs.harness import Busy, check, options
from proofs.tensors import Tensor, dtypes, exact

_ROUNDS = 7
# A round calls a library for this long without waiting for the GPU, as a model does.
_ROUND_SECONDS = 0.05
_REFERENCE_ROWS = 256
_FREE_BYTES_NEEDED = 2 << 30
_TOO_LARGE = "it does not fit in the GPU's free memory"

Shape = Mapping[str, Any]
Work = Callable[[], tuple[Tensor, ...]]


@dataclass
class Contender:
    """A library that has run at a shape. `calls` is the number of calls in a round."""

    work: Work
    calls: int
    peak_mb: int
    relative_error: float
    seconds: list[float] = field(default_factory=list)


def report(name: str, **fields: object) -> None:
    print(f"@@check {json.dumps({'name': name, 'passed': True, **fields})}", flush=True)


def open_device() -> str:
    torch.manual_seed(0)
    with check("device") as result:
        if options()["device"] == "cuda":
            _claim_free_memory()
            result.message = torch.cuda.get_device_name()
    return str(options()["device"])


def _claim_free_memory() -> None:
    try:
        free, total = torch.cuda.mem_get_info()
    except RuntimeError as error:
        if "out of memory" not in str(error):
            raise
        raise Busy("the GPU has no free memory") from None
    if free < min(_FREE_BYTES_NEEDED, total / 2):
        raise Busy(f"the GPU has only {free >> 20} MB free")
    # Without a limit, Windows would move what does not fit to the system's memory, and the timings would show that.
    torch.cuda.set_per_process_memory_fraction(0.9 * free / total)


def load_baseline() -> Attend:
    """Return torch's attention as the application calls it, since an application may choose among torch's kernels."""
    if function := options()["function"]:
        module, _, name = function.rpartition(".")
        sys.path.insert(0, options()["tree"])
        try:
            attend = heads_first(getattr(import_module(module), name))
        except Exception:
            traceback.print_exc()
        else:
            report("baseline", message=function)
            return attend
    return torch_attention


def seconds_per_call(work: Work, calls: int, device: str) -> float:
    wait = torch.cuda.synchronize if device == "cuda" else lambda: None
    wait()
    start = time.perf_counter()
    for _ in range(calls):
        work()
    wait()
    return (time.perf_counter() - start) / calls


class Trial:
    """The inputs of one shape, and a reference for their last head in double precision."""

    def __init__(self, shape: Shape, dtype: str, device: str) -> None:
        self.device, self.is_training = device, shape["training"]
        sizes, kind = [shape[size] for size in ("batch", "tokens", "heads", "head_size")], getattr(torch, dtype)
        self.tensors = [torch.randn(*sizes, dtype=kind, device=device) for _ in range(4 if self.is_training else 3)]
        # Without a mask, each row of the output depends on its own query alone, so some rows are enough.
        self.rows = slice(None, None, 1 if self.is_training else max(1, shape["tokens"] // _REFERENCE_ROWS))
        q, *others = (exact(tensor[-1:, :, -1:]) for tensor in self.tensors)
        self.reference = torch.stack(self._call(torch_attention, [q[:, self.rows], *others]))

    def _call(self, attend: Attend, tensors: list[Tensor]) -> tuple[Tensor, ...]:
        q, k, v = tensors[:3]
        return gradients(attend, q, k, v, tensors[3], True) if self.is_training else (attend(q, k, v, False),)

    def warm_up(self, attend: Attend) -> Contender:
        work, is_gpu = partial(self._call, attend, self.tensors), self.device == "cuda"
        found = torch.stack([exact(tensor[-1:, self.rows, -1:]) for tensor in work()])  # this call may compile or tune
        error = float((found - self.reference).norm() / self.reference.norm())
        if not math.isfinite(error):
            raise ArithmeticError("the result contains NaN or infinity")
        if is_gpu:
            torch.cuda.reset_peak_memory_stats()
        calls = math.ceil(_ROUND_SECONDS / seconds_per_call(work, 1, self.device))
        peak = torch.cuda.max_memory_allocated() - torch.cuda.memory_allocated() if is_gpu else 0
        return Contender(work, calls, round(peak / 2**20), error)


def reason(error: Exception) -> str:
    if isinstance(error, torch.cuda.OutOfMemoryError) or "out of memory" in str(error):
        return _TOO_LARGE
    return (str(error).strip() or repr(error)).splitlines()[0][:200]


def measure(shape: Shape, libraries: Mapping[str, Attend], device: str) -> None:
    dtype = shape["dtype"] if shape["dtype"] in dtypes(device) else dtypes(device)[-1]
    report_timing = partial(report, "timing", shape=shape["name"], dtype=dtype)
    try:
        trial = Trial(shape, dtype, device)
    except torch.cuda.OutOfMemoryError:
        for name in libraries:
            report_timing(library=name, message=_TOO_LARGE)
        return

    contenders = {}
    for name, attend in libraries.items():
        report("running", library=name)  # if the process dies, the worker knows which library to leave out
        try:
            contenders[name] = trial.warm_up(attend)
        except Exception as error:
            traceback.print_exc()
            if device == "cuda":
                torch.cuda.synchronize()  # this raises if the library has left the GPU unusable for the others
            report_timing(library=name, message=reason(error))
    report("running", library=None)

    for _ in range(_ROUNDS):
        for contender in contenders.values():
            contender.seconds.append(seconds_per_call(contender.work, contender.calls, device))
    for name, contender in contenders.items():
        low, median, high = statistics.quantiles(contender.seconds, method="inclusive")
        figures = {"peak_mb": contender.peak_mb, "relative_error": contender.relative_error}
        report_timing(library=name, seconds=median, spread=(high - low) / median, **figures)


def main() -> None:
    device = open_device()
    libraries = {"torch": load_baseline()}
    for name, proof in options()["libraries"].items():
        report("running", library=name)
        libraries[name] = LOADERS[proof["script"]](proof["options"])
    inference_only = {name for name, proof in options()["libraries"].items() if proof["script"] == "sageattention"}
    for shape in options()["shapes"]:
        report("running", library=None)
        left_out = inference_only if shape["training"] else set()
        for name in left_out:
            report("timing", shape=shape["name"], library=name, message="it has no backward pass")
        measure(shape, {name: attend for name, attend in libraries.items() if name not in left_out}, device)
        torch.cuda.empty_cache()


main()
