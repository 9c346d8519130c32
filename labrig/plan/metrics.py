"""Plans `metrics`: a small program, and the systemd timer that runs it every minute."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from labrig.component.context import Context
from labrig.errors import Problem
from labrig.machine import activity
from labrig.plan.model import HostPlan
from labrig.resources import FILES
from labrig.shared.digest import key_of
from labrig.systems import linux
from labrig.work.steps import Remote, Step

_TIMER, _SERVICE, _UNITS = "labrig-metrics.timer", "labrig-metrics.service", "/etc/systemd/system"
_PROGRAM = "/var/lib/labrig/metrics.zip"
_TIMER_TEXT = """[Unit]
Description=Write labrig's metrics every minute

[Timer]
OnActiveSec=1min
OnUnitInactiveSec=1min
AccuracySec=5s

[Install]
WantedBy=timers.target
"""
_SERVICE_TEXT = """# For the install root {root}
[Unit]
Description=Write labrig's metrics for node_exporter

[Service]
Type=oneshot
ExecStart="{python}" -ISB {program}
TimeoutStartSec=5min
Nice=10
NoNewPrivileges=yes
ProtectHome=read-only
# Errors reach the journal, and the two lines of each start do not.
LogLevelMax=notice
SyslogLevel=err
"""
STATE_COMMAND = (
    f"[ -d /run/systemd/system ] || echo no-systemd; cd {_UNITS} && ls labrig-metrics.* >/dev/null 2>&1 || exit; "
    f"head -n 1 {_SERVICE}; cat {_PROGRAM} {_SERVICE} {_TIMER} | sha256sum; "
    f"systemctl is-enabled {_TIMER}; systemctl is-active {_TIMER}"
)
"""The probe's command. It prints nothing on a host that has systemd and no metrics."""


def plan_metrics(plan: HostPlan, context: Context, python: str | None) -> None:
    """Add the step that starts, repairs or stops the metrics. `python` is the worker's, if the host has one yet."""
    state = context.machine.task_output.get(key_of(STATE_COMMAND), "")
    neighbour = next((root for root in context.neighbours() if key_of(root) in state), None)
    if not context.settings["metrics"]:
        if key_of(context.root) in state and context.machine.account.administrator:
            plan.steps.append(Step("metrics", "Stop the metrics", "metrics is off", _stop, removes=True))
        return
    if obstacle := _obstacle(plan, context, python, state, neighbour):
        reason, remedy = obstacle
        plan.problems.append(
            Problem("no-metrics", f"this host writes no metrics: {reason}", remedy, needs_action=False)
        )
        return

    path = context.system.path(context.settings["metrics_path"], "labrig.prom")
    program = _program({"root": context.root, "path": path, "gpus": _reporting_gpus(context)})
    command = (python or "").replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    service = _SERVICE_TEXT.format(root=key_of(context.root), python=command, program=_PROGRAM)
    digest = hashlib.sha256(program + service.encode() + _TIMER_TEXT.encode()).hexdigest()
    if digest in state and state.split()[-2:] == ["enabled", "active"]:
        return

    def start(remote: Remote) -> None:
        _stop(remote)
        linux.record(remote, "file", _PROGRAM, path)
        remote.operation(linux.operations().files.put, src=io.BytesIO(program), dest=_PROGRAM, mode="644")
        for unit, text in ((_SERVICE, service), (_TIMER, _TIMER_TEXT)):
            linux.write_file(remote, f"{_UNITS}/{unit}", text, heading="")
        linux.record(remote, "unit", _TIMER, _SERVICE)
        remote.script("linux/start_metrics.sh")

    why = "the timer is stopped or out of date" if state else "metrics is on"
    plan.steps.append(Step("metrics", f"Write metrics to {path} every minute", why, start))


def _obstacle(
    plan: HostPlan, context: Context, python: str | None, state: str, neighbour: str | None
) -> tuple[str, str] | None:
    """Return the reason that the host cannot have metrics, and the remedy."""
    machine, turn_off = context.machine, "set metrics: false for this host"
    if machine.windows or state.startswith("no-systemd"):
        return "metrics need Linux with systemd", turn_off
    if not machine.account.administrator:
        return "labrig has no administrator rights here", "set ansible_become: true"
    if neighbour:
        return f"the stack in {neighbour} already writes metrics", turn_off
    # Root must not run a Python that a user may be able to change.
    named = {machine.expand(settings["python_path"]) for settings in context.settings.environments().values()}
    is_coming = any(stack.runtime and not stack.runtime.interpreter for stack in plan.stacks)
    if (not python or python in named) and not is_coming and not machine.described:
        return "metrics need a system Python, 3.10 or newer", "add Python to system_packages"
    return None


def _reporting_gpus(context: Context) -> dict[str, str]:
    """Return the names of the GPUs whose driver should report on them, by address. Under WSL2 only NVIDIA's does."""
    vendors = ("nvidia",) if context.machine.wsl else ("nvidia", "amd")
    return {gpu.address: gpu.name for gpu in context.gpus if gpu.vendor in vendors}


def _stop(remote: Remote) -> None:
    if recorded := remote.script("linux/stop_metrics.sh").splitlines():
        linux.record(remote, "--forget", *recorded)


def _program(config: Mapping[str, object]) -> bytes:
    """Return the program as a zip file. The same files give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in {**_sources(), "labrig/config.json": json.dumps(config)}.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, on a Windows controller too
            archive.writestr(member, text)
    return content.getvalue()


@cache
def _sources() -> dict[str, str]:
    paths = {"__main__.py": FILES / "metrics.py", "labrig/activity.sh": FILES / "linux" / "activity.sh"}
    paths |= {
        f"labrig/machine/activity/{path.name}": path for path in sorted(Path(activity.__file__).parent.glob("*.py"))
    }
    texts = {name: path.read_text(encoding="utf-8") for name, path in paths.items()}
    return texts | {"labrig/__init__.py": "", "labrig/machine/__init__.py": ""}
