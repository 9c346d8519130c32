"""A client that uploads the tiny model to an Ollama server, and generates with it."""

import hashlib
import json
import time
import urllib.error
import urllib.request
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from proofs.harness import Wrong, expect
from proofs.tiny_model import TinyModel

PROMPT, ANSWER = "a", "bcdefgh"
_MODEL = "labrig-proof-"
_NO_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Client:
    def __init__(self, address: str) -> None:
        self._url = f"http://{address}/api"

    def version(self, while_waiting: Callable[[], None] = lambda: None) -> str:
        """Wait for the server and return its version. The server answers once it has looked for GPUs."""
        while True:
            with suppress(OSError):
                return str(self._request("GET", "version")["version"])
            while_waiting()
            time.sleep(0.1)

    def generate(self) -> bool:
        """Generate with the tiny model, delete the model again, and return whether it ran on a GPU."""
        name, file = f"{_MODEL}{uuid.uuid4().hex[:8]}:latest", Path("tiny.gguf")
        TinyModel().write(file)
        digest = f"sha256:{hashlib.sha256(file.read_bytes()).hexdigest()}"
        self._request("POST", f"blobs/{digest}", file.read_bytes())
        self._request("POST", "create", {"model": name, "files": {file.name: digest}, "stream": False})
        try:
            sampling = {"temperature": 0, "repeat_penalty": 1, "num_predict": len(ANSWER), "num_ctx": 256}
            body = {"model": name, "prompt": PROMPT, "raw": True, "stream": False, "options": sampling}
            text = self._request("POST", "generate", body | {"keep_alive": "1m"})["response"]
            expect(text == ANSWER, f"the test model generated {text!r}, not {ANSWER!r}")
            # A file that is loaded already keeps the name that it was loaded under, which can be another proof's.
            loaded = [model for model in self._request("GET", "ps")["models"] if model["name"].startswith(_MODEL)]
            expect(bool(loaded), "Ollama does not list the model as loaded")
            return all(model.get("size_vram") for model in loaded)
        finally:
            with suppress(OSError, Wrong):  # deleting alone would leave it in memory
                self._request("POST", "generate", {"model": name, "keep_alive": 0, "stream": False})
            with suppress(OSError, Wrong):
                self._request("DELETE", "delete", {"model": name})

    def _request(self, method: str, path: str, content: object = None) -> Any:
        body = content if content is None or isinstance(content, bytes) else json.dumps(content).encode()
        try:
            with _NO_PROXY.open(urllib.request.Request(f"{self._url}/{path}", body, method=method)) as response:
                return json.loads(response.read() or "null")
        except urllib.error.HTTPError as error:
            raise Wrong(f"/api/{path} answered {error.code}: {error.read(500).decode('utf-8', 'replace')}") from None
