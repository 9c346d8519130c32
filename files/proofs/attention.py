"""Helpers for the proofs of the attention libraries: inputs, a reference result, and timing against torch."""

import time
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch.nn import functional

from proofs.harness import Check, check, options
from proofs.tensors import LIMITS, Tensor, compare, dtypes, exact, noise, open_device
from proofs.tracing import TORCH_ATTENTION

# Batch, tokens, heads, and the one head size that every library has a kernel for.
SHAPE = (1, 1024, 16, 64)
_TIMED_CALLS = 10

Attend = Callable[[Tensor, Tensor, Tensor, bool], Tensor]


class Case(NamedTuple):
    name: str
    causal: bool = False
    large: bool = False


CASES = (Case("attention"), Case("causal attention", causal=True), Case("large values", large=True))


def open_gpu() -> str:
    return open_device(options().get("backend") or ("hip" if torch.version.hip else "cuda"))


def half_types(device: str) -> list[str]:
    return dtypes(device)[1:]


def prove(
    device: str,
    dtype: str,
    attend: Attend,
    kernels: str,
    limit: float | None = None,
    extra_check: Callable[[Check, Tensor, bool], None] | None = None,
    *,
    launchers: str = "",
) -> None:
    """Check and time `attend`, which takes q, k and v of SHAPE, and whether to be causal.

    It must launch one of `kernels`, or call one of `launchers` if the profiler fails, and never call torch's attention.
    """
    for case in CASES:
        with check(case.name, dtype) as result:
            q, k, v = _inputs(case, dtype, device)
            # The reference is computed first, since a library may change its inputs.
            reference = _torch_attention(exact(q), exact(k), exact(v), case.causal)
            tested, baseline = (_bind(function, q, k, v, case.causal) for function in (attend, _torch_attention))
            bound = limit or LIMITS[dtype]
            compare(result, device, tested, reference, bound, kernels, launchers=launchers, fallbacks=TORCH_ATTENTION)
            result.kernel_seconds, result.torch_seconds = _seconds(tested, device), _seconds(baseline, device)
            if extra_check:
                extra_check(result, q, case.causal)


def _inputs(case: Case, dtype: str, device: str) -> tuple[Tensor, Tensor, Tensor]:
    q, k, v = (noise(*SHAPE, dtype=dtype, device=device) for _ in range(3))
    # These overflow fp16 in a kernel that takes exponentials without care, or that sums all of a row in fp16.
    return (q / 4, k + 64, (v + 4) * 128) if case.large else (q, k, v)


def _bind(attend: Attend, q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Callable[[], Tensor]:
    return lambda: attend(q, k, v, causal)


def _torch_attention(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
    by_head = (tensor.transpose(1, 2) for tensor in (q, k, v))
    return functional.scaled_dot_product_attention(*by_head, is_causal=causal).transpose(1, 2)


def _seconds(work: Callable[[], Tensor], device: str) -> float:
    """Return the time of the fastest of several calls."""
    times = []
    for _ in range(_TIMED_CALLS):
        start = time.perf_counter()
        work()
        if device == "cuda":
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return round(min(times), 7)
