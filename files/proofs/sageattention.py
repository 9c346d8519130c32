"""Proves that SageAttention computes attention as well as its quantisation allows, with its own kernel."""

from proofs import attention, attention_libraries
from proofs.harness import check, options

# Each series' kernels and error limit. Series 1 has 8-bit scores, 2 also 8-bit values, and 3 has 4 bits throughout.
SERIES = {1: ("^_attn_fwd", 0.04), 2: ("^_attn_fwd|qk_int8?_sv", 0.08), 3: ("compute_attn_ws", 0.3)}
# The calls that launch those kernels.
LAUNCHERS = {1: "^_attn_fwd", 2: "^_attn_fwd|qk_int8?_sv", 3: r"fp4attn_cuda\.fwd"}


def main() -> None:
    device, series = attention.open_gpu(), options()["series"]
    with check("import"):
        attend = attention_libraries.sageattention(options())
    for dtype in attention.half_types(device):
        attention.prove(device, dtype, attend, *SERIES[series], launchers=LAUNCHERS[series])


main()
