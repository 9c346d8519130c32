"""Proves that Ollama starts, finds the GPU through the chosen backend, and generates the right tokens on the GPU."""

import os
import re
import socket
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from proofs.harness import Busy, Wrong, check, expect, options
from proofs.ollama_client import Client
from proofs.vulkan_devices import SELECTED_BY, Device, among_the_cards, expect_every_card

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
                [f"Ollama found no {backend} device, and would compute on {seen}", *log_lines("level=(WARN|ERROR)")[:4]]
            )
        )
    return matching


def is_full(device: dict[str, str]) -> bool:
    """Return whether the device has under a gigabyte available. Ollama keeps about half a gigabyte free."""
    return not device.get("available", "GiB").endswith(("GiB", "TiB"))


def as_device(fields: dict[str, str]) -> Device:
    """Return a logged device under the number by which Ollama itself selects it."""
    number = fields.get("filter_id") or fields.get("id", "")
    return Device(number, fields.get("description", ""), fields.get("type") == "iGPU", fields.get("pci_id", ""))


@contextmanager
def server(variables: Mapping[str, str]) -> Iterator[tuple[Client, list[dict[str, str]]]]:
    """Start a server, and yield its client and the backend's devices."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    program = Path(options()["generation"], "bin", "ollama.exe" if os.name == "nt" else "ollama")
    # Without OLLAMA_NO_CLOUD, Ollama contacts its maker's servers as it starts.
    env = {"OLLAMA_HOST": address, "OLLAMA_MODELS": str(Path("models").resolve()), "OLLAMA_NO_CLOUD": "1", **variables}
    with (
        LOG.open("wb") as log,
        subprocess.Popen([program, "serve"], env=os.environ | env, stdout=log, stderr=log) as process,
    ):
        try:
            client = Client(address)
            yield client, prove_start(client, process)
        finally:
            process.kill()


def prove_start(client: Client, process: subprocess.Popen[bytes]) -> list[dict[str, str]]:
    def is_alive() -> None:
        if process.poll() is not None:
            raise Wrong("\n".join([f"Ollama ended with status {process.returncode}", *log_lines(".")[-5:]]))

    with check("ollama serve") as result:
        version, wanted = client.version(is_alive), options()["version"]
        expect(wanted in (None, version), f"Ollama is version {version}, not {wanted}")
        found = devices(options()["backend"])
        result.kernel = ", ".join(f"{device['library']}: {device.get('description', '')}" for device in found)
        result.message = f"version {version}"
    return found


def prove_generation(client: Client, found: list[dict[str, str]]) -> None:
    with check("generation", "f16") as result:
        result.kernel = found[0]["library"]
        if not client.generate() and options()["backend"] != "cpu":
            raise (Busy if any(map(is_full, found)) else Wrong)("Ollama found the GPU, but ran the model on the CPU")


def prove_alone(device: Device) -> None:
    """Generate on a server that sees only this device, since Ollama puts a small model on its best device."""
    with server({SELECTED_BY: device.name}) as (client, found):
        with check("one device") as result:
            result.message = f"{device.description} {device.address}".strip()
            seen = [(other.description, other.address) for other in map(as_device, found)]
            expect(
                seen == [(device.description, device.address)], f"{SELECTED_BY}={device.name} made Ollama use {seen}"
            )
        prove_generation(client, found)


def main() -> None:
    with server({}) as (client, found):
        cards = []
        if options().get("cards"):
            with check("every card") as result:
                cards = among_the_cards([as_device(fields) for fields in found])
                expect_every_card(cards)
                result.message = ", ".join(f"{card.description} {card.address}".strip() for card in cards)
        if len(found) == 1 or not cards:
            prove_generation(client, found)
            return
    for card in cards:
        prove_alone(card)


main()
