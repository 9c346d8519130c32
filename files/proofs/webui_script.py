"""The proof's extension. It multiplies matrices on the WebUI's device, and lists the built-in extensions."""

import json
import os
import threading
from pathlib import Path
from typing import Any

import torch
from modules import devices, extensions, script_callbacks, script_loading


def _report() -> dict[str, Any]:
    factor = torch.randn(256, 256)
    reference = factor.double() @ factor.double()
    found = factor.to(devices.device) @ factor.to(devices.device)
    error = float((found.cpu().double() - reference).norm() / reference.norm())
    return {"device": found.device.type, "torch": torch.__version__, "error": error}


def _built_in_extensions() -> dict[str, bool]:
    """Return whether each has loaded all its scripts. Before version 1.9, the WebUI kept no list of them."""
    if (loaded := getattr(script_loading, "loaded_scripts", None)) is None:
        return {}
    return {
        extension.name: all(script.path in loaded for script in extension.list_files("scripts", ".py"))
        for extension in extensions.active()
        if extension.is_builtin
    }


def _end_with_the_server(crash: threading.ExceptHookArgs) -> None:
    """Forge serves from a thread, and would wait for ever once that thread has crashed."""
    threading.__excepthook__(crash)
    if crash.thread and "webui_worker" in crash.thread.name:
        os._exit(1)


threading.excepthook = _end_with_the_server
script_callbacks.on_app_started(lambda _, app: app.add_api_route("/labrig/extensions", _built_in_extensions))
Path(os.environ["LABRIG_REPORT"]).write_text(json.dumps(_report()), encoding="utf-8")
