"""Helpers for the proofs of torch and of its libraries."""

import os
import re
from collections.abc import Callable
from typing import Any

import torch

from proofs.harness import Busy, Check, check, expect, options
from proofs.profiling import Profiler
from proofs.tracing import Trace, trace_of

Tensor = Any

# About four times the rounding error of each type.
LIMITS = {"float32": 1e-5, "float16": 2e-3, "bfloat16": 1.6e-2}
_FREE_BYTES_NEEDED = 512 << 20
_PROFILER = Profiler()


def open_device(backend: str) -> str:
    """Check that this build of torch can reach the backend's device, and return the device's name."""
    torch.manual_seed(0)
    if backend == "cpu":
        return "cpu"
    with check("device") as result:
        expect(getattr(torch.version, backend), f"torch {torch.__version__} is not a {backend.upper()} build")
        try:
            free, _ = torch.cuda.mem_get_info()
        except RuntimeError as error:
            if "out of memory" not in str(error):
                raise
            free = 0
        if free < _FREE_BYTES_NEEDED:
            raise Busy(f"the GPU has only {free >> 20} MB free")
        result.message = torch.cuda.get_device_name()
        if backend == "hip" and "HSA_OVERRIDE_GFX_VERSION" not in os.environ:
            found, meant = torch.cuda.get_device_properties(0).gcnArchName.partition(":")[0], options()["arch"]
            expect(found == meant, f"HIP's first device is {result.message} ({found}), not the planned {meant}")
    return "cuda"


def dtypes(device: str) -> list[str]:
    if device == "cpu":
        return ["float32", "bfloat16"]
    return ["float32", "float16", *(["bfloat16"] if torch.cuda.is_bf16_supported(including_emulation=False) else [])]


def noise(*shape: int, dtype: str, device: str) -> Tensor:
    return torch.randn(*shape).to(device, getattr(torch, dtype))


def exact(tensor: Tensor) -> Tensor:
    """Return the tensor in double precision on the CPU, where references are computed."""
    return tensor.detach().cpu().double()


def compare(
    result: Check,
    device: str,
    work: Callable[[], Tensor],
    reference: Tensor,
    limit: float,
    own: str = "",
    *,
    launchers: str = "",
    fallbacks: str = "",
) -> None:
    """Run `work`, compare its result with `reference`, and name the kernel that computed the result.

    The last three arguments are regular expressions. `own` matches the kernels that the check is about, as the profiler
    names them. The other two match calls, as `tracing.Trace` names them: one of `launchers` must be called unless the
    profiler has seen an `own` kernel, and none of `fallbacks` may be called.
    """

    def finished_work() -> Tensor:
        found = work()
        if device == "cuda":
            torch.cuda.synchronize()
        return found

    finished_work()  # the first call may compile or tune
    found = finished_work()
    expect(found.device.type == device, f"the result is on {found.device}, not {device}")
    result.expect_error_below(float((exact(found) - reference).norm() / reference.norm()), limit)
    if trace := trace_of(finished_work):
        expect(not trace.copies_to_cpu, "the operation fell back to the CPU: data was copied there from the GPU")
        fallback = fallbacks and trace.find(fallbacks)
        expect(not fallback, f"the operation fell back to {fallback}")

    kernels = _PROFILER.kernels_of(finished_work, device)
    if kernel := next((name for name in kernels if re.search(own, name)), None):
        result.kernel = kernel.removeprefix("void ")[:160]
        return
    # The launch of a Triton kernel is certain, even if the profiler has lost the event.
    is_launched = trace and any(re.search(own, name) for name in trace.triton)
    expect(
        not kernels or is_launched, f"no {own} kernel ran on {device}, only {sorted({name[:60] for name in kernels})}"
    )
    if trace:
        result.kernel = _launcher(trace, launchers, own)
    else:
        result.message = "the kernel is unknown, since neither the profiler nor the trace of calls works here"


def _launcher(trace: Trace, launchers: str, kernels: str) -> str | None:
    launches = trace.launches()
    if launchers:
        name = trace.find(launchers)
        expect(name, f"the operation called nothing that matches {launchers}, only {sorted(launches)}")
    else:
        name = next((name for name in launches if re.search(kernels, name)), None)
    return name and f"launched by {name}"
