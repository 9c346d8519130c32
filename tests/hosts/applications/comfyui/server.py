"""The stand-in's page and API. Its pictures are noise, whatever the model."""

import http.server
import json
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from PIL import Image
from safetensors import safe_open

STOCK = "CheckpointLoaderSimple CLIPLoader CLIPTextEncode EmptyLatentImage KSampler VAEDecode SaveImage"
WEB = Path(__file__).with_name("web")
HISTORY = {}


class Api(http.server.BaseHTTPRequestHandler):
    def __init__(self, *request, **application):
        vars(self).update(application)
        self.known = [*STOCK.split(), *self.classes]
        super().__init__(*request)

    def do_GET(self):
        url = urlsplit(self.path)
        documents = {"/system_stats": self.state, "/extensions": list(self.scripts), "/object_info": self.known}
        documents["/history/job"] = HISTORY
        files = {"/": WEB / "index.html", **{f"/{file.name}": file for file in WEB.iterdir()}, **self.scripts}
        files["/view"] = self.output / parse_qs(url.query).get("filename", [""])[0]
        if url.path in documents:
            self.answer(200, json.dumps(documents[url.path]).encode())
        elif url.path in files and files[url.path].is_file():
            self.answer(200, files[url.path].read_bytes())
        else:
            self.answer(404, b"")

    def do_POST(self):
        nodes = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["prompt"]
        if unknown := {node["class_type"] for node in nodes.values()} - set(self.known):
            return self.answer(400, f"unknown nodes: {unknown}".encode())
        inputs = {name: value for node in nodes.values() for name, value in node["inputs"].items()}
        HISTORY["job"] = {"status": {"messages": []}, "outputs": {}}
        try:
            self.sample(inputs)
        except Exception as error:
            details = {"node_type": "KSampler", "exception_message": str(error)}
            HISTORY["job"]["status"]["messages"].append(["execution_error", details])
        else:
            HISTORY["job"]["outputs"]["save"] = {"images": [{"filename": "picture.png"}]}
        return self.answer(200, b'{"prompt_id": "job"}')

    def sample(self, inputs):
        for kind, name in (("checkpoints", inputs["ckpt_name"]), ("text_encoders", inputs["clip_name"])):
            safe_open(next(folder / name for folder in self.paths[kind] if (folder / name).exists()), "numpy")
        Image.effect_noise((inputs["width"], inputs["height"]), 64).save(self.output / "picture.png")

    def answer(self, status, content):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(content)
