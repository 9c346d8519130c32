"""Writes a small Stable Diffusion 2 checkpoint, and a CLIP-L text encoder, with random weights.

Applications know a model by the names and shapes of its tensors. The UNet may have any depth, so it has one level.
Its heads have size 64, for which every attention library has a kernel. The other two models have fixed shapes.
"""

import math
from pathlib import Path

import numpy
from safetensors.numpy import save_file

from proofs import diffusion_shapes

CONTEXT = 1024
# Repeating a few random numbers is much faster than drawing 200 million. A prime count keeps the rows different.
_RANDOM_NUMBERS = 1_000_003


def write_checkpoint(path: Path) -> None:
    unet = ((f"model.diffusion_model.{name}", shape) for name, shape in diffusion_shapes.unet(CONTEXT))
    vae = ((f"first_stage_model.{name}", shape) for name, shape in diffusion_shapes.vae())
    _write(path, dict([*unet, *vae]))


def write_text_encoder(path: Path) -> None:
    _write(path, {f"text_model.{name}": shape for name, shape in diffusion_shapes.text_encoder()})


def _write(path: Path, shapes: dict[str, tuple[int, ...]]) -> None:
    random = numpy.random.default_rng(0)
    numbers = random.standard_normal(_RANDOM_NUMBERS, numpy.float32)
    tensors = {}
    for name, shape in shapes.items():
        if len(shape) == 1:  # a norm's scale, or a bias
            tensors[name] = numpy.full(shape, name.endswith("weight"), numpy.float16)
        else:  # scaled so that each layer keeps the size of its input, and half precision does not overflow
            scaled = numpy.roll(numbers, random.integers(_RANDOM_NUMBERS)) / math.sqrt(math.prod(shape[1:]))
            tensors[name] = numpy.resize(scaled[: math.prod(shape)].astype(numpy.float16), shape)
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file(tensors, path)
