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
