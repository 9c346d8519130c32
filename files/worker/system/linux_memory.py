"""Limits a compile's memory, so that running out kills the compile and never the host."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from worker.system import linux

assert sys.platform != "win32"

_GROUPS = Path("/sys/fs/cgroup")


def available_megabytes() -> int:
    return _counter("/proc/meminfo", "MemAvailable:") // 1024


class MemoryLimit:
    """A memory limit. The kernel enforces it where labrig may make a cgroup. Elsewhere, call `enforce` often."""

    def __init__(self, megabytes: int, group: Path | None) -> None:
        self._bytes, self._group = megabytes << 20, group
        self._oom_kills_before, self._has_killed = _counter("/proc/vmstat", "oom_kill"), False

    @property
    def was_exceeded(self) -> bool:
        return self._has_killed or _counter("/proc/vmstat", "oom_kill") > self._oom_kills_before

    def resize(self, megabytes: int) -> None:
        if self._group and megabytes << 20 != self._bytes:
            (self._group / "memory.max").write_text(str(megabytes << 20))
        self._bytes = megabytes << 20

    def enforce(self, leader: int) -> None:
        """Kill only the largest process of the session, so that the others can finish their objects."""
        if self._group:
            return
        sizes = dict(_resident_bytes(leader))
        if sum(sizes.values()) > self._bytes:
            self._has_killed = True
            with suppress(ProcessLookupError):
                os.kill(max(sizes, key=sizes.__getitem__), signal.SIGKILL)


@contextmanager
def memory_limit(megabytes: int) -> Iterator[MemoryLimit]:
    """Limit this process and its children. If the whole host runs out of memory, the kernel kills them first."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    group, previous = _GROUPS / f"labrig-{os.getpid()}", None
    with suppress(OSError):
        previous = _enter(group, megabytes)
    try:
        yield MemoryLimit(megabytes, group if previous else None)
    finally:
        with suppress(OSError):
            if previous:
                (previous / "cgroup.procs").write_text(str(os.getpid()))
            group.rmdir()


def _enter(group: Path, megabytes: int) -> Path | None:
    """Move this process into a new cgroup, and return the cgroup that it has left."""
    if "memory" not in (_GROUPS / "cgroup.subtree_control").read_text().split():
        return None
    previous = _GROUPS / Path("/proc/self/cgroup").read_text().partition("0::/")[2].strip()
    group.mkdir(exist_ok=True)
    (group / "memory.max").write_text(str(megabytes << 20))
    with suppress(OSError):
        (group / "memory.swap.max").write_text("0")
    (group / "cgroup.procs").write_text(str(os.getpid()))
    return previous


def _resident_bytes(session: int) -> Iterator[tuple[int, int]]:
    for process in linux.session_processes(session):
        with suppress(OSError, ValueError):
            _, resident, shared, *_ = map(int, Path(f"/proc/{process}/statm").read_text().split())
            yield process, (resident - shared) * os.sysconf("SC_PAGE_SIZE")


def _counter(file: str, name: str) -> int:
    words = Path(file).read_text().split()
    return int(words[words.index(name) + 1]) if name in words else 0
