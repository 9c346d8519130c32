"""Proves that llama.cpp lists its devices, computes as its reference code does, and generates the right tokens."""

import json
import math
import platform
import re
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from proofs.harness import Busy, Wrong, check, expect, options
from proofs.tiny_model import TinyModel
from proofs.vulkan_devices import Device, among_the_cards, expect_every_card

DEVICE_PREFIXES = {"cuda": "CUDA", "hip": "ROCm", "vulkan": "Vulkan"}
OPERATIONS = {
    "MUL_MAT": r"type_a=(f16|q4_0|q8_0),type_b=f32,m=16,n=(1|8),k=256,bs=\[1,1\]",
    "RMS_NORM": r"ne=\[64,",
    "SOFT_MAX": r"ne=\[16,16,1,1\]",
}
# A software Vulkan device takes many minutes to compile the shaders for several columns.
SINGLE_COLUMN = {"MUL_MAT": r"type_a=(f16|q8_0),type_b=f32,m=16,n=1,k=256,bs=\[1,1\],nr=\[1,1\]"}
# The flags that the full proof needs in each program. A fork may be too old to have them.
NEEDS = {
    "llama-server": ("--list-devices", "--no-warmup"),
    "llama-cli": ("--single-turn",),
    "llama-bench": ("--device", "--no-warmup"),
    "llama-quantize": (),
    "test-backend-ops": ("-p ",),
}
PROMPT, ANSWER = "a", "bcdefghi"
FREE_MEGABYTES_NEEDED = 512
# This crash happens on RDNA2 with some versions of ROCm. All else works, so the proof goes without flash attention.
KNOWN_CRASH = "GGML_ASSERT(max_blocks_per_sm > 0)"
ALL_OFFLOADED = r"offloaded ([1-9]\d*)/\1 layers"
PROGRAMS = Path(options()["generation"], "bin")
# A proxy must not come between the proof and its own server.
LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def path_of(program: str) -> Path:
    return PROGRAMS / (f"{program}.exe" if sys.platform == "win32" else program)


