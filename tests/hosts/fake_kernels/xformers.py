import sys
from functools import partial
from types import SimpleNamespace as Namespace

from faulty import attend, differentiate, with_backward

_attend = with_backward(partial(attend, "fmha_cutlassF"), partial(differentiate, "fmha_cutlassB"))
_cpp_lib = Namespace(_cpp_library_load_exception=None)
fmha = Namespace(
    memory_efficient_attention=lambda q, k, v, attn_bias: _attend(q, k, v, bool(attn_bias)),
    attn_bias=Namespace(LowerTriangularMask=object),
    Inputs=lambda *_, **__: None,
    dispatch=Namespace(_dispatch_fw=lambda *_: Namespace(NAME="cutlassF")),
)
sys.modules["xformers.ops"] = Namespace(fmha=fmha)
