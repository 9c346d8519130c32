"""A stand-in for an attention library's kernel, with the fault that FAULT names."""

import os
import time

import torch

FAULT = os.environ["FAULT"]


def attend(kernel, q, k, v, causal):
    if FAULT == "crash":
        os.abort()
    if FAULT == "hang":
        time.sleep(600)
    if FAULT == "little memory" and q.shape[1] > 256:
        raise torch.cuda.OutOfMemoryError("CUDA out of memory. Tried to allocate 48.00 GiB")
    device, dtype = q.device, q.dtype
    q, k, v = (
        tensor.transpose(1, 2).to("cpu" if FAULT.startswith("on the processor") else device).float()
        for tensor in (q, k, v)
    )
    with torch.profiler.record_function("somebody else's kernel" if FAULT == "another kernel" else kernel):
        if FAULT == "torch's attention":
            result = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=causal)
        else:
            result = _by_hand(q, k, v, causal and FAULT != "no mask")
    result = result.transpose(1, 2).to(dtype) * (1.1 if FAULT == "wrong" else 1)
    return result.to({"elsewhere": "meta", "on the processor": "cpu"}.get(FAULT, device))


def _by_hand(q, k, v, causal):
    """Compute attention without torch's attention or softmax, which the proofs treat as fallbacks."""
    mask = torch.full((q.shape[2],) * 2, -torch.inf if causal else 0.0, device=q.device).triu(1)
    heads = []  # on a CPU, it is quicker to compute the heads separately
    for queries, keys, values in zip(q[0], k[0], v[0], strict=True):
        scores = torch.addmm(mask, queries / 8, keys.T)
        weights = scores.sub_(scores.amax(-1, keepdim=True)).clamp_(min=-60).exp_()
        sums = weights @ values
        heads.append((sums.half() if FAULT == "fp16 sums" else sums) / weights.sum(-1, keepdim=True))
    return torch.stack(heads)[None]


def differentiate(kernel, q, k, v, upstream, causal):
    """Return the gradients of q, k and v, from their formulas."""
    if FAULT == "no backward":
        raise RuntimeError("This flash attention build does not support backward.")
    if FAULT == "broken backward":
        raise RuntimeError("CUDA error: invalid argument")
    dtype = q.dtype
    q, k, v, upstream = (tensor[0].transpose(0, 1).float() for tensor in (q, k, v, upstream))
    is_masked = causal and FAULT != "no mask in backward"
    mask = torch.full((q.shape[1],) * 2, -torch.inf if is_masked else 0.0).triu(1)
    heads = []
    with torch.profiler.record_function("somebody else's kernel" if FAULT == "another backward" else kernel):
        for queries, keys, values, above in zip(q, k, v, upstream, strict=True):
            weights = torch.addmm(mask, queries / 8, keys.T).clamp_(min=-60).exp_()
            weights /= weights.sum(-1, keepdim=True)
            by_weight = above @ values.T
            by_score = weights * (by_weight - (by_weight * weights).sum(-1, keepdim=True)) / 8
            heads.append(
                [by_score @ keys, by_score.T @ queries * (1.1 if FAULT == "wrong dk" else 1), weights.T @ above]
            )
    return [torch.stack(gradient, dim=1)[None].to(dtype) for gradient in zip(*heads, strict=True)]


def with_backward(forward, backward):
    """Return a function of q, k, v and `causal` whose gradients come from `backward`."""

    class Attention(torch.autograd.Function):
        @staticmethod
        def forward(context, q, k, v, causal):
            context.inputs, context.causal = (q, k, v), causal
            return forward(q, k, v, causal)

        @staticmethod
        def backward(context, upstream):
            return *backward(*context.inputs, upstream, context.causal), None

    return Attention.apply
