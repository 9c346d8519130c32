"""Records what a piece of work calls, as seen from Python. This needs neither the profiler nor the vendor's tracing."""

import re
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import torch

# torch's attention is one of these operators, or a softmax between two matrix products.
TORCH_ATTENTION = r"^aten::_?(scaled_dot_product|(safe_)?softmax)"


@dataclass
class Trace:
    """The calls that the work made.

    triton: Triton's kernels by their bare names, such as `_attn_fwd`
    operators: torch's operators and those that libraries register, such as `aten::mm`, with the size of their inputs
    native, python: functions with their modules, such as `flash_attn_2_cuda.fwd`
    copies_to_cpu: whether an operator took floating-point data from the GPU to the CPU
    """

    triton: list[str] = field(default_factory=list)
    operators: dict[str, int] = field(default_factory=dict)
    native: list[str] = field(default_factory=list)
    python: list[str] = field(default_factory=list)
    copies_to_cpu: bool = False

    def launches(self) -> list[str]:
        """Return Triton's kernels and then the operators, with the operator that had the largest inputs first."""
        return [*self.triton, *sorted(self.operators, key=self.operators.__getitem__, reverse=True)]

    def find(self, pattern: str) -> str | None:
        """Return the matching call that is closest to a kernel."""
        return next((name for name in (*self.launches(), *self.native, *self.python) if re.search(pattern, name)), None)


def trace_of(work: Callable[[], object]) -> Trace | None:
    """Trace `work`, which has run once already. Return None if tracing fails, which is no fault of the work."""
    trace, former = Trace(), sys.getprofile()
    try:
        with _operator_recorder(trace):
            torch.empty(0)  # the first operator imports much of torch, which is slow while every call is recorded
            trace.operators.clear()
            sys.setprofile(_call_recorder(trace))
            try:
                work()
            finally:
                sys.setprofile(former)
    except Exception:
        traceback.print_exc()
        return None
    return trace


def _call_recorder(trace: Trace) -> Callable[[FrameType, str, Any], None]:
    def record(frame: FrameType, event: str, function: Any) -> None:
        if event == "c_return":
            trace.native.append(f"{function.__module__}.{function.__name__}")
        elif event == "call":
            name = f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}"
            trace.python.append(name)
            if name == "triton.runtime.jit.run":
                trace.triton.append(frame.f_locals["self"].fn.__name__)

    return record


def _operator_recorder(trace: Trace) -> Any:
    from torch.utils._python_dispatch import TorchDispatchMode

    class Recorder(TorchDispatchMode):  # type: ignore[misc]
        def __torch_dispatch__(self, operator: Any, _: Any, arguments: Any = (), keywords: Any = None) -> Any:
            name, keywords = operator._schema.name, keywords or {}
            inputs = list(_tensors_in([*arguments, *keywords.values()]))
            is_on_gpu = any(tensor.is_cuda for tensor in inputs)
            if operator.namespace in ("aten", "prim", "profiler") or not inputs:
                result = operator(*arguments, **keywords)
            else:
                # A library's operator could fall back on the inside, where a mode is normally switched off.
                backend = torch._C.DispatchKey.CUDA if is_on_gpu else torch._C.DispatchKey.CPU
                with self:
                    result = operator.redispatch(torch._C.DispatchKeySet(backend), *arguments, **keywords)
            if not operator.is_view:
                trace.operators[name] = max(trace.operators.get(name, 0), sum(tensor.numel() for tensor in inputs))
            if is_on_gpu and any(map(_is_data_on_cpu, _tensors_in(result))):
                trace.copies_to_cpu = True
            return result

    return Recorder()


def _tensors_in(value: Any) -> Iterator[Any]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _tensors_in(item)


def _is_data_on_cpu(tensor: Any) -> bool:
    """Return whether this is floating-point data on the CPU. GPU code keeps lengths, seeds and scalars there too."""
    return bool(tensor.device.type == "cpu" and tensor.is_floating_point() and tensor.numel() > 1)
