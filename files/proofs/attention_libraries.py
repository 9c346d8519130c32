"""Calls each attention library in the same way: with q, k and v as (batch, tokens, heads, head size), and `causal`."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

import torch
from torch.nn import functional

from proofs.tensors import Tensor

Attend = Callable[[Tensor, Tensor, Tensor, bool], Tensor]

_FLASH_ATTN_MODULES = {"3": "flash_attn_interface", "4": "flash_attn.cute"}


def heads_first(function: Callable[..., Tensor]) -> Attend:
    """Adapt a function that takes the arguments of torch's `scaled_dot_product_attention`."""

    def attend(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
        return function(*(tensor.transpose(1, 2) for tensor in (q, k, v)), is_causal=causal).transpose(1, 2)

    return attend


def torch_attention(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
    return heads_first(functional.scaled_dot_product_attention)(q, k, v, causal)


def flash_attn(options: Mapping[str, Any]) -> Attend:
    function = import_module(_FLASH_ATTN_MODULES.get(options["kernels"], "flash_attn")).flash_attn_func

    def attend(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
        result = function(q, k, v, causal=causal)
        return result[0] if isinstance(result, tuple) else result

    return attend


def xformers(_: Mapping[str, Any]) -> Attend:
    from xformers.ops import fmha

    return lambda q, k, v, causal: fmha.memory_efficient_attention(q, k, v, attn_bias=xformers_mask(causal))


def xformers_mask(causal: bool) -> object:
    from xformers.ops import fmha

    return fmha.attn_bias.LowerTriangularMask() if causal else None


def sageattention(options: Mapping[str, Any]) -> Attend:
    if options["series"] == 3:
        from sageattn3 import sageattn3_blackwell

        return heads_first(sageattn3_blackwell)

    from sageattention import sageattn

    return lambda q, k, v, causal: sageattn(q, k, v, tensor_layout="NHD", is_causal=causal)


# By the name of the library's proof. Each function takes that proof's options.
LOADERS = {"flash_attn": flash_attn, "xformers": xformers, "sageattention": sageattention}


def gradients(attend: Attend, q: Tensor, k: Tensor, v: Tensor, upstream: Tensor, causal: bool) -> tuple[Tensor, ...]:
    """Run the forward and the backward pass, and return the gradients of q, k and v. `upstream` is the output's."""
    inputs = [tensor.detach().requires_grad_() for tensor in (q, k, v)]
    # Otherwise the backward pass of a GPU runs in another thread, where a proof's trace does not see it.
    with torch.autograd.set_multithreading_enabled(False):
        return tuple(torch.autograd.grad(attend(inputs[0], inputs[1], inputs[2], causal), inputs, upstream))
