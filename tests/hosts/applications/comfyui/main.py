"""A stand-in for ComfyUI. It treats its flags, folders, database and custom nodes as releases 0.3.64 to 0.33 do."""

import http.server
import json
import logging
import os
import runpy
import sqlite3
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import humanize
import requests  # noqa: F401 (0.3.64 imports this package, and does not require it)
from comfy import model_management
from comfy.cli_args import args
from server import Api

logging.basicConfig(level=args.verbose, format="[%(levelname)s] %(message)s")
base = Path(args.base_directory or Path(__file__).parent)
paths = {"custom_nodes": [base / "custom_nodes"], "checkpoints": [base / "models/checkpoints"]}
for config in map(Path, args.extra_model_paths_config):
    for section in json.loads(config.read_text(encoding="utf-8")).values():
        for kind, path in section.items():
            paths.setdefault(kind, []).append(config.parent / path)

loaded, classes, scripts = [], {}, {}
for node in [folder / name for folder in paths["custom_nodes"] for name in os.listdir(folder)]:  # noqa: PTH208
    if node.suffix == ".py" or (node.is_dir() and node.name != "__pycache__"):
        try:
            module = runpy.run_path(str(node / "__init__.py" if node.is_dir() else node))
            classes |= module.get("NODE_CLASS_MAPPINGS", {})
            scripts |= {f"/extensions/{node.name}/{file.name}": file for file in node.glob("web/*.js")}
            loaded.append(node.name)
        except Exception as error:
            logging.warning(f"Cannot import {node} module for custom nodes: {error}")
        logging.info(f"   0.0 seconds{'' if node.name in loaded else ' (IMPORT FAILED)'}: {node}")

try:
    sqlite3.connect(args.database_url.removeprefix("sqlite:///")).execute("create table if not exists assets (id)")
except sqlite3.Error as error:
    logging.error(f"Failed to initialize database: {error}")  # ComfyUI goes on without

output = Path(args.output_directory or base / "output")
output.mkdir(exist_ok=True)
with (output / "starts.txt").open("a") as starts:
    print("started", file=starts)

device = model_management.get_torch_device().type
state = {
    "devices": [{"name": device, "type": device}],
    "nodes": sorted(loaded),
    "checkpoints": [file.name for folder in paths["checkpoints"] for file in folder.glob("*")],
    "humanize": humanize.__version__,
    "manager": args.enable_manager and bool(find_spec("cowsay")),
    "preview": args.preview_method,
    "python": sys.executable,
    "release": "first",
}
if args.quick_test_for_ci:
    print(json.dumps(state))
else:
    api = partial(Api, state=state, paths=paths, classes=classes, scripts=scripts, output=output)
    http.server.HTTPServer((args.listen, args.port), api).serve_forever()
