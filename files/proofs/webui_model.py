"""A checkpoint with random weights that each WebUI takes for Stable Diffusion 1.

The UNet has a single level. Forge builds the text encoder and the VAE at their full size whatever the file holds, so
those have their real shapes. Only the start of a large tensor is written, and the rest is a hole in the file.
"""

import json
import math
import random
import string
import struct
from functools import cache
from pathlib import Path
from typing import Any

from proofs import diffusion_shapes
from proofs.diffusion_shapes import TEXT_WIDTH, VAE_WIDTHS, VOCABULARY, WIDTH

_VALUES_WRITTEN = 1 << 16


def write(path: Path) -> None:
    """Write the checkpoint, and beside it the files that AUTOMATIC1111's WebUI would otherwise guess or download."""
    parts = {
        "model.diffusion_model": diffusion_shapes.unet(TEXT_WIDTH, is_version_1=True),
        "first_stage_model": diffusion_shapes.vae(),
        "cond_stage_model.transformer.text_model": diffusion_shapes.text_encoder(),
    }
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


def _write_tokenizer(folder: Path) -> None:
    """Write a tokenizer of single characters, and the text encoder's sizes."""
    characters = [character + end for character in string.ascii_lowercase + "," for end in ("", "</w>")]
    vocabulary = {token: number for number, token in enumerate([*characters, "<|startoftext|>", "<|endoftext|>"])}
    sizes = {"hidden_size": TEXT_WIDTH, "intermediate_size": 4 * TEXT_WIDTH, "vocab_size": VOCABULARY}
    folder.mkdir(exist_ok=True)
    (folder / "vocab.json").write_text(json.dumps(vocabulary), encoding="utf-8")
    (folder / "merges.txt").write_text("#version: 0.2\n", encoding="utf-8")
    (folder / "config.json").write_text(json.dumps({"model_type": "clip_text_model", **sizes}), encoding="utf-8")


def _configuration(tokenizer: Path) -> dict[str, Any]:
    def part(target: str, **parameters: Any) -> dict[str, Any]:
        return {"target": target, "params": parameters}

    unet = {"image_size": 32, "in_channels": 4, "out_channels": 4, "model_channels": WIDTH, "channel_mult": [1]}
    unet |= {"num_res_blocks": 1, "attention_resolutions": [1], "num_heads": 8, "context_dim": TEXT_WIDTH}
    vae = {"ch": VAE_WIDTHS[0], "ch_mult": [width // VAE_WIDTHS[0] for width in VAE_WIDTHS], "num_res_blocks": 2}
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
