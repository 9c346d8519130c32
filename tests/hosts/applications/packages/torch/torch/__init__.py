"""A stand-in for torch, for tests where the real package is too large. A tensor has a device, and no numbers."""

import contextlib
import importlib.metadata
import sys
from types import SimpleNamespace as Names

__version__ = importlib.metadata.version("torch")
float32, float16, bfloat16 = "float32", "float16", "bfloat16"
version = Names(cuda="13.0" if "+cu" in __version__ else None, hip=None)
cuda = Names(
    is_available=lambda: bool(version.cuda),
    mem_get_info=lambda: (8 << 30, 8 << 30),
    get_device_name=lambda: "a stand-in",
    is_bf16_supported=lambda **_: False,
    synchronize=lambda: None,
)


def device(kind):
    return Names(type=kind)


class Tensor:
    def __init__(self, kind="cpu"):
        self.device = device(kind)

    def to(self, target, *_):
        return Tensor(getattr(target, "type", target))

    def cpu(self):
        return Tensor()

    def _same(self, *_):
        return self

    detach = double = softmax = cumsum = norm = transpose = __matmul__ = __add__ = __sub__ = _same
    __mul__ = __truediv__ = requires_grad_ = _same
    mT = property(_same)

    def __float__(self):
        return 0.0


def first(tensor, *_, **__):
    return tensor


def tensor(*_, device="cpu"):
    return Tensor(device)


def manual_seed(_):
    pass


def _events():
    fields = {
        "name": "flash_fwd_kernel flash_bwd_kernel nms",
        "self_cpu_time_total": 1,
        "time_range": Names(elapsed_us=lambda: 1),
    }
    return [Names(device_type=Names(name=kind), **fields) for kind in ("CPU", "CUDA")]


def stack(tensors):
    return tensors[0]


randn = tensor
autograd = Names(grad=lambda output, inputs, upstream: inputs, set_multithreading_enabled=contextlib.nullcontext)
profiler = Names(
    ProfilerActivity=Names(CPU="CPU", CUDA="CUDA"),
    supported_activities=lambda: ["CPU", "CUDA"],
    profile=lambda activities: contextlib.nullcontext(Names(events=_events)),
)
nn = sys.modules["torch.nn"] = Names(functional=Names(scaled_dot_product_attention=first, conv2d=first))
