"""Windows: starting processes without administrator rights, each in a job that limits it and ends with it."""

import ctypes
import math
import msvcrt
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from ctypes import byref, sizeof
from ctypes.wintypes import DWORD, HANDLE
from pathlib import Path
from typing import IO

from worker.system import win32

assert sys.platform == "win32"

# Without these, Windows' own libraries fail, and Triton cannot find Visual Studio.
INHERITED = (
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USERNAME", "OS", "PROCESSOR_ARCHITECTURE"),
    *("NUMBER_OF_PROCESSORS", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432"),
)
TOOL_VARIABLES = {"PYTHONUTF8": "1", "VSLANG": "1033"} | {
    "GIT_CONFIG_COUNT": "2",
    "GIT_CONFIG_KEY_0": "core.longpaths",
    "GIT_CONFIG_VALUE_0": "true",
    # The folders belong to Administrators, and git runs without that group.
    "GIT_CONFIG_KEY_1": "safe.directory",
    "GIT_CONFIG_VALUE_1": "*",
}

# The numbers of IsProcessorFeaturePresent. Windows has none for the flags that always come with these.
_FEATURES = {
    10: ("sse2",),
    38: ("sse4_2",),
    39: ("avx",),
    40: ("avx2", "fma", "f16c", "bmi2"),
    41: ("avx512f", "avx512cd", "avx512vl", "avx512dq", "avx512bw"),
}
_KILL_ON_CLOSE, _LIMIT_MEMORY = 0x2000, 0x200
_SUSPENDED, _UNICODE_ENVIRONMENT = 0x4, 0x400
_NO_DIALOGS = 0x8003  # nobody could see or close a dialog about a missing DLL
_FIRST_CRASH_STATUS = 0xC0000000
_CRASHES = {0xC0000005: "access violation", 0xC000001D: "illegal instruction", 0xC0000135: "a DLL is missing"}
_WATCH_MILLISECONDS = 200


def detach(command: Sequence[str]) -> None:
    """Start a process that outlives this one. sshd kills a command's whole job, but lets a process leave the job."""
    own_console = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP

    def start(flags: int) -> None:
        nothing = subprocess.DEVNULL
        subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, cwd="\\", creationflags=flags)

    try:
        start(own_console | subprocess.CREATE_BREAKAWAY_FROM_JOB)
    except PermissionError:
        start(own_console)  # the jobs of some terminals forbid breaking away


def lower_priority() -> None:
    """Lower this process's priority, and keep the PC from going to sleep."""
    win32.call("SetPriorityClass", win32.THIS_PROCESS, subprocess.BELOW_NORMAL_PRIORITY_CLASS)
    continuously_needed = DWORD(0x80000001)
    win32.call_unchecked("SetThreadExecutionState", continuously_needed)


def run_unprivileged(
    command: Sequence[str],
    seconds: float | None,
    watch: Callable[[int], None] | None = None,
    *,
    cwd: Path,
    env: Mapping[str, str],
    output: IO[bytes],
) -> int | None:
    """Run a command unprivileged, leaving no child behind. Return its exit status, or None if it timed out.

    `watch` is given the handle of the process's job several times a second.
    """
    with ExitStack() as handles:
        job = HANDLE(win32.call("CreateJobObjectW", None, None, returns=HANDLE))
        handles.callback(win32.call, "CloseHandle", job)
        _limit(job, win32.JobLimits(flags=_KILL_ON_CLOSE))
        started = _start_suspended(command, cwd, {name.upper(): value for name, value in env.items()}, output)
        process, thread, status = HANDLE(started.process), HANDLE(started.thread), DWORD()
        for handle in (process, thread):
            handles.callback(win32.call, "CloseHandle", handle)
        win32.call("AssignProcessToJobObject", job, process)
        win32.call_unchecked("ResumeThread", thread)

        deadline, is_running = time.monotonic() + (seconds or math.inf), True
        while is_running and time.monotonic() < deadline:
            is_running = bool(win32.call_unchecked("WaitForSingleObject", process, _WATCH_MILLISECONDS))
            if watch:
                watch(job.value or 0)
        win32.call("GetExitCodeProcess", process, byref(status))
        win32.call("TerminateJobObject", job, 1)
        win32.call_unchecked("WaitForSingleObject", process, 5000)
        return None if is_running else status.value


