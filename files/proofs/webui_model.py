"""A checkpoint with random weights that each WebUI takes for Stable Diffusion 1.

The UNet has a single level. Forge builds the text encoder and the VAE at their full size whatever the file holds, so
those have their real shapes. Only the start of a large tensor is written, and the rest is a hole in the file.
"""

import json
import math
import random
import string
import struct
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

Tensors = Iterator[tuple[str, tuple[int, ...]]]

_WIDTH, _TIME, _TEXT, _TOKENS = 320, 1280, 768, 49408
_VAE_WIDTHS = (128, 256, 512, 512)
_VALUES_WRITTEN = 1 << 16


def write(path: Path) -> None:
    """Write the checkpoint, and beside it the files that AUTOMATIC1111's WebUI would otherwise guess or download."""
    parts = {"model.diffusion_model": _unet(), "first_stage_model": _vae(), "cond_stage_model.transformer": _clip()}
    header: dict[str, Any] = {}
    end = 0
    for part, tensors in parts.items():
        for name, shape in tensors:
            start, end = end, end + 2 * math.prod(shape)
            header[f"{part}.{name}"] = {"dtype": "F16", "shape": shape, "data_offsets": (start, end)}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        top = file.write(struct.pack("<Q", len(text)) + text)
        for name, entry in header.items():
            file.seek(top + entry["data_offsets"][0])
            file.write(_values(name, entry["shape"]))
        file.truncate(top + end)
    _write_tokenizer(path.with_suffix(""))
    path.with_suffix(".yaml").write_text(json.dumps(_configuration(path.with_suffix(""))), encoding="utf-8")


def _values(name: str, shape: tuple[int, ...]) -> bytes:
    """Return the first values of a tensor. Each layer keeps its input's scale, so half precision does not overflow."""
    if len(shape) == 1:
        return struct.pack("<e", name.endswith("weight")) * shape[0]  # 1 for a norm's weight, and 0 for a bias
    return _noise(round(math.log2(math.prod(shape[1:])) / 2))[: 2 * math.prod(shape)]


@cache
def _noise(halvings: int) -> bytes:
    generator = random.Random(halvings)
    return struct.pack(f"<{_VALUES_WRITTEN}e", *(generator.gauss(0, 0.5**halvings) for _ in range(_VALUES_WRITTEN)))


def _layer(name: str, *shape: int) -> Tensors:
    yield f"{name}.weight", shape
    yield f"{name}.bias", shape[:1]


def _unet() -> Tensors:
    yield from _layer("time_embed.0", _TIME, _WIDTH)
    yield from _layer("time_embed.2", _TIME, _TIME)
    yield from _layer("input_blocks.0.0", _WIDTH, 4, 3, 3)
    for block, inputs in (("input_blocks.1", 1), ("middle_block", 1), ("output_blocks.0", 2), ("output_blocks.1", 2)):
        yield from _unet_residual(f"{block}.0", inputs * _WIDTH)
        yield from _unet_transformer(f"{block}.1")
    yield from _unet_residual("middle_block.2", _WIDTH)
    yield from _layer("out.0", _WIDTH)
    yield from _layer("out.2", 4, _WIDTH, 3, 3)


def _unet_residual(name: str, inputs: int) -> Tensors:
    yield from _layer(f"{name}.in_layers.0", inputs)
    yield from _layer(f"{name}.in_layers.2", _WIDTH, inputs, 3, 3)
    yield from _layer(f"{name}.emb_layers.1", _WIDTH, _TIME)
    yield from _layer(f"{name}.out_layers.0", _WIDTH)
    yield from _layer(f"{name}.out_layers.3", _WIDTH, _WIDTH, 3, 3)
    if inputs != _WIDTH:
        yield from _layer(f"{name}.skip_connection", _WIDTH, inputs, 1, 1)


def _unet_transformer(name: str) -> Tensors:
    block = f"{name}.transformer_blocks.0"
    for norm in (f"{name}.norm", f"{block}.norm1", f"{block}.norm2", f"{block}.norm3"):
        yield from _layer(norm, _WIDTH)
    for projection in ("proj_in", "proj_out"):
        yield from _layer(f"{name}.{projection}", _WIDTH, _WIDTH, 1, 1)
    for attention, context in (("attn1", _WIDTH), ("attn2", _TEXT)):
        for projection, inputs in (("to_q", _WIDTH), ("to_k", context), ("to_v", context)):
            yield f"{block}.{attention}.{projection}.weight", (_WIDTH, inputs)
        yield from _layer(f"{block}.{attention}.to_out.0", _WIDTH, _WIDTH)
    yield from _layer(f"{block}.ff.net.0.proj", 8 * _WIDTH, _WIDTH)
    yield from _layer(f"{block}.ff.net.2", _WIDTH, 4 * _WIDTH)


