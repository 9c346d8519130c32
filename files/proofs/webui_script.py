"""The proof's extension. When a WebUI loads it, it multiplies matrices on the device that the WebUI has chosen."""

import json
import os
from pathlib import Path

import torch
from modules import devices

_factor = torch.randn(256, 256)
_reference = _factor.double() @ _factor.double()
_found = _factor.to(devices.device) @ _factor.to(devices.device)
_report = {
    "device": _found.device.type,
    "torch": torch.__version__,
    "error": float((_found.cpu().double() - _reference).norm() / _reference.norm()),
}
Path(os.environ["LABRIG_REPORT"]).write_text(json.dumps(_report), encoding="utf-8")
