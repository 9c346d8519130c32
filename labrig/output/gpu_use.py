"""Describes and shows each GPU's use and health."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from rich.text import Text

from labrig.errors import Problem
from labrig.machine.activity import FAILING, Activity, GpuActivity
from labrig.machine.model import Machine
from labrig.output import console
from labrig.output.documents import gpus as planned_gpus
from labrig.plan.model import HostPlan

Gpu = Mapping[str, Any]

_GPU_HEADINGS = ("host", "address", "GPU", "busy", "memory", "health", "users")
_PROCESS_HEADINGS = ("host", "address", "user", "program", "memory", "running for")
_LOST_CARD = {"pci": None, "vendor": None, "arch": None, "used": False, "name": "unknown GPU"}


def documents(plan: HostPlan | None, machine: Machine | None) -> list[dict[str, Any]]:
    """Return each GPU with its use and health."""
    active = ((machine and machine.activity) or Activity()).gpus
    gpus = {gpu["address"]: gpu for gpu in planned_gpus(plan or HostPlan())}
    for address, activity in active.items():
        if activity.health == FAILING and address not in gpus:
            gpus[address] = _LOST_CARD | {"address": address, "unused_because": "the host no longer lists this GPU"}
    return [gpu | _use_of(active.get(address, GpuActivity())) for address, gpu in gpus.items()]


def _use_of(activity: GpuActivity) -> dict[str, Any]:
    lists = {"processes": list(map(asdict, activity.processes)), "faults": list(map(asdict, activity.faults))}
    return asdict(activity) | lists | {"health": activity.health}


def worth_showing(gpus: Sequence[Gpu]) -> list[Gpu]:
    """Return the GPUs that have reported anything. A record of an older labrig has no such keys."""
    return [gpu for gpu in gpus if gpu.get("health") or gpu.get("processes")]


def show(hosts: Mapping[str, Sequence[Gpu]]) -> None:
    gpus = [(host, gpu) for host, found in hosts.items() for gpu in worth_showing(found)]
    processes = [(host, gpu["address"], *process_cells(process)) for host, gpu in gpus for process in gpu["processes"]]
    for rows, headings in ([_gpu_row(*pair) for pair in gpus], _GPU_HEADINGS), (processes, _PROCESS_HEADINGS):
        if rows:
            console.line("", stderr=False)
            console.table(rows, headings, stderr=False)


def _gpu_row(host: str, gpu: Gpu) -> Sequence[str | Text]:
    health = console.status_text(gpu["health"] or "")
    if gpu["faults"]:
        health.append(f": {', '.join(fault['code'] for fault in gpu['faults'])}")
    return host, gpu["address"], gpu["name"], busy(gpu), memory(gpu), health, users(gpu)


def problems(host: str, gpus: Sequence[Gpu]) -> list[Problem]:
    return [
        Problem(
            fault["code"],
            f"{gpu['name']} at {gpu['address']}: {fault['message']}",
            fault["remedy"].replace("--limit HOST", f"--limit {host}"),
            needs_action=fault["severity"] == FAILING,
        )
        for gpu in gpus
        for fault in gpu.get("faults", ())
    ]


def busy(gpu: Gpu) -> str:
    return "" if gpu["utilization"] is None else f"{gpu['utilization']}%"


def memory(gpu: Gpu) -> str:
    used, total = gpu["memory_used_mb"], gpu["memory_total_mb"]
    return "" if used is None or total is None else f"{used / 1024:.1f} of {total / 1024:.1f} GB"


def users(gpu: Gpu) -> str:
    counts = Counter(process["user"] or "unknown" for process in gpu["processes"])
    return ", ".join(user + f" ({count})" * (count > 1) for user, count in counts.items())


def process_cells(process: Mapping[str, Any]) -> tuple[str, str, str, str]:
    megabytes, seconds = process["memory_mb"], process["seconds"]
    return (
        process["user"] or "unknown",
        process["command"] or "unknown",
        "" if megabytes is None else console.size(megabytes),
        "" if seconds is None else _running_time(seconds),
    )


def _running_time(seconds: int) -> str:
    hours = seconds // 3600
    return console.duration(seconds) if hours < 2 else f"{hours} h" if hours < 48 else f"{hours // 24} days"
