"""Proves that bitsandbytes has loaded the right native library, and quantises and multiplies correctly with it."""

from functools import partial
from pathlib import Path

import bitsandbytes
from bitsandbytes import cextension, functional

from proofs.harness import check, expect, options
from proofs.tensors import LIMITS, compare, dtypes, exact, noise, open_device

# NF4 itself loses about 9% of normally distributed weights.
QUANTISATION_LIMIT = 0.11
# bitsandbytes falls back to torch's operators on a device for which it has registered no native code.
FALLBACKS = r"^bitsandbytes\.backends\.default\."


def prove(device: str, dtype: str) -> None:
    judge = partial(compare, fallbacks=FALLBACKS if device == "cuda" else "")
    weights, row = noise(256, 512, dtype=dtype, device=device), noise(1, 512, dtype=dtype, device=device)
    with check("nf4 round trip", dtype) as result:
        packed, state = functional.quantize_4bit(weights, quant_type="nf4")
        judge(result, device, lambda: functional.dequantize_4bit(packed, state), exact(weights), QUANTISATION_LIMIT)
    with check("nf4 matmul", dtype) as result:
        reference = exact(row) @ exact(functional.dequantize_4bit(packed, state)).T
        judge(result, device, lambda: bitsandbytes.matmul_4bit(row, packed.t(), state), reference, LIMITS[dtype])


def main() -> None:
    backend = options()["backend"]
    device = open_device(backend)
    with check("library") as result:
        # The import succeeds even when no library loads.
        library = vars(cextension.lib).get("_lib")
        expect(library, "no native library was loaded")
        result.kernel = Path(library._name).name
        wanted = {"cuda": "cuda", "hip": "rocm", "cpu": ""}[backend]
        expect(wanted in result.kernel, f"it loaded {result.kernel}, which is not for {backend.upper()}")
    for dtype in dtypes(device):
        prove(device, dtype)


main()
