"""Proves that xformers has loaded its native library, and that its default attention operators are correct."""

from proofs import attention, attention_libraries
from proofs.harness import Check, check, expect, options
from proofs.tensors import Tensor, dtypes

KERNELS = "(?i)flash|fmha"
# Its own operators, and the kernels in torch that it calls directly.
LAUNCHERS = r"^xformers\w*::|^aten::_\w+_attention_forward|fmha_forward"
BACKWARD_KERNELS = "flash_bwd_|FlashAttnBwd|fmha_cutlassB"
BACKWARD_LAUNCHERS = r"^xformers\w*::.*(bwd|backward)|^aten::_\w+_attention_backward"
# Its fp32 kernel multiplies in three passes of TF32.
FLOAT32_LIMIT = 1e-4


def main() -> None:
    device = attention.open_gpu()
    with check("library"):
        from xformers import _cpp_lib

        # A wheel for another torch imports, with a warning.
        failure = _cpp_lib._cpp_library_load_exception
        expect(
            not failure, f"{' '.join(str(failure).split()).partition(' Please')[0]}: {failure and failure.__cause__}"
        )
        from xformers.ops import fmha

    attend = attention_libraries.xformers(options())

    def name_operator(result: Check, q: Tensor, causal: bool) -> None:
        inputs = fmha.Inputs(q, q, q, attn_bias=attention_libraries.xformers_mask(causal))
        operator = fmha.dispatch._dispatch_fw(inputs, False).NAME
        result.kernel = f"{operator} {result.kernel or ''}".strip()
        if options()["arch"] in options()["fa3"] and result.dtype != "float32":
            expect(operator.startswith("fa3F"), f"xformers selected {operator}, not FA3")

    for dtype in dtypes(device):
        limit = FLOAT32_LIMIT if dtype == "float32" else None
        attention.prove(device, dtype, attend, KERNELS, limit, name_operator, launchers=LAUNCHERS)
        attention.prove_gradients(device, dtype, attend, BACKWARD_KERNELS, limit, launchers=BACKWARD_LAUNCHERS)


main()
