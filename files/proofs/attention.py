"""The checks that the proofs of the attention libraries share: the forward pass, and the gradients."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch

from proofs.attention_libraries import Attend, gradients, torch_attention
from proofs.harness import Check, check, options, unsupported_if
from proofs.tensors import LIMITS, Tensor, compare, dtypes, exact, noise, open_device
from proofs.tracing import TORCH_ATTENTION

# Batch, tokens, heads, and the one head size that every library has a kernel for.
SHAPE = (1, 1024, 16, 64)
# What a library says when it has no backward pass for this build or this card.
_NO_BACKWARD = "|".join(
    [
        "(not support|has no) backward|backward disabled",  # flash-attn, also when xformers calls it
        "No operator found for `memory_efficient_attention_backward`",  # xformers
        "invalid argument for fmha_bwd",  # Composable Kernel has no such kernel
        "out of resource: ",  # Triton's kernel is too large for the card
    ]
)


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
    """Check `attend`, which takes q, k and v of SHAPE, and whether to be causal.

    It must launch one of `kernels`, or call one of `launchers` if the profiler fails, and never call torch's attention.
    """
    for case in CASES:
        with check(case.name, dtype) as result:
            q, k, v = _inputs(case, dtype, device)
            # The reference is computed first, since a library may change its inputs.
            reference = torch_attention(exact(q), exact(k), exact(v), case.causal)
            work, bound = partial(attend, q, k, v, case.causal), limit or LIMITS[dtype]
            compare(result, device, work, reference, bound, kernels, launchers=launchers, fallbacks=TORCH_ATTENTION)
            if extra_check:
                extra_check(result, q, case.causal)


def prove_gradients(
    device: str, dtype: str, attend: Attend, kernels: str, limit: float | None = None, *, launchers: str = ""
) -> None:
    """Check the gradients of q, k and v. `kernels` and `launchers` are those of the backward pass."""
    for name, causal in (("gradients", False), ("causal gradients", True)):
        with check(name, dtype) as result, unsupported_if(_NO_BACKWARD):
            tensors = [noise(*SHAPE, dtype=dtype, device=device) for _ in range(4)]
            reference = _stacked_gradients(torch_attention, list(map(exact, tensors)), causal)
            work, bound = partial(_stacked_gradients, attend, tensors, causal), limit or LIMITS[dtype]
            compare(result, device, work, reference, bound, kernels, launchers=launchers, fallbacks=TORCH_ATTENTION)


def _stacked_gradients(attend: Attend, tensors: list[Tensor], causal: bool) -> Tensor:
    """Return the three gradients as one tensor. They are of like size, so an error in any of them shows."""
    q, k, v, upstream = tensors
    return torch.stack(gradients(attend, q, k, v, upstream, causal))


def _inputs(case: Case, dtype: str, device: str) -> tuple[Tensor, Tensor, Tensor]:
    q, k, v = (noise(*SHAPE, dtype=dtype, device=device) for _ in range(3))
    # These overflow fp16 in a kernel that takes exponentials without care, or that sums all of a row in fp16.
    return (q / 4, k + 64, (v + 4) * 128) if case.large else (q, k, v)
