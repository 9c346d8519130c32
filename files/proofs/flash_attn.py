"""Proves that flash-attn 2, 3 or 4 computes attention correctly, and 2 and 3 its gradients, with their own kernels."""

from proofs import attention, attention_libraries
from proofs.harness import Unsupported, check, options

# The kernels, and the calls that launch them. torch has a copy of flash-attn 2's kernels, in a namespace of its own.
FORWARD = {
    "cuda": (r"^(?!.*pytorch_flash).*flash_fwd_(splitkv_)?kernel", "^flash_attn_2"),
    "ck": ("FmhaFwd", "^flash_attn_2"),
    "triton": ("attn_fwd", r"^\w*attn_fwd"),
    "3": ("FlashAttnFwd", r"^flash_attn_3(::|_cuda\.)fwd"),
    "4": ("FlashAttentionForward", r"^flash_attn\.cute\..*(fwd|forward)"),
}
BACKWARD = {
    "cuda": (r"^(?!.*pytorch_flash).*flash_bwd_", r"^flash_attn_2\w*\.bwd"),
    "ck": ("FmhaBwd", r"^flash_attn_2\w*\.bwd"),
    "triton": ("bwd", r"^\w*bwd\w*$"),
    "3": ("FlashAttnBwd", r"^flash_attn_3(::|_cuda\.)bwd"),
}


def main() -> None:
    device, variant = attention.open_gpu(), options()["kernels"]
    with check("import"):
        attend = attention_libraries.flash_attn(options())
    kernels, launchers = FORWARD[variant]
    for dtype in attention.half_types(device):
        attention.prove(device, dtype, attend, kernels, launchers=launchers)
    if variant not in BACKWARD:
        with check("gradients"):
            raise Unsupported(f"labrig does not check the backward pass of flash-attn {variant}")
        return
    kernels, launchers = BACKWARD[variant]
    for dtype in attention.half_types(device):
        attention.prove_gradients(device, dtype, attend, kernels, launchers=launchers)


main()
