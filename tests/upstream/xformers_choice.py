"""Prints the operator that xformers selects for each dtype, on a simulated GPU."""

import json
import sys

import torch
from torch._subclasses.fake_tensor import FakeTensorMode

torch.cuda.get_device_capability = lambda *_: divmod(int(sys.argv[1].removeprefix("sm_")), 10)


def main():
    from xformers.ops import fmha

    chosen = {}
    with FakeTensorMode():
        for dtype in ("float16", "bfloat16", "float32"):
            q = torch.empty(1, 1024, 16, 64, dtype=getattr(torch, dtype), device="cuda")
            try:
                inputs = fmha.Inputs(q, q, q, attn_bias=fmha.attn_bias.LowerTriangularMask())
                chosen[dtype] = fmha.dispatch._dispatch_fw(inputs, False).NAME.partition("F")[0]
            except NotImplementedError:
                chosen[dtype] = None
    print(json.dumps(list(chosen.values())))


main()
