import flash_attn_2_cuda
from faulty import FAULT, attend, with_backward
from torch import Tensor, library


# As in the real library, an operator hides the call of the native module.
@library.custom_op("flash_attn::_flash_attn_forward", mutates_args=())
def _forward(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
    if FAULT == "another kernel":
        return attend("", q, k, v, causal)
    return flash_attn_2_cuda.fwd(q, k, v, causal)


def flash_attn_func(q, k, v, causal):
    return with_backward(_forward, flash_attn_2_cuda.bwd)(q, k, v, causal)
