"""Proves that SageAttention computes attention as well as its quantisation allows, with its own kernel."""

from proofs import attention
from proofs.harness import check, options
from proofs.tensors import Tensor

# Each series' kernels and error limit. Series 1 has 8-bit scores, 2 also 8-bit values, and 3 has 4 bits throughout.
SERIES = {1: ("^_attn_fwd", 0.04), 2: ("^_attn_fwd|qk_int8?_sv", 0.08), 3: ("compute_attn_ws", 0.3)}
# The calls that launch those kernels.
LAUNCHERS = {1: "^_attn_fwd", 2: "^_attn_fwd|qk_int8?_sv", 3: r"fp4attn_cuda\.fwd"}


def load(series: int) -> attention.Attend:
    if series < 3:
        from sageattention import sageattn

        return lambda q, k, v, causal: sageattn(q, k, v, tensor_layout="NHD", is_causal=causal)

    from sageattn3 import sageattn3_blackwell

    def attend(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
        return sageattn3_blackwell(*(tensor.transpose(1, 2) for tensor in (q, k, v)), is_causal=causal).transpose(1, 2)

    return attend


def main() -> None:
    device, series = attention.open_gpu(), options()["series"]
    with check("import"):
        attend = load(series)
    for dtype in attention.half_types(device):
        attention.prove(device, dtype, attend, *SERIES[series], launchers=LAUNCHERS[series])


main()
