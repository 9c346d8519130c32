"""Runs the probe: one command, whose arguments say where this site's things may be."""

import shlex
import socket
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from pyinfra.api import Host

from labrig.catalogue import Catalogue
from labrig.component.loader import Tasks
from labrig.inputs.settings import Settings
from labrig.machine.model import Machine
from labrig.machine.parse import parse_probe
from labrig.plan.stack import wanted_components
from labrig.resources import FILES
from labrig.shared.digest import key_of
from labrig.systems.linux import UNFINISHED_INSTALL, Linux, hash_command
from labrig.systems.windows import Windows
from labrig.transport import channel
from labrig.transport.connectors import LocalConnector

_SECONDS = 180
_PLACES = {"install_root": "root", "python_path": "python", "toolkit_path": "toolkit"}


def arguments_for(possible: Iterable[Settings], tasks: Tasks) -> set[str]:
    """Return the probe's arguments for the paths that these settings name, and for what their components add."""
    environments = [environment for settings in possible for environment in settings.environments().values()]
    probes = [task.probe(settings) for settings in environments for task in wanted_components(settings, tasks)[0]]
    commands = {command for added in probes for command in (*map(hash_command, added.files), *added.commands)}
    return {f"task={key_of(command)}:{command}" for command in commands} | {
        f"{kind}={path.rstrip('/')}"
        for settings in environments
        for name, kind in (_PLACES | {it: "adopt" for it in settings.origins if it.endswith("_adopt")}).items()
        if (path := settings.pinned(name))
    }


def _layouts(catalogue: Catalogue, where: set[str]) -> list[str]:
    """What to look for in an install that is to be adopted."""
    places = {place for row in catalogue.rows("layouts") for place in (row["program"], *row["pythons"])}
    return [f"places={'|'.join(sorted(places))}"] if any(it.startswith("adopt=") for it in where) else []


def probe(host: Host, catalogue: Catalogue, where: set[str]) -> Machine:
    is_windows = channel.is_windows(host)
    become = host.connector_data.get(channel.SUDO_REFUSED) or channel.become(host)  # the password is not tried again
    command, script = _for_windows(catalogue, where) if is_windows else for_linux(become, catalogue, where)
    if not is_windows and (password := channel.sudo_password(host)):
        script = f"sudo_password={shlex.quote(password)}\n{script}"
    _, output, everything = channel.run(host, command, _stdin=script, _timeout=_SECONDS)
    if "\n@@sudo-refused\n" in output:
        host.connector_data[channel.SUDO_REFUSED] = True
    machine = parse_probe(output if "@@end" in output else "\n".join(everything))
    is_controller = isinstance(host.connector, LocalConnector) or _is_this_machine(machine)
    return replace(machine, inventory_name=host.name, is_controller=is_controller)


def for_linux(become: bool | None, catalogue: Catalogue, where: set[str]) -> tuple[str, str]:
    """The command, and the script for its standard input."""
    tools = catalogue.rows("tools")
    arguments = [
        {True: "true", False: "false", None: "auto"}[become],
        *(f"command={name}" for row in tools for name in row.get("commands", ())),
        *(f"file={path}" for row in tools for path in row.get("files", ())),
        f"file={UNFINISHED_INSTALL}",
        *("command=uv", "version=uv", "version=g++"),
        *_layouts(catalogue, where),
        *sorted(where | {f"root={Linux.shared_root}", f"root={Linux.personal_root}"}),
    ]
    parts = [f"probe_{part}.sh" for part in ("account", "boot", "drivers", "labrig_env", "adoption")]
    return shlex.join(["sh", "-s", "--", *arguments]), _script("linux", *parts, "probe.sh")


def _for_windows(catalogue: Catalogue, where: set[str]) -> tuple[str, str]:
    arguments = [
        *(f"command={name}" for row in catalogue.rows("windows_tools") for name in row.get("commands", ())),
        "command=choco",
        *_layouts(catalogue, where),
        *sorted(where | {f"root={Windows.shared_root}", f"root={Windows.personal_root}"}),
    ]
    parts = ("probe_hardware.ps1", "probe_software.ps1", "probe_labrig_env.ps1", "probe_adoption.ps1", "probe.ps1")
    return Windows.script_call(_script("windows", *parts), arguments, {})


@cache
def _script(folder: str, *names: str) -> str:
    return "".join((FILES / folder / name).read_text(encoding="utf-8") for name in names)


def _is_this_machine(machine: Machine) -> bool:
    """Even when the inventory reaches it over SSH. WSL has the name of the Windows that it runs in."""
    if machine.windows:
        return machine.windows.name.lower() == socket.gethostname().partition(".")[0].lower()
    return machine.boot_id == _own_boot_id()


@cache
def _own_boot_id() -> str | None:
    path = Path("/proc/sys/kernel/random/boot_id")
    return path.read_text(encoding="ascii").strip() if path.exists() else None
