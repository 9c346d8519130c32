"""Shows what each host has and how it has drifted, for `labrig status`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from rich.text import Text

from labrig.errors import Problem
from labrig.listing import first_few
from labrig.machine.activity import FAILING
from labrig.machine.model import Machine
from labrig.output import console, documents, gpu_use
from labrig.output.state import installation_of, state_of
from labrig.plan.drift import drift_of
from labrig.schedule.outcome import OFF, Outcome

State = Mapping[str, Any]

_HEADINGS = ("host", "status", "GPU", "driver", "stack", "last proof", "drift")
_PACKAGES_SHOWN = 12
_LEASE_HEADINGS = ("host", "user", "personal environment", "holds")


def status_of(outcome: Outcome, machine: Machine | None, sighting: Mapping[str, Any] | None = None) -> State:
    installation = installation_of(outcome, machine)
    is_understood = not any(generation.is_newer for generation in installation.live.values())
    drift = drift_of(outcome.plan, installation) if outcome.plan and is_understood else []
    live = {generation.name for generation in installation.live.values()}
    leases = [asdict(lease) | {"live": lease.generation in live} for lease in installation.labrig_env.leases]
    own = {"drift": documents.problems(drift), "holds": leases, "disk": dict(installation.disk)}
    activity = machine.activity if machine and not machine.windows else None
    is_log_read = activity.kernel_log is not None if activity else None
    return (
        state_of(outcome, machine) | own | {"last_seen": sighting and sighting["time"], "kernel_log_read": is_log_read}
    )


def needs_work(host: State) -> bool:
    return bool(host["drift"]) or any(gpu["health"] == FAILING for gpu in host["gpus"])


def show(hosts: Mapping[str, State]) -> None:
    console.table((_row(name, host) for name, host in hosts.items()), _HEADINGS, stderr=False)
    gpu_use.show({name: host["gpus"] for name, host in hosts.items()})
    if unread := [name for name, host in hosts.items() if host["kernel_log_read"] is False]:
        reason = "because only an administrator may read it"
        console.line(
            f"\n  The health column does not cover the kernel log of {console.host_list(unread)}, {reason}.",
            stderr=False,
        )
    _show_disks({name: host["disk"] for name, host in hosts.items() if any(host["disk"].values())})
    if leases := [_lease_row(name, lease) for name, host in hosts.items() for lease in host["holds"]]:
        console.line("", stderr=False)
        console.table(leases, _LEASE_HEADINGS, stderr=False)
    for name, host in hosts.items():
        findings = [*host["drift"], *(problem for problem in host["problems"] if problem not in host["drift"])]
        problems = [Problem(**finding, needs_action=False) for finding in findings]
        if problems := [*gpu_use.problems(name, host["gpus"]), *problems]:
            console.show_heading(name, _shown_status(host), stderr=False)
            console.show_problems(problems, stderr=False)


def _show_disks(disks: Mapping[str, Mapping[str, int]]) -> None:
    if not disks:
        return
    parts = [part for part in next(iter(disks.values())) if any(disk[part] for disk in disks.values())]
    sizes = {name: [sum(disk.values()), *(disk[part] for part in parts)] for name, disk in disks.items()}
    rows = [(name, *map(console.size, row)) for name, row in sizes.items()]
    console.line("", stderr=False)
    console.table(rows, ("host", "disk", *parts), stderr=False)


def _shown_status(host: State) -> str:
    if any(gpu["health"] == FAILING for gpu in host["gpus"]):
        return "GPU failing"
    return "drifted" if host["status"] in ("ok", "changes") and host["drift"] else str(host["status"])


def _row(name: str, host: State) -> Sequence[str | Text]:
    return (
        name,
        console.status_text(_shown_status(host)),
        cards(host),
        driver(host),
        _stack(host) if host["status"] not in (OFF, "unreachable") else _last_seen(host),
        _local_time(host["proved"]) if host["proved"] else "",
        ", ".join(dict.fromkeys(finding["code"] for finding in host["drift"])),
    )


def _last_seen(host: State) -> str:
    return f"last seen {_local_time(host['last_seen'])}" if host["last_seen"] else "not seen yet"


def _local_time(time: str) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M}"


def _stack(host: State) -> str:
    components = [f"{component} {console.version_of(part)}" for component, part in host["components"].items()]
    packages = [f"{name} {version}" for name, version in host["packages"].items() if name not in host["components"]]
    return first_few([*components, *packages], len(components) + _PACKAGES_SHOWN)


def _lease_row(name: str, lease: State) -> Sequence[str | Text]:
    generation = lease["generation"] + ("" if lease["live"] else " (not live)")
    return name, lease["user"], lease["folder"] or "unknown", generation


def cards(host: State) -> str:
    counts = Counter(f"{gpu['name']} ({gpu['arch'] or gpu['pci']})" for gpu in host["gpus"] if gpu["used"])
    named = ", ".join(f"{count} x " * (count > 1) + card for card, count in counts.items())
    return named or ("none" if host["system"] else "")


def driver(host: State) -> str:
    if host["driver"]:
        return " ".join(filter(None, host["driver"].values()))
    return "not running" if any(gpu["used"] for gpu in host["gpus"]) else ""
