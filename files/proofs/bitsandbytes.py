"""Proves that bitsandbytes has loaded the right native library, and quantises, multiplies and optimizes with it."""

from functools import partial
from pathlib import Path
from typing import Any

import bitsandbytes
import torch
from bitsandbytes import cextension, functional

from proofs.harness import check, expect, options, unsupported_if
from proofs.tensors import LIMITS, Tensor, compare, dtypes, exact, noise, open_device

# NF4 itself loses about 9% of normally distributed weights.
QUANTISATION_LIMIT = 0.11
# bitsandbytes falls back to torch's operators on a device for which it has registered no native code.
FALLBACKS = r"^bitsandbytes\.backends\.default\."
# Adam's 8-bit state changes the steps by about 1%.
OPTIMIZER_LIMIT = 0.04
# Only from the second step on does Adam read the state that it has quantised.
OPTIMIZER_STEPS = 4
# What older releases say, whose 8-bit optimizers need a GPU.
NO_CPU_OPTIMIZER = "from the 'CPU' backend|need to be on the same GPU"


def prove(device: str, dtype: str) -> None:
    judge = partial(compare, fallbacks=FALLBACKS if device == "cuda" else "")
    weights, row = noise(256, 512, dtype=dtype, device=device), noise(1, 512, dtype=dtype, device=device)
    with check("nf4 round trip", dtype) as result:
        packed, state = functional.quantize_4bit(weights, quant_type="nf4")
        judge(result, device, lambda: functional.dequantize_4bit(packed, state), exact(weights), QUANTISATION_LIMIT)
    with check("nf4 matmul", dtype) as result:
        reference = exact(row) @ exact(functional.dequantize_4bit(packed, state)).T
        judge(result, device, lambda: bitsandbytes.matmul_4bit(row, packed.t(), state), reference, LIMITS[dtype])


def optimize(kind: Any, gradients: list[Tensor]) -> tuple[Tensor, dict[str, Any]]:
    """Return the weights and the optimizer's state after some steps. The weights start at 0, so only the steps show."""
    weights = torch.nn.Parameter(torch.zeros_like(gradients[0]))
    optimizer = kind([weights], lr=0.1)
    for gradient in gradients:
        weights.grad = gradient.clone()
        optimizer.step()
    return weights.detach(), optimizer.state[weights]


def prove_optimizer(device: str, dtype: str) -> None:
    with check("8-bit Adam", dtype) as result, unsupported_if(NO_CPU_OPTIMIZER):
        gradients = [noise(256, 512, dtype=dtype, device=device) for _ in range(OPTIMIZER_STEPS)]
        reference, _ = optimize(torch.optim.Adam, list(map(exact, gradients)))
        work = partial(optimize, bitsandbytes.optim.Adam8bit, gradients)
        stored = work()[1]["state1"].dtype
        expect(stored == torch.uint8, f"the optimiser keeps its state in {stored}, not in 8 bits")
        kernels, fallbacks = ("kOptimizerStatic8bit", FALLBACKS) if device == "cuda" else ("", "")
        judge = partial(compare, launchers="optimizer_update_8bit", fallbacks=fallbacks)
        judge(result, device, lambda: work()[0], reference, OPTIMIZER_LIMIT, kernels)


def main() -> None:
    backend = options()["backend"]
    device = open_device(backend)
    with check("library") as result:
        # The import succeeds even when no library loads.
        library = vars(cextension.lib).get("_lib")
        expect(library, "no native library was loaded")
        result.kernel = Path(library._name).name
        wanted = {"cuda": "cuda", "hip": "rocm", "cpu": ""}[backend]
        expect(wanted in result.kernel, f"bitsandbytes loaded {result.kernel}, which is not for {backend.upper()}")
    for dtype in dtypes(device):
        prove(device, dtype)
        prove_optimizer(device, dtype)


main()
