"""Proves that a host's GPUs can copy to each other, and that NCCL or RCCL can sum a tensor across them.

Both hang or give wrong numbers on some boards. So they run in further processes, which get a time limit, and which are
started with a role after the options: `copy`, or `reduce RANK STORE`.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from itertools import permutations
from pathlib import Path

import torch
from torch import distributed

from proofs.harness import Busy, Unsupported, Wrong, check, options

_ELEMENTS = 1 << 22
_BUSY = ("out of memory", "busy or unavailable")
# All processes are on this host, so none needs to listen on the network.
_LOOPBACK = {"NCCL_SOCKET_IFNAME": "lo", "GLOO_SOCKET_IFNAME": "lo", "NCCL_IB_DISABLE": "1"}
_USUAL_CAUSE = "the usual cause is the IOMMU, or ACS on a PCIe switch, which block direct transfers between GPUs"
_REMEDY = 'boot with iommu=pt and turn ACS off in the firmware, or set runtime_env: {NCCL_P2P_DISABLE: "1"}'


def device(index: int) -> str:
    return "cpu" if options()["backend"] == "cpu" else f"cuda:{index}"


def numbers() -> torch.Tensor:
    """Return whole numbers, whose sums are exact."""
    return (torch.arange(_ELEMENTS) % 1021 + 1).float()


def copy() -> None:
    addresses, expected = options()["gpus"], numbers()
    for source, target in permutations(range(len(addresses)), 2):
        if not torch.equal(expected.to(device(source)).to(device(target)).cpu(), expected):
            sys.exit(f"the copy from {addresses[source]} to {addresses[target]} has wrong numbers")


def reduce(rank: int, store: str) -> None:
    count, is_gpu = len(options()["gpus"]), device(rank) != "cpu"
    if is_gpu:
        torch.cuda.set_device(rank)
    distributed.init_process_group("nccl" if is_gpu else "gloo", Path(store).as_uri(), world_size=count, rank=rank)
    tensor = numbers().to(device(rank)) * (rank + 1)
    distributed.all_reduce(tensor)
    if not torch.equal(tensor.cpu(), numbers() * sum(range(count + 1))):
        sys.exit("the sum has wrong numbers")
    distributed.destroy_process_group()


def failure_of(roles: Sequence[Sequence[str]], env: Mapping[str, str]) -> str | None:
    """Run a process for each role, and return what went wrong, if anything."""
    command, seconds = [sys.executable, "-B", "-m", "proofs.between_gpus", sys.argv[1]], options()["seconds"]
    deadline = time.monotonic() + seconds
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        running = [
            subprocess.Popen([*command, *role], env={**os.environ, **env}, stdout=output, stderr=output)
            for role in roles
        ]
        # When one process fails, the others wait for it for ever.
        while None in (codes := [process.poll() for process in running]) and not any(codes):
            if time.monotonic() > deadline:
                break
            time.sleep(0.1)
        for process in running:
            process.kill()
        output.seek(0)
        lines = [line[:300] for line in output.read().splitlines() if line.strip()]
    if not any(codes):
        return f"it hung for {seconds} seconds" if None in codes else None
    if any(sign in line for line in lines for sign in _BUSY):
        raise Busy("a GPU has too little free memory for the proof")
    errors = [index for index, line in enumerate(lines) if re.search(r"^(\[rank\d+\]: )?[\w.]+Error\b", line)]
    return (
        "\n".join(lines[errors[0] :][:5] if errors else lines[-5:])
        or f"a process ended with status {next(filter(None, codes))}"
    )


def failure_of_reduce(env: Mapping[str, str]) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        ranks = range(len(options()["gpus"]))
        return failure_of([("reduce", str(rank), str(Path(folder, "store"))) for rank in ranks], {**_LOOPBACK, **env})


def explained(failure: str) -> Wrong:
    """Return the failure with its remedies. Blocked transfers hang or lose data, and other errors have other causes."""
    lines = [failure]
    if any(sign in failure for sign in ("it hung", "wrong numbers", "passes with")):
        modes = [Path("/sys/bus/pci/devices", address, "iommu_group", "type") for address in options()["gpus"]]
        is_translating = any(mode.exists() and mode.read_text(encoding="ascii").startswith("DMA") for mode in modes)
        lines += [_USUAL_CAUSE + "; the IOMMU is on for these GPUs" * is_translating, _REMEDY]
    return Wrong("\n".join([*lines, "if no job here needs several GPUs at once, set multi_gpu_proof: false"]))


def main() -> None:
    count, is_direct = len(options()["gpus"]), os.environ.get("NCCL_P2P_DISABLE") != "1"
    with check(f"copy between {count} GPUs", "float32"):
        if failure := failure_of([("copy",)], {}):
            if is_direct:
                raise explained(failure)
            raise Unsupported(f"{failure}; NCCL_P2P_DISABLE does not affect copies, so users must copy through the CPU")
    with check(f"all-reduce over {count} GPUs", "float32"):
        if not distributed.is_available() or (device(0) != "cpu" and not distributed.is_nccl_available()):
            raise Unsupported("this torch has no NCCL")
        if failure := failure_of_reduce({}):
            is_cured = is_direct and not failure_of_reduce({"NCCL_P2P_DISABLE": "1"})
            raise explained(failure + "\nit passes with NCCL_P2P_DISABLE=1" * is_cured)


match sys.argv[2:]:
    case ["copy"]:
        copy()
    case ["reduce", rank, store]:
        reduce(int(rank), store)
    case _:
        main()