def kill_children_on_exit() -> Callable[[], set[int]]:
    """Make all children end with this process, however it ends. Return a function that lists the process tree."""
    job = HANDLE(win32.call("CreateJobObjectW", None, None, returns=HANDLE))
    _limit(job, win32.JobLimits(flags=_KILL_ON_CLOSE))
    win32.call("AssignProcessToJobObject", job, win32.THIS_PROCESS)
    win32.call_unchecked("SetErrorMode", _NO_DIALOGS)

    def processes() -> set[int]:
        found = win32.JobProcesses()
        win32.call_unchecked("QueryInformationJobObject", job, found.KIND, byref(found), sizeof(found), None)
        return set(found.ids[: found.listed])

    return processes


def _start_suspended(
    command: Sequence[str], cwd: Path, env: Mapping[str, str], output: IO[bytes]
) -> win32.ProcessInformation:
    # Windows itself would look on this process's PATH, not on the child's.
    program = shutil.which(command[0], path=env.get("PATH")) or command[0]
    line = ctypes.create_unicode_buffer(subprocess.list2cmdline([program, *command[1:]]))
    block = ctypes.create_unicode_buffer("".join(f"{name}={value}\0" for name, value in sorted(env.items())))
    win32.call_unchecked("SetErrorMode", _NO_DIALOGS)

    with Path(os.devnull).open("rb") as nothing:
        streams = [msvcrt.get_osfhandle(file.fileno()) for file in (nothing, output, output)]
        for stream in streams:
            os.set_handle_inheritable(stream, True)
        startup = win32.StartupInfo(sizeof(win32.StartupInfo), flags=subprocess.STARTF_USESTDHANDLES)
        startup.streams[:] = streams
        started, flags = win32.ProcessInformation(), _SUSPENDED | _UNICODE_ENVIRONMENT
        options = (True, flags, block, str(cwd), byref(startup), byref(started))
        win32.call("CreateProcessAsUserW", win32.restricted_token(), None, line, None, None, *options)
    return started


def _limit(job: HANDLE, limits: win32.JobLimits) -> None:
    win32.call("SetInformationJobObject", job, limits.KIND, byref(limits), sizeof(limits))


def crash_reason(status: int) -> str | None:
    """Return how a process with this status crashed, or None if it exited normally."""
    return _CRASHES.get(status, f"exception {status:#x}") if status >= _FIRST_CRASH_STATUS else None


def cpu_flags() -> set[str]:
    present = (number for number in _FEATURES if win32.call_unchecked("IsProcessorFeaturePresent", number) & 0xFF)
    return {flag for number in present for flag in _FEATURES[number]}


def available_megabytes() -> int:
    status = win32.MemoryStatus(sizeof(win32.MemoryStatus))
    win32.call("GlobalMemoryStatusEx", byref(status))
    return int(status.available) >> 20


class MemoryLimit:
    """A memory limit on a Windows job. An allocation beyond the limit is refused, and the compiler then fails."""

    _NEARLY = 0.9

    def __init__(self, megabytes: int) -> None:
        self._bytes, self.was_exceeded = megabytes << 20, False

    def resize(self, megabytes: int) -> None:
        self._bytes = megabytes << 20

    def enforce(self, job: int) -> None:
        limits = win32.JobLimits()
        win32.call("QueryInformationJobObject", HANDLE(job), limits.KIND, byref(limits), sizeof(limits), None)
        self.was_exceeded |= limits.peak_job_memory > self._bytes * self._NEARLY
        _limit(HANDLE(job), win32.JobLimits(flags=_KILL_ON_CLOSE | _LIMIT_MEMORY, job_memory=self._bytes))


@contextmanager
def memory_limit(megabytes: int) -> Iterator[MemoryLimit]:
    yield MemoryLimit(megabytes)