def run(program: str, *arguments: object) -> str:
    command = [str(path_of(program)), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    print(done.stderr[-4000:], done.stdout[-4000:])
    ending = "\n".join((done.stderr + done.stdout).splitlines()[-5:])
    expect(done.returncode == 0, f"{program} ended with status {done.returncode}\n{ending}")
    return done.stdout


def vulkan_devices_in(log: str) -> list[Device]:
    """Return the devices that ggml's Vulkan backend has logged, in today's wording or that of 2024."""
    found = re.findall(r"(?:ggml_vulkan: |Vulkan)(\d+)(?: =|:) (.*?) \| uma: (\d)", log)
    return list(dict.fromkeys(Device(f"Vulkan{number}", text, uma == "1") for number, text, uma in found))


def integrated_devices() -> set[str]:
    """Return the names of the Vulkan devices that are integrated graphics, which only llama-bench tells."""
    command = [str(path_of("llama-bench")), "--list-devices"]
    log = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stderr
    return {device.name for device in vulkan_devices_in(log) if device.integrated}


def list_devices() -> list[Device]:
    """Return each device to prove."""
    devices = []
    with check("devices") as result:
        # llama-server exits with 0 even when it finds no device.
        listing = run("llama-server", "--list-devices")
        listed = re.findall(r"^\s*(\w+): (.*) \(\d+ MiB, (\d+) MiB free\)", listing, re.MULTILINE)
        free = {name: int(megabytes) for name, _, megabytes in listed}
        for backend in options()["backends"]:
            if backend == "cpu":
                devices.append(Device("CPU", platform.machine()))
                continue
            found = [Device(name, text) for name, text, _ in listed if name.startswith(DEVICE_PREFIXES[backend])]
            if backend == "vulkan":
                integrated = integrated_devices()
                found = among_the_cards([replace(device, integrated=device.name in integrated) for device in found])
            expect(found, f"llama.cpp lists no {backend} device, so it would run on the CPU")
            for device in found:
                if free[device.name] < FREE_MEGABYTES_NEEDED:
                    raise Busy(f"{device.name} has only {free[device.name]} MB free")
            devices += found
        result.message = ", ".join(f"{device.name} ({device.description})" for device in devices)
    return devices


def prove_operations(device: str, description: str) -> None:
    for operation, cases in (OPERATIONS | (SINGLE_COLUMN if "llvmpipe" in description else {})).items():
        with check("backend operations") as result:
            result.kernel = f"{device} {operation}"
            # test-backend-ops skips the CPU unless it is named, and passes when it has tested nothing.
            output = run("test-backend-ops", "test", "-b", device, "-o", operation, "-p", cases)
            passed, total = map(int, [(0, 0), *re.findall(r"(\d+)/(\d+) tests passed", output)][-1])
            result.message = f"{passed} of {total} cases passed"
            expect(0 < passed == total, result.message)


@contextmanager
def server(model: Path, placement: list[str]) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [
        str(path_of("llama-server")),
        "-m",
        str(model),
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "-v",
        *placement,
    ]
    with Path("server.log").open("wb") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            while process.poll() is None and not is_ready(f"http://127.0.0.1:{port}/health"):
                time.sleep(0.1)
            if process.poll() is not None:
                raise Wrong(
                    "\n".join([f"llama-server ended with status {process.poll()}", *server_log().splitlines()[-5:]])
                )
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def server_log() -> str:
    return Path("server.log").read_text("utf-8", "replace")


def is_ready(url: str) -> bool:
    with suppress(OSError), LOOPBACK.open(url):
        return True
    return False


def complete(url: str) -> Any:
    body = {"prompt": PROMPT, "n_predict": len(ANSWER), "temperature": 0, "n_probs": 32}
    request = urllib.request.Request(
        f"{url}/completion", json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    with LOOPBACK.open(request) as response:
        return json.load(response)


def flash_attention_crashes(model: Path, placement: list[str]) -> bool:
    command = [str(path_of("llama-bench")), "-m", str(model), "-p", "32", "-n", "1", "-r", "1", "-fa", "1", *placement]
    return KNOWN_CRASH.encode() in subprocess.run(command, capture_output=True, check=False).stderr


def prove_generation(device: str, model: TinyModel, half: Path, quantised: Path) -> None:
    placement = ["-dev", "none", "-ngl", "0"] if device == "CPU" else ["-dev", device, "-ngl", "99"]
    placement.append("--no-warmup")
    if falls_back := device.startswith(DEVICE_PREFIXES["hip"]) and flash_attention_crashes(half, placement):
        placement += ["-fa", "0"]
    with check("llama-server", "f16") as result, server(half, placement) as url:
        result.kernel = device
        if falls_back:
            result.message = f"proved without flash attention, which crashes here with {KNOWN_CRASH}; pass -fa off"
        answer = complete(url)
        expect(answer["content"] == ANSWER, f"the test model generated {answer['content']!r}, not {ANSWER!r}")
        if device != "CPU":
            expect(re.search(ALL_OFFLOADED, server_log()), f"the model did not run on {device}")
        reference = model.log_probabilities(PROMPT)
        pairs = [
            (top["logprob"], reference[top["id"]]) for top in answer["completion_probabilities"][0]["top_logprobs"]
        ]
        found, exact = zip(*pairs, strict=True)
        result.expect_error_below(math.dist(found, exact) / math.hypot(*exact), 5e-3)
    with check("llama-cli", "q8_0") as result:
        result.kernel = device
        output = run(
            "llama-cli", "-m", quantised, "-p", PROMPT, "-n", len(ANSWER), "--temp", 0, "--single-turn", *placement
        )
        expect(ANSWER in output, f"the test model did not generate {ANSWER!r}")
    with check("llama-bench", "q8_0") as result:
        result.kernel = device
        (timing,) = json.loads(
            run("llama-bench", "-m", quantised, "-p", 0, "-n", 4, "-r", 1, "-t", 1, "-o", "json", *placement)
        )
        expect(timing["avg_ts"] > 0, "llama-bench measured no tokens")


def with_address(device: Device) -> Device:
    """Return the device with the PCI address that the last server has logged for it."""
    logged = re.search(rf"using device {device.name} \(.*\) \((\w+:\w\w:\w\w\.\d)\)", server_log())
    return replace(device, address=logged[1] if logged else "")


def lacking_tools() -> Iterator[str]:
    for program, flags in NEEDS.items():
        if not path_of(program).exists():
            yield program
            continue
        usage = subprocess.run([path_of(program), "--help"], capture_output=True, check=False)
        yield from (f"{program} {flag.strip()}" for flag in flags if flag.encode() not in usage.stdout + usage.stderr)


def prove_by_tokens_alone(model: Path, lacking: list[str]) -> None:
    """Prove an old fork by generating tokens, with only the flags that llama.cpp has had since 2023."""
    backends = [backend for backend in options()["backends"] if backend != "cpu"]
    layers = ["-ngl", "99" if backends else "0"]
    with check("generation", "f16") as result:
        if path_of("llama-server").exists():
            with server(model, layers) as url:
                text, log = complete(url)["content"], server_log()
        else:
            command = [str(path_of("llama-cli")), "-m", str(model), "-p", PROMPT, "-n", str(len(ANSWER)), "--temp", "0"]
            done = subprocess.run([*command, *layers], capture_output=True, text=True, errors="replace", check=False)
            text, log = done.stdout, done.stderr
        expect(ANSWER in text, f"the test model generated {text[-200:]!r}, not {ANSWER!r}")
        result.kernel = "CPU"
        if backends:
            device = re.search(rf"({'|'.join(map(DEVICE_PREFIXES.__getitem__, backends))})\d+", log)
            if not device or not re.search(ALL_OFFLOADED, log):
                raise Wrong(f"the model did not run on a {backends[0]} device")
            result.kernel = device[0]
            if logged := vulkan_devices_in(log):
                among_the_cards(logged)
        result.message = f"proved by generating tokens alone, since this source lacks {', '.join(lacking)}"


def note_version() -> None:
    """Record the version that a fork states, since labrig knows only the hash of its source."""
    with suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run([path_of("llama-server"), "--version"], capture_output=True, timeout=60, check=False)
        if stated := re.search(rb"^version: ([1-9][\w.+-]*|0\.[\w.+-]+)", done.stdout + done.stderr, re.MULTILINE):
            with check("version") as result:
                result.message = stated[1].decode()


def main() -> None:
    model, half, quantised = TinyModel(), Path("tiny-f16.gguf"), Path("tiny-q8_0.gguf")
    model.write(half)
    if options()["fork"]:
        note_version()
    if options()["fork"] and (lacking := list(lacking_tools())):
        prove_by_tokens_alone(half, lacking)
        return
    devices = list_devices()
    with check("llama-quantize", "q8_0"):
        run("llama-quantize", half, quantised, "Q8_0")
        expect(quantised.stat().st_size < half.stat().st_size * 0.7, "quantising did not make the model smaller")
    on_vulkan = []
    for device in devices:
        if options().get("operations", True):  # upstream's archives lack test-backend-ops
            prove_operations(device.name, device.description)
        prove_generation(device.name, model, half, quantised)
        if device.name.startswith(DEVICE_PREFIXES["vulkan"]):
            on_vulkan.append(with_address(device))
    if options().get("cards"):
        with check("every card") as result:
            result.message = ", ".join(f"{device.name} {device.address}".strip() for device in on_vulkan)
            expect_every_card(on_vulkan)


main()
