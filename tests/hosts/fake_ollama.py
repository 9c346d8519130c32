"""A stand-in for Ollama where no real build is available: on Windows, and with a GPU.

The stand-in reports ROCm if lib/ollama/rocm exists and HSA_OVERRIDE_GFX_VERSION equals FAKE_NEEDS_OVERRIDE.
"""

import http.server
import json
import os
import sys
from pathlib import Path

program = Path(sys.argv[0]).parent
has_rocm = any((folder / "lib/ollama/rocm").is_dir() for folder in (program, program.parent))
is_usable = os.environ.get("HSA_OVERRIDE_GFX_VERSION") == os.environ.get("FAKE_NEEDS_OVERRIDE")
library = "ROCm" if has_rocm and is_usable else "cpu"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.path == "/api/create":
            self.server.model = json.loads(body)["model"]
        on_gpu = library != "cpu" and "FAKE_FALLS_BACK" not in os.environ
        loaded = {"name": getattr(self.server, "model", None), "size": 1, "size_vram": int(on_gpu)}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"version": "0.0.1", "response": "bcdefgh", "models": [loaded]}).encode())

    do_POST = do_DELETE = do_GET


print(f'level=INFO msg="inference compute" library={library} description="A card" available="8.0 GiB"', flush=True)
if sys.argv[1:] == ["serve"]:
    host, _, port = os.environ["OLLAMA_HOST"].partition(":")
    http.server.HTTPServer((host, int(port)), Handler).serve_forever()
