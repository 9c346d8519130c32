"""A stand-in for the WebUIs, with only their flags, folders, loading of extensions and /internal/ping."""

import http.server
import json
import os
import runpy
import sys
from pathlib import Path

import clip
import torch
from modules.cmd_args import args

tree = Path(__file__).parent
if not args.skip_prepare_environment:
    sys.exit("Installing torch and torchvision")
assert (tree / "repositories/BLIP/name.txt").is_file(), "Couldn't find BLIP"
for folder in (tree / "config_states", Path(args.data_dir, "outputs"), Path(args.lora_dir or args.data_dir)):
    folder.mkdir(exist_ok=True)
for script in Path(args.data_dir).glob("extensions/*/scripts/*.py"):
    runpy.run_path(str(script))


class Api(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path == "/internal/ping" else 404)
        self.end_headers()
        self.wfile.write(b"{}")


if args.dump_sysinfo:
    uploads = os.environ.get("GRADIO_TEMP_DIR")
    print(json.dumps({"torch": torch.__version__, "clip": clip.__file__, "uploads": uploads, **vars(args)}))
else:
    http.server.HTTPServer((args.server_name, args.port), Api).serve_forever()
