"""A stand-in for ComfyUI, with only its flags, folders, loading of custom nodes and /system_stats."""

import http.server
import json
import logging
import os
import runpy
from pathlib import Path

import humanize
from comfy import model_management
from comfy.cli_args import args

logging.basicConfig(level=logging.INFO, format="%(message)s")
base = Path(args.base_directory or Path(__file__).parent)
paths = {"custom_nodes": [base / "custom_nodes"], "checkpoints": [base / "models/checkpoints"]}
for config in map(Path, args.extra_model_paths_config):
    for section in json.loads(config.read_text(encoding="utf-8")).values():
        top = config.parent / os.path.expandvars(section.pop("base_path", ""))
        for kind, path in section.items():
            paths.setdefault(kind, []).append(top / path)

loaded = []
for node in [folder / name for folder in paths["custom_nodes"] for name in os.listdir(folder)]:  # noqa: PTH208
    if node.suffix == ".py" or (node.is_dir() and node.name != "__pycache__"):
        try:
            runpy.run_path(str(node / "__init__.py" if node.is_dir() else node))
            loaded.append(node.name)
        except Exception as error:
            logging.warning(f"Cannot import {node} module for custom nodes: {error}")
        logging.info(f"   0.0 seconds{'' if node.name in loaded else ' (IMPORT FAILED)'}: {node}")

(base / "output").mkdir(exist_ok=True)
with (base / "output/starts.txt").open("a") as starts:
    print("started", file=starts)

device = model_management.get_torch_device().type
state = {
    "devices": [{"name": device, "type": device}],
    "nodes": sorted(loaded),
    "checkpoints": [file.name for folder in paths["checkpoints"] for file in folder.glob("*")],
    "humanize": humanize.__version__,
    "preview": args.preview_method,
    "release": "first",
}


class Api(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path == "/system_stats" else 404)
        self.end_headers()
        self.wfile.write(json.dumps(state).encode())


if args.quick_test_for_ci:
    print(json.dumps(state))
else:
    http.server.HTTPServer((args.listen, args.port), Api).serve_forever()
