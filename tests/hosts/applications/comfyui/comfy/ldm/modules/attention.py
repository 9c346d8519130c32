import logging

import torch
from comfy.cli_args import args


def attention_pytorch(q, k, v, heads, **_):
    return torch.nn.functional.scaled_dot_product_attention(q, k, v)


def attention_sub_quad(q, k, v, heads, **_):
    return (q @ k.mT / 8).softmax(-1) @ v


def attention_flash(q, k, v, heads, **_):
    from flash_attn import flash_attn_func

    try:
        return flash_attn_func(*(tensor.transpose(1, 2) for tensor in (q, k, v)), softmax_scale=None).transpose(1, 2)
    except Exception as error:
        logging.warning(f"Flash Attention failed, using default SDPA: {error}")
        return attention_pytorch(q, k, v, heads)


optimized_attention = attention_pytorch if args.use_pytorch_cross_attention else attention_sub_quad
if args.use_flash_attention:
    optimized_attention = attention_flash
