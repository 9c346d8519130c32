"""Proves that torch's matmul, convolution and attention are correct, and so is its companions' native code."""

from importlib.util import find_spec

import torch
from torch.nn import functional

from proofs.harness import check, options
from proofs.tensors import LIMITS, compare, dtypes, exact, noise, open_device


def prove_operations(device: str, dtype: str) -> None:
    with check("matmul", dtype) as result:
        a, b = (noise(512, 512, dtype=dtype, device=device) for _ in range(2))
        compare(result, device, lambda: a @ b, exact(a) @ exact(b), LIMITS[dtype])
    with check("attention", dtype) as result:
        q, k, v = (noise(2, 8, 256, 64, dtype=dtype, device=device) for _ in range(3))
        reference = (exact(q) @ exact(k).mT / 8).softmax(-1) @ exact(v)
        compare(result, device, lambda: functional.scaled_dot_product_attention(q, k, v), reference, LIMITS[dtype])


def prove_convolution(device: str) -> None:
    dtype = "float32" if device == "cpu" else "float16"
    with check("convolution", dtype) as result:
        image, weight = (
            noise(2, 16, 32, 32, dtype=dtype, device=device),
            noise(32, 16, 3, 3, dtype=dtype, device=device),
        )
        reference = functional.conv2d(exact(image), exact(weight))
        compare(result, device, lambda: functional.conv2d(image, weight), reference, LIMITS[dtype])


def prove_torchvision(device: str) -> None:
    with check("torchvision", "float32") as result:
        from torchvision.ops import nms

        boxes = torch.tensor([[0.0, 0, 9, 9], [1, 1, 10, 10], [20, 20, 30, 30]], device=device)
        scores = torch.tensor([0.8, 0.9, 0.7], device=device)
        compare(result, device, lambda: nms(boxes, scores, 0.5), torch.tensor([1.0, 2.0]).double(), 0, own="nms")


def prove_torchaudio(device: str) -> None:
    with check("torchaudio", "float32") as result:
        from torchaudio.functional import lfilter

        # The filter y[n] = x[n] + y[n-1] is a running sum.
        wave = noise(256, dtype="float32", device=device)
        a, b = torch.tensor([1.0, -1.0], device=device), torch.tensor([1.0, 0.0], device=device)
        compare(result, device, lambda: lfilter(wave, a, b, clamp=False), exact(wave).cumsum(0), LIMITS["float32"])


def main() -> None:
    device = open_device(options()["backend"])
    for dtype in dtypes(device):
        prove_operations(device, dtype)
    prove_convolution(device)
    for companion in options()["companions"]:
        if companion in options().get("optional", ()) and not find_spec(companion):
            continue  # no index has it for this build of torch
        {"torchvision": prove_torchvision, "torchaudio": prove_torchaudio}[companion](device)


main()
