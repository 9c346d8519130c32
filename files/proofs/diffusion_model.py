"""Writes a small Stable Diffusion 2 checkpoint, and a CLIP-L text encoder, with random weights.

Applications know a model by the names and shapes of its tensors. The UNet may have any depth, so it has one level.
Its heads have size 64, for which every attention library has a kernel. The other two models have fixed shapes.
"""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy
from safetensors.numpy import save_file

Shapes = Iterator[tuple[str, tuple[int, ...]]]

CONTEXT = 1024
_WIDTH, _TIME, _LATENT = 320, 1280, 4
_VAE_WIDTHS = (128, 256, 512, 512)
_TEXT_WIDTH, _TEXT_LAYERS, _TOKENS, _VOCABULARY = 768, 12, 77, 49408
# Repeating a few random numbers is much faster than drawing 200 million. A prime count keeps the rows different.
_RANDOM_NUMBERS = 1_000_003


def write_checkpoint(path: Path) -> None:
    unet = ((f"model.diffusion_model.{name}", shape) for name, shape in _unet())
    vae = ((f"first_stage_model.{name}", shape) for name, shape in _vae())
    _write(path, dict([*unet, *vae]))


def write_text_encoder(path: Path) -> None:
    _write(path, {f"text_model.{name}": shape for name, shape in _text_encoder()})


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


def _layer(name: str, outputs: int, inputs: int = 0, kernel: int = 0) -> Shapes:
    """Yield a convolution, or without `kernel` a linear layer, or without `inputs` a norm."""
    yield f"{name}.weight", tuple(filter(None, (outputs, inputs, kernel, kernel)))
    yield f"{name}.bias", (outputs,)


def _unet() -> Shapes:
    yield from _layer("time_embed.0", _TIME, _WIDTH)
    yield from _layer("time_embed.2", _TIME, _TIME)
    yield from _layer("input_blocks.0.0", _WIDTH, _LATENT, 3)
    for block, inputs in (("input_blocks.1", _WIDTH), ("output_blocks.0", 2 * _WIDTH), ("output_blocks.1", 2 * _WIDTH)):
        yield from _unet_residual(f"{block}.0", inputs)
        yield from _transformer(f"{block}.1")
    yield from _unet_residual("middle_block.0", _WIDTH)
    yield from _layer("out.0", _WIDTH)
    yield from _layer("out.2", _LATENT, _WIDTH, 3)


def _unet_residual(name: str, inputs: int) -> Shapes:
    yield from _layer(f"{name}.in_layers.0", inputs)
    yield from _layer(f"{name}.in_layers.2", _WIDTH, inputs, 3)
    yield from _layer(f"{name}.emb_layers.1", _WIDTH, _TIME)
    yield from _layer(f"{name}.out_layers.0", _WIDTH)
    yield from _layer(f"{name}.out_layers.3", _WIDTH, _WIDTH, 3)
    if inputs != _WIDTH:
        yield from _layer(f"{name}.skip_connection", _WIDTH, inputs, 1)


def _transformer(name: str) -> Shapes:
    block = f"{name}.transformer_blocks.0"
    for norm in (f"{name}.norm", f"{block}.norm1", f"{block}.norm2", f"{block}.norm3"):
        yield from _layer(norm, _WIDTH)
    for square in (f"{name}.proj_in", f"{name}.proj_out", f"{block}.attn1.to_out.0", f"{block}.attn2.to_out.0"):
        yield from _layer(square, _WIDTH, _WIDTH)
    for attention, source in (("attn1", _WIDTH), ("attn2", CONTEXT)):
        for projection, inputs in (("q", _WIDTH), ("k", source), ("v", source)):
            yield f"{block}.{attention}.to_{projection}.weight", (_WIDTH, inputs)
    yield from _layer(f"{block}.ff.net.0.proj", 8 * _WIDTH, _WIDTH)
    yield from _layer(f"{block}.ff.net.2", _WIDTH, 4 * _WIDTH)


def _vae() -> Shapes:
    yield from _layer("quant_conv", 2 * _LATENT, 2 * _LATENT, 1)
    yield from _layer("post_quant_conv", _LATENT, _LATENT, 1)
    levels = list(enumerate(_VAE_WIDTHS))
    yield from _vae_half("encoder", "down", levels, blocks=2, inputs=3, outputs=2 * _LATENT)
    yield from _vae_half("decoder", "up", levels[::-1], blocks=3, inputs=_LATENT, outputs=3)


def _vae_half(name: str, way: str, levels: list[tuple[int, int]], *, blocks: int, inputs: int, outputs: int) -> Shapes:
    width, widest = levels[0][1], max(_VAE_WIDTHS)
    yield from _layer(f"{name}.conv_in", width, inputs, 3)
    for level, next_width in levels:
        for block in range(blocks):
            yield from _vae_residual(f"{name}.{way}.{level}.block.{block}", next_width, width)
            width = next_width
        if level != levels[-1][0]:
            yield from _layer(f"{name}.{way}.{level}.{way}sample.conv", width, width, 3)
    for block in (1, 2):
        yield from _vae_residual(f"{name}.mid.block_{block}", widest, widest)
    yield from _layer(f"{name}.mid.attn_1.norm", widest)
    for projection in ("q", "k", "v", "proj_out"):
        yield from _layer(f"{name}.mid.attn_1.{projection}", widest, widest, 1)
    yield from _layer(f"{name}.norm_out", width)
    yield from _layer(f"{name}.conv_out", outputs, width, 3)


def _vae_residual(name: str, outputs: int, inputs: int) -> Shapes:
    for number, width in ((1, inputs), (2, outputs)):
        yield from _layer(f"{name}.norm{number}", width)
        yield from _layer(f"{name}.conv{number}", outputs, width, 3)
    if inputs != outputs:
        yield from _layer(f"{name}.nin_shortcut", outputs, inputs, 1)


def _text_encoder() -> Shapes:
    yield "embeddings.token_embedding.weight", (_VOCABULARY, _TEXT_WIDTH)
    yield "embeddings.position_embedding.weight", (_TOKENS, _TEXT_WIDTH)
    for layer in (f"encoder.layers.{number}" for number in range(_TEXT_LAYERS)):
        for projection in ("q", "k", "v", "out"):
            yield from _layer(f"{layer}.self_attn.{projection}_proj", _TEXT_WIDTH, _TEXT_WIDTH)
        for norm in ("layer_norm1", "layer_norm2"):
            yield from _layer(f"{layer}.{norm}", _TEXT_WIDTH)
        yield from _layer(f"{layer}.mlp.fc1", 4 * _TEXT_WIDTH, _TEXT_WIDTH)
        yield from _layer(f"{layer}.mlp.fc2", _TEXT_WIDTH, 4 * _TEXT_WIDTH)
    yield from _layer("final_layer_norm", _TEXT_WIDTH)
