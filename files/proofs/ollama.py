"""Proves that Ollama starts, finds the GPU through the chosen backend, and generates the right tokens on the GPU."""

import os
import re
import socket
import subprocess
from pathlib import Path

from proofs.harness import Busy, Wrong, check, expect, options
from proofs.ollama_client import Client

LOG = Path("ollama.log")


def log_lines(pattern: str) -> list[str]:
    return [line for line in LOG.read_text("utf-8", "replace").splitlines() if re.search(pattern, line)]


def devices(backend: str) -> list[dict[str, str]]:
    """Return the backend's devices from Ollama's startup log, since its API does not list them."""
    fields = (re.findall(r'(\w+)=("[^"]*"|\S*)', line) for line in log_lines('msg="inference compute"'))
    found = [{name: value.strip('"') for name, value in pairs} for pairs in fields]
    if not (matching := [device for device in found if device.get("library", "").lower() == backend]):
        seen = ", ".join(device.get("library", "?") for device in found) or "nothing"
        raise Wrong(
            "\n".join(
                [f"it found no {backend} device, and would compute on {seen}", *log_lines("level=(WARN|ERROR)")[:4]]
            )
        )
    return matching


def is_full(device: dict[str, str]) -> bool:
    """Return whether the device has under a gigabyte available. Ollama keeps about half a gigabyte free."""
    return not device.get("available", "GiB").endswith(("GiB", "TiB"))


def prove(client: Client, server: subprocess.Popen[bytes]) -> None:
    backend, wanted = options()["backend"], options()["version"]

    def is_alive() -> None:
        if server.poll() is not None:
            raise Wrong("\n".join([f"it ended with status {server.returncode}", *log_lines(".")[-5:]]))

    with check("ollama serve") as result:
        version = client.version(is_alive)
        expect(wanted in (None, version), f"it is version {version}, not {wanted}")
        found = devices(backend)
        result.kernel = ", ".join(f"{device['library']}: {device.get('description', '')}" for device in found)
        result.message = f"version {version}"
    with check("generation", "f16") as result:
        result.kernel = found[0]["library"]
        if not client.generate() and backend != "cpu":
            raise (Busy if any(map(is_full, found)) else Wrong)("it found the GPU, and computed on the processor")


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    program = Path(options()["generation"], "bin", "ollama.exe" if os.name == "nt" else "ollama")
    # Without OLLAMA_NO_CLOUD, Ollama contacts its maker's servers as it starts.
    env = {"OLLAMA_HOST": address, "OLLAMA_MODELS": str(Path("models").resolve()), "OLLAMA_NO_CLOUD": "1"}
    with (
        LOG.open("wb") as log,
        subprocess.Popen([program, "serve"], env=os.environ | env, stdout=log, stderr=log) as server,
    ):
        try:
            prove(Client(address), server)
        finally:
            server.kill()


main()
