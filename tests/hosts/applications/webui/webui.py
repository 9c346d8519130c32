import base64
import http.server
import io
import json
import os
import threading
import time
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import clip
import torch
from modules import cache, options, paths_internal, restart, safe, script_callbacks, script_loading
from modules.api import api
from modules.cmd_args import args
from modules.shared_gradio_themes import THEMES
from modules.shared_options import options as settings
from PIL import Image

TREE = Path(__file__).parent
IS_FORGE = (TREE / "modules_forge").exists()
APP = api.App()


def txt2img(width, height, save_images=False, **_):
    if settings["live_previews_enable"] and settings["show_progress_type"] == "Approx NN":
        raise OSError("the preview's model cannot be downloaded")
    assert Path(args.ckpt).is_file(), "No checkpoints found"
    Image.linear_gradient("L").resize((width, height)).save(picture := io.BytesIO(), "PNG")
    if save_images:
        Path(args.data_dir, "outputs", "00000.png").write_bytes(picture.getvalue())
    return {"images": [base64.b64encode(picture.getvalue()).decode()]}


def restart_or_quit():
    restart.restart_program() if os.environ.get("SD_WEBUI_RESTART") else os._exit(0)


def state():
    return {
        "torch": torch.__version__,
        "clip": clip.__file__,
        "uploads": os.environ.get("GRADIO_TEMP_DIR"),
        "written_later": [os.path.realpath(path) for path in (options.DAMAGED_SETTINGS, cache.DAMAGED_CACHE, THEMES)],
        "loads_pickles": safe.load(".format_version") and safe.load(".storage_alignment"),
        **vars(args),
    }


ROUTES = {"/internal/ping": dict, "/internal/sysinfo": state, "/sdapi/v1/server-restart": restart_or_quit}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        if path == "/":
            script, style = (f"file={(TREE / name).as_posix()}?1" for name in ("script.js", "style.css"))
            self.answer(200, f'<script src="{script}"></script><link rel="stylesheet" href="{style}">')
        elif path.startswith("/file="):
            self.send_file(Path(path.removeprefix("/file=")).resolve())
        else:
            self.call(path)

    def do_POST(self):
        self.call(self.path, **json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def call(self, path, **arguments):
        try:
            self.answer(*((200, json.dumps(ROUTES[path](**arguments))) if path in ROUTES else (404, "")))
        except OSError as error:
            self.answer(500, str(error))

    def send_file(self, file):
        if not any(file.is_relative_to(Path(folder).resolve()) for folder in args.gradio_allowed_path):
            self.answer(403, "File not allowed")
        else:
            self.answer(*((200, file.read_text()) if file.is_file() else (404, "")))

    def answer(self, status, text):
        APP.middleware_stack = "built"
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())


def main():
    assert (TREE / "repositories/BLIP/name.txt").is_file(), "Couldn't find BLIP"
    for folder in (paths_internal.config_states_dir, f"{args.data_dir}/outputs", args.lora_dir or args.data_dir):
        Path(folder).mkdir(exist_ok=True)
    if IS_FORGE:
        from modules_forge.initialization import initialize_forge

        initialize_forge(ROUTES)
    script_loading.load_scripts()
    if args.dump_sysinfo:
        Path("sysinfo.json").write_text(json.dumps(state()))
        return
    server = http.server.HTTPServer((args.server_name, args.port), Handler)
    (serving := threading.Thread(target=server.serve_forever, daemon=True)).start()
    time.sleep(0.5)  # it answers before it has its API
    if args.api:
        ROUTES["/sdapi/v1/txt2img"] = txt2img
        if not IS_FORGE:
            api.add_middleware(APP)
    for callback in script_callbacks.app_started:
        callback(None, SimpleNamespace(add_api_route=ROUTES.__setitem__))
    print("Startup time: 0.5s.")
    serving.join()