def _vae() -> Tensors:
    narrowest, *_, widest = _VAE_WIDTHS
    levels = list(enumerate(_VAE_WIDTHS))
    yield from _layer("encoder.conv_in", narrowest, 3, 3, 3)
    yield from _vae_levels("encoder", "down", levels, blocks=2)
    yield from _layer("encoder.conv_out", 8, widest, 3, 3)
    yield from _layer("quant_conv", 8, 8, 1, 1)
    yield from _layer("post_quant_conv", 4, 4, 1, 1)
    yield from _layer("decoder.conv_in", widest, 4, 3, 3)
    yield from _vae_levels("decoder", "up", levels[::-1], blocks=3)
    yield from _layer("decoder.conv_out", 3, narrowest, 3, 3)


def _vae_levels(half: str, direction: str, levels: list[tuple[int, int]], blocks: int) -> Tensors:
    inputs, widest = levels[0][1], _VAE_WIDTHS[-1]
    for level, width in levels:
        for block in range(blocks):
            yield from _vae_residual(f"{half}.{direction}.{level}.block.{block}", inputs, width)
            inputs = width
        if level != levels[-1][0]:
            yield from _layer(f"{half}.{direction}.{level}.{direction}sample.conv", width, width, 3, 3)
    yield from _layer(f"{half}.norm_out", inputs)
    for block in ("block_1", "block_2"):
        yield from _vae_residual(f"{half}.mid.{block}", widest, widest)
    yield from _layer(f"{half}.mid.attn_1.norm", widest)
    for projection in ("q", "k", "v", "proj_out"):
        yield from _layer(f"{half}.mid.attn_1.{projection}", widest, widest, 1, 1)


def _vae_residual(name: str, inputs: int, width: int) -> Tensors:
    for number, channels in ((1, inputs), (2, width)):
        yield from _layer(f"{name}.norm{number}", channels)
        yield from _layer(f"{name}.conv{number}", width, channels, 3, 3)
    if inputs != width:
        yield from _layer(f"{name}.nin_shortcut", width, inputs, 1, 1)


def _clip() -> Tensors:
    yield "text_model.embeddings.token_embedding.weight", (_TOKENS, _TEXT)
    yield "text_model.embeddings.position_embedding.weight", (77, _TEXT)
    for number in range(12):
        name = f"text_model.encoder.layers.{number}"
        for projection in ("q", "k", "v", "out"):
            yield from _layer(f"{name}.self_attn.{projection}_proj", _TEXT, _TEXT)
        yield from _layer(f"{name}.mlp.fc1", 4 * _TEXT, _TEXT)
        yield from _layer(f"{name}.mlp.fc2", _TEXT, 4 * _TEXT)
        for norm in ("layer_norm1", "layer_norm2"):
            yield from _layer(f"{name}.{norm}", _TEXT)
    yield from _layer("text_model.final_layer_norm", _TEXT)


def _write_tokenizer(folder: Path) -> None:
    """Write a tokenizer of single characters, and the text encoder's sizes."""
    characters = [character + end for character in string.ascii_lowercase + "," for end in ("", "</w>")]
    vocabulary = {token: number for number, token in enumerate([*characters, "<|startoftext|>", "<|endoftext|>"])}
    sizes = {"hidden_size": _TEXT, "intermediate_size": 4 * _TEXT, "num_attention_heads": 12, "vocab_size": _TOKENS}
    folder.mkdir(exist_ok=True)
    (folder / "vocab.json").write_text(json.dumps(vocabulary), encoding="utf-8")
    (folder / "merges.txt").write_text("#version: 0.2\n", encoding="utf-8")
    (folder / "config.json").write_text(json.dumps({"model_type": "clip_text_model", **sizes}), encoding="utf-8")


def _configuration(tokenizer: Path) -> dict[str, Any]:
    def part(target: str, **parameters: Any) -> dict[str, Any]:
        return {"target": target, "params": parameters}

    unet = {"image_size": 32, "in_channels": 4, "out_channels": 4, "model_channels": _WIDTH, "channel_mult": [1]}
    unet |= {"num_res_blocks": 1, "attention_resolutions": [1], "num_heads": 8, "context_dim": _TEXT}
    vae = {"ch": _VAE_WIDTHS[0], "ch_mult": [width // _VAE_WIDTHS[0] for width in _VAE_WIDTHS], "num_res_blocks": 2}
    vae |= {"in_channels": 3, "out_ch": 3, "z_channels": 4, "double_z": True, "resolution": 256, "attn_resolutions": []}
    model = part(
        "ldm.models.diffusion.ddpm.LatentDiffusion",
        conditioning_key="crossattn",
        cond_stage_key="txt",
        channels=4,
        timesteps=1000,
        use_ema=False,
        unet_config=part(
            "ldm.modules.diffusionmodules.openaimodel.UNetModel", use_spatial_transformer=True, legacy=False, **unet
        ),
        first_stage_config=part(
            "ldm.models.autoencoder.AutoencoderKL", embed_dim=4, ddconfig=vae, lossconfig=part("torch.nn.Identity")
        ),
        cond_stage_config=part("ldm.modules.encoders.modules.FrozenCLIPEmbedder", version=str(tokenizer)),
    )
    return {"model": model}
