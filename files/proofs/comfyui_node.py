"""The proof's custom node. When ComfyUI loads it, it runs the attention function that ComfyUI's models would use."""

import json
import logging
import os
import sys
from contextlib import redirect_stderr
from functools import partial
from importlib import import_module
from io import StringIO
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from comfy import model_management
from comfy.ldm.modules.attention import optimized_attention
from torch.nn import functional

_HEADS, _TOKENS, _WIDTH = 8, 1024, 64
_REPORT = Path(os.environ["LABRIG_REPORT"])


class Widen:
    """Pads a text encoder's output to the width that the proof's UNet takes, whose own encoder is much larger."""

    CATEGORY, FUNCTION, RETURN_TYPES = "labrig", "widen", ("CONDITIONING",)

    @classmethod
    def INPUT_TYPES(cls) -> dict[str, Any]:
        return {"required": {"conditioning": ("CONDITIONING",), "width": ("INT", {})}}

    def widen(self, conditioning: Any, width: int) -> tuple[Any]:
        return ([[functional.pad(text, (0, width - text.shape[-1])), {}] for text, _ in conditioning],)


NODE_CLASS_MAPPINGS = {"LabrigWiden": Widen}


def _trace_of(work: Any) -> Any:
    """Call `proofs.tracing.trace_of`. This file runs as a copy elsewhere, and the proofs are beside the report."""
    sys.path.insert(0, str(_REPORT.parent))
    try:
        with redirect_stderr(StringIO()):  # the trace is optional, and its traceback would pass for ComfyUI's error
            return import_module("proofs.tracing").trace_of(work)
    finally:
        sys.path.remove(str(_REPORT.parent))


def attend() -> dict[str, Any]:
    device = model_management.get_torch_device()
    dtype = "float32" if device.type == "cpu" else "float16"
    q, k, v = (torch.randn(1, _HEADS, _TOKENS, _WIDTH).to(device, getattr(torch, dtype)) for _ in range(3))
    torch_attention = functional.scaled_dot_product_attention
    reference = torch_attention(*(tensor.cpu().double() for tensor in (q, k, v)))

    # Where a library fails, ComfyUI logs that and calls torch's attention. The result is right all the same.
    warnings = BufferingHandler(capacity=1000)
    warnings.setLevel(logging.WARNING)
    logging.getLogger().addHandler(warnings)
    work = partial(optimized_attention, q, k, v, _HEADS, skip_reshape=True, skip_output_reshape=True)
    with mock.patch.object(functional, "scaled_dot_product_attention", wraps=torch_attention) as watched:
        found = work()
    logging.getLogger().removeHandler(warnings)
    trace = _trace_of(work)
    return {
        "function": optimized_attention.__name__,
        "dtype": dtype,
        "used_torch": watched.called or bool(trace and trace.find("^aten::_?scaled_dot_product")),
        "used_cpu": found.device.type != device.type or bool(trace and trace.copies_to_cpu),
        "complaints": [record.getMessage() for record in warnings.buffer],
        "error": float((found.cpu().double() - reference).norm() / reference.norm()),
    }


_REPORT.write_text(json.dumps(attend()), encoding="utf-8")
