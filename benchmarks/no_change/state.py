"""The state that labrig's probe reads on a host with the small stack and no GPU, as tasks for the rival tools."""

from contextlib import contextmanager

from labrig.catalogue import Catalogue
from tests.sites import REPOSITORY

ROOT = "/opt/labrig"
ADDED_PACKAGE, CHANGED_LAUNCHER = "files of python", f"{ROOT}/bin/greet"

_SLOTS = ("python", "greeter")
_TOOLS = Catalogue.load(REPOSITORY).rows("tools")
_COMMANDS = " ".join(name for row in _TOOLS for name in row.get("commands", ()))
_HEADERS = " ".join(path for row in _TOOLS for path in row.get("files", ()))
_READINGS = {
    "system": "cat /etc/os-release; uname -mr; getconf GNU_LIBC_VERSION",
    "processor and memory": "nproc; grep -m 1 ^flags /proc/cpuinfo; grep ^MemTotal /proc/meminfo",
    "graphics cards": "grep -lE '^0x(03|12)' /sys/bus/pci/devices/*/class; command -v nvidia-smi",
    "rights": "id -u; sudo -n -k true && echo administrator",
    "build tools": f"for name in {_COMMANDS}; do command -v $name; done; ls {_HEADERS}; g++ --version",
    "interpreter": "python3 -I -V; ls /usr/include/python3*/Python.h",
    "toolkits": "ls /usr/local/cuda*/bin/nvcc /opt/rocm*/bin/hipconfig",
    "install root": f"cd {ROOT}; ls -d tools/* lib/* cache/builds/*.sha256",
}
_LISTING = "stat -c '%A %s %Y %n' bin/* lib/python*/site-packages/* enter.sh kit.zip patched.sha256"


def of(machine, folder):
    """Return a machine's state: `readings` are commands with their output, and `files` are copied to `folder`."""
    pointers = {slot: f"{ROOT}/live/default/{slot}" for slot in _SLOTS}
    live = {slot: f"{ROOT}/generations/{_output_of(machine, f'cat {path}')}" for slot, path in pointers.items()}
    commands = _READINGS | {f"files of {slot}": f"cd {path}; {_LISTING}" for slot, path in live.items()}
    readings = [
        {"name": name, "command": f"{command}; true", "expected": _output_of(machine, command)}
        for name, command in commands.items()
    ]
    launchers = _output_of(machine, f"ls {ROOT}/bin/*").split()
    files = []
    folder.mkdir()
    for number, path in enumerate(
        [*pointers.values(), *(f"{generation}/generation.json" for generation in live.values()), *launchers]
    ):
        copy = folder / str(number)
        copy.write_text(machine.attempt(f"cat {path}").stdout, encoding="utf-8")
        files.append({"src": str(copy), "dest": path})
    return {"readings": readings, "files": files}


@contextmanager
def drifted(machine):
    """Introduce drift for the duration, and yield the names of the tasks that should detect the drift."""
    stray = f"{ROOT}/generations/$(cat {ROOT}/live/default/python)/lib/python3*/site-packages"
    _output_of(machine, f"cd {stray} && touch stray.py && echo >>{CHANGED_LAUNCHER}", "root")
    yield {ADDED_PACKAGE, CHANGED_LAUNCHER}
    _output_of(machine, f"cd {stray} && rm stray.py && truncate -s -1 {CHANGED_LAUNCHER}", "root")


def _output_of(machine, command, user="admin"):
    return machine.attempt(command, user).stdout.strip()
