"""Proves that Triton compiles a kernel from scratch, and that the kernel multiplies matrices correctly."""

from typing import Any

import torch
import triton
import triton.language as tl

from proofs.harness import check
from proofs.tensors import LIMITS, compare, dtypes, exact, noise, open_device

SIZE, TILE = 128, 32
KERNEL = "labrig_matmul"


@triton.jit  # type: ignore[untyped-decorator]
def labrig_matmul(a, b, out, size: tl.constexpr, tile: tl.constexpr):  # type: ignore[no-untyped-def]
    rows = tl.program_id(0) * tile + tl.arange(0, tile)
    columns = tl.program_id(1) * tile + tl.arange(0, tile)
    inner = tl.arange(0, size)
    left = tl.load(a + rows[:, None] * size + inner[None, :])
    right = tl.load(b + inner[:, None] * size + columns[None, :])
    tl.store(out + rows[:, None] * size + columns[None, :], tl.dot(left, right))


def prove(device: str, dtype: str) -> None:
    a, b = (noise(SIZE, SIZE, dtype=dtype, device=device) for _ in range(2))
    out = torch.zeros_like(a)

    def multiply() -> Any:
        labrig_matmul[SIZE // TILE, SIZE // TILE](a, b, out, SIZE, TILE)
        return out

    with check("matmul", dtype) as result:
        compare(result, device, multiply, exact(a) @ exact(b), LIMITS[dtype], own=KERNEL, launchers=f"^{KERNEL}$")


def main() -> None:
    device = open_device("hip" if torch.version.hip else "cuda")
    for dtype in dtypes(device)[1:]:
        prove(device, dtype)


main()
