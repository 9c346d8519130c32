"""Proves that flash-attn 2, 3 or 4 computes attention correctly, with its own kernel."""

from importlib import import_module

from proofs import attention
from proofs.harness import check, options
from proofs.tensors import Tensor

# The module, its kernels, and the calls that launch them. torch has a copy of flash-attn 2's kernels, in a namespace
# of its own.
VARIANTS = {
    "cuda": ("flash_attn", r"^(?!.*pytorch_flash).*flash_fwd_(splitkv_)?kernel", "^flash_attn_2"),
    "ck": ("flash_attn", "FmhaFwd", "^flash_attn_2"),
    "triton": ("flash_attn", "attn_fwd", r"^\w*attn_fwd"),
    "3": ("flash_attn_interface", "FlashAttnFwd", r"^flash_attn_3(::|_cuda\.)fwd"),
    "4": ("flash_attn.cute", "FlashAttentionForward", r"^flash_attn\.cute\..*(fwd|forward)"),
}


def main() -> None:
    device = attention.open_gpu()
    module, kernels, launchers = VARIANTS[options()["kernels"]]
    with check("import"):
        function = import_module(module).flash_attn_func

    def attend(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
        result = function(q, k, v, causal=causal)
        return result[0] if isinstance(result, tuple) else result

    for dtype in attention.half_types(device):
        attention.prove(device, dtype, attend, kernels, launchers=launchers)


main()
