"""The names and shapes of the tensors of a small Stable Diffusion model."""

from collections.abc import Iterator

Shapes = Iterator[tuple[str, tuple[int, ...]]]

WIDTH, _TIME, _LATENT = 320, 1280, 4
VAE_WIDTHS = (128, 256, 512, 512)
TEXT_WIDTH, _TEXT_LAYERS, _TOKENS, VOCABULARY = 768, 12, 77, 49408


def _layer(name: str, outputs: int, inputs: int = 0, kernel: int = 0) -> Shapes:
    """Yield a convolution, or without `kernel` a linear layer, or without `inputs` a norm."""
    yield f"{name}.weight", tuple(filter(None, (outputs, inputs, kernel, kernel)))
    yield f"{name}.bias", (outputs,)


def unet(context: int, *, is_version_1: bool = False) -> Shapes:
    """Yield a UNet of one level. Version 1 projects with convolutions, and its own code needs a whole middle block."""
    kernel = int(is_version_1)
    yield from _layer("time_embed.0", _TIME, WIDTH)
    yield from _layer("time_embed.2", _TIME, _TIME)
    yield from _layer("input_blocks.0.0", WIDTH, _LATENT, 3)
    for block, inputs in (("input_blocks.1", WIDTH), ("output_blocks.0", 2 * WIDTH), ("output_blocks.1", 2 * WIDTH)):
        yield from _unet_residual(f"{block}.0", inputs)
        yield from _transformer(f"{block}.1", context, kernel)
    yield from _unet_residual("middle_block.0", WIDTH)
    if is_version_1:
        yield from _transformer("middle_block.1", context, kernel)
        yield from _unet_residual("middle_block.2", WIDTH)
    yield from _layer("out.0", WIDTH)
    yield from _layer("out.2", _LATENT, WIDTH, 3)


def _unet_residual(name: str, inputs: int) -> Shapes:
    yield from _layer(f"{name}.in_layers.0", inputs)
    yield from _layer(f"{name}.in_layers.2", WIDTH, inputs, 3)
    yield from _layer(f"{name}.emb_layers.1", WIDTH, _TIME)
    yield from _layer(f"{name}.out_layers.0", WIDTH)
    yield from _layer(f"{name}.out_layers.3", WIDTH, WIDTH, 3)
    if inputs != WIDTH:
        yield from _layer(f"{name}.skip_connection", WIDTH, inputs, 1)


def _transformer(name: str, context: int, kernel: int) -> Shapes:
    block = f"{name}.transformer_blocks.0"
    for norm in (f"{name}.norm", f"{block}.norm1", f"{block}.norm2", f"{block}.norm3"):
        yield from _layer(norm, WIDTH)
    for square in (f"{name}.proj_in", f"{name}.proj_out"):
        yield from _layer(square, WIDTH, WIDTH, kernel)
    for square in (f"{block}.attn1.to_out.0", f"{block}.attn2.to_out.0"):
        yield from _layer(square, WIDTH, WIDTH)
    for attention, source in (("attn1", WIDTH), ("attn2", context)):
        for projection, inputs in (("q", WIDTH), ("k", source), ("v", source)):
            yield f"{block}.{attention}.to_{projection}.weight", (WIDTH, inputs)
    yield from _layer(f"{block}.ff.net.0.proj", 8 * WIDTH, WIDTH)
    yield from _layer(f"{block}.ff.net.2", WIDTH, 4 * WIDTH)


def vae() -> Shapes:
    yield from _layer("quant_conv", 2 * _LATENT, 2 * _LATENT, 1)
    yield from _layer("post_quant_conv", _LATENT, _LATENT, 1)
    levels = list(enumerate(VAE_WIDTHS))
    yield from _vae_half("encoder", "down", levels, blocks=2, inputs=3, outputs=2 * _LATENT)
    yield from _vae_half("decoder", "up", levels[::-1], blocks=3, inputs=_LATENT, outputs=3)


def _vae_half(name: str, way: str, levels: list[tuple[int, int]], *, blocks: int, inputs: int, outputs: int) -> Shapes:
    width, widest = levels[0][1], max(VAE_WIDTHS)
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


def text_encoder() -> Shapes:
    yield "embeddings.token_embedding.weight", (VOCABULARY, TEXT_WIDTH)
    yield "embeddings.position_embedding.weight", (_TOKENS, TEXT_WIDTH)
    for layer in (f"encoder.layers.{number}" for number in range(_TEXT_LAYERS)):
        for projection in ("q", "k", "v", "out"):
            yield from _layer(f"{layer}.self_attn.{projection}_proj", TEXT_WIDTH, TEXT_WIDTH)
        for norm in ("layer_norm1", "layer_norm2"):
            yield from _layer(f"{layer}.{norm}", TEXT_WIDTH)
        yield from _layer(f"{layer}.mlp.fc1", 4 * TEXT_WIDTH, TEXT_WIDTH)
        yield from _layer(f"{layer}.mlp.fc2", TEXT_WIDTH, 4 * TEXT_WIDTH)
    yield from _layer("final_layer_norm", TEXT_WIDTH)
