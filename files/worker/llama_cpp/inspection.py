"""Finds out the flags and devices of the live llama.cpp, and writes them to a state file for the planner."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from labrig.shared.errors import JobError
from labrig.shared.llama_cpp import FINDINGS, BackendFindings, FindingsRecord, InspectLlama
from worker import services, state_files
from worker.job import Job
from worker.llama_cpp.programs import LivePrograms

_DEVICE_PREFIXES = {"cuda": "CUDA", "hip": "ROCm", "vulkan": "Vulkan"}
_FREE_MEGABYTES_NEEDED = 512
_TRIAL_SECONDS = 900
# As in `-ngl, --gpu-layers, --n-gpu-layers N`, `-t N, --threads N` and `-ot --override-tensor`.
_ENTRY = re.compile(r" {0,4}((?:-[\w-]+(?: [A-Z_]+)?,? +)*--[\w-]+)")
# One token and batches, with and without shared keys: each takes another kernel. Older trees have one type for K and V.
_CASES = (
    r"hsk={},.*kv=512,nb=\d+,mask=1,(sinks=0,)?max_bias=0\.0+,logit_softcap=0\.0+,prec=f32,"
    r"(type_KV|type_K=f16,type_V)=f16,permute=\[0,1,2,3\]"
)


@dataclass(frozen=True)
class Device:
    name: str
    megabytes: int
    free: int


def inspect(job: Job[InspectLlama]) -> None:
    request, programs = job.request, LivePrograms(job)
    usage = {
        name: usage_in(programs.output_of(name, "--help"), request.flags)
        for name in request.programs
        if programs.has(name)
    }
    # Only llama-bench says which devices are integrated graphics.
    lister = next((name for name in reversed(usage) if "--list-devices" in usage[name]), None)
    try:
        backends = _try_backends(job, programs, lister)
    except JobError as error:
        if error.state != "deferred" or not request.may_pause:
            raise
        with services.paused(job, request.service):
            backends = _try_backends(job, programs, lister)
    record = FindingsRecord(asked=request.asked, generation=programs.record["key"], usage=usage, backends=backends)
    state_files.write(job.root, FINDINGS, record)


def usage_in(text: str, flags: Collection[str]) -> dict[str, str]:
    """Return the entry of each of `flags` in a program's help."""
    entries: list[tuple[list[str], list[str]]] = []
    for line in text.splitlines():
        if start := _ENTRY.match(line):
            entries.append((re.findall(r"--[\w-]+", start[1]), []))
        if entries:
            entries[-1][1].extend(line.split())
    return {name: " ".join(words)[:400] for names, words in entries for name in names if name in flags}


def devices_in(text: str, backend: str) -> list[Device]:
    """Return a backend's devices. Like llama.cpp, leave out integrated graphics if there is a discrete card."""
    if not (prefix := _DEVICE_PREFIXES.get(backend)):
        return []
    listed = re.findall(rf"^\s*({prefix}\d+): .* \((\d+) MiB, (\d+) MiB free\)", text, re.MULTILINE)
    devices = [Device(name, int(megabytes), int(free)) for name, megabytes, free in listed]
    integrated = {f"Vulkan{number}" for number in re.findall(r"ggml_vulkan: (\d+) = .* \| uma: 1", text)}
    return [device for device in devices if device.name not in integrated] or devices


def _try_backends(job: Job[InspectLlama], programs: LivePrograms, lister: str | None) -> dict[str, BackendFindings]:
    listing = programs.output_of(lister, "--list-devices") if lister else ""
    found: dict[str, BackendFindings] = {}
    for backend in job.request.backends:
        devices = devices_in(listing, backend)
        if lister and backend != "cpu" and not devices:
            raise JobError(f"llama.cpp lists no {backend} device, so it would run on the CPU")
        if full := [f"{gpu.name} has only {gpu.free} MB free" for gpu in devices if gpu.free < _FREE_MEGABYTES_NEEDED]:
            raise JobError("the trial of flash attention must wait", full, "deferred")
        job.phase(f"trying flash attention with {backend}")
        names = ["CPU"] if backend == "cpu" else [device.name for device in devices]
        verdict, message = _try_flash_attention(programs, names, job.request.head_size)
        found[backend] = {
            "devices": {device.name: device.megabytes for device in devices},
            "flash_attention": {"verdict": verdict, "message": message},
        }
    return found


def _try_flash_attention(programs: LivePrograms, devices: list[str], head_size: int | None) -> tuple[str, str]:
    """Test against llama.cpp's reference code, at the model's head size, on which a crash on RDNA2 depends."""
    if not head_size:
        return "untried", "the model's file gives no head size"
    if not devices or not programs.has("test-backend-ops"):
        return "untried", "this build of llama.cpp cannot test it"
    for device in devices:
        arguments = ("test", "-b", device, "-o", "FLASH_ATTN_EXT", "-p", _CASES.format(head_size))
        output = programs.run("test-backend-ops", *arguments, seconds=_TRIAL_SECONDS)
        if "Usage: " in output.text:
            return "untried", "this build of llama.cpp cannot test it"
        if output.status != 0:
            return "failed", f"it fails on {device} at head size {head_size}: {output.error_line}"
        # The program exits with 0 when nothing was tested.
        if not re.search(r"\b([1-9]\d*)/\1 tests passed", output.text):
            return "untried", f"{device} has no kernel, or the build has no test, for head size {head_size}"
    return "passed", ""
