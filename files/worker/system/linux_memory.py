"""Keeps a compile within a limit of memory, so that it is the compile that dies and never the host."""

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


class Cap:
    """The kernel enforces it where labrig may make a control group. Elsewhere `enforce` does, called often."""

    def __init__(self, megabytes: int, group: Path | None) -> None:
        self._bytes, self._group = megabytes << 20, group
        self._kernels_kills, self._has_killed = _counter("/proc/vmstat", "oom_kill"), False

    @property
    def was_exceeded(self) -> bool:
        return self._has_killed or _counter("/proc/vmstat", "oom_kill") > self._kernels_kills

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
def capped(megabytes: int) -> Iterator[Cap]:
    """For this process and all that it starts. Should the whole host run short, they are the first to go."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    group, home = _GROUPS / f"labrig-{os.getpid()}", None
    with suppress(OSError):
        home = _enter(group, megabytes)
    try:
        yield Cap(megabytes, group if home else None)
    finally:
        with suppress(OSError):
            if home:
                (home / "cgroup.procs").write_text(str(os.getpid()))
            group.rmdir()


def _enter(group: Path, megabytes: int) -> Path | None:
    """Returns the group that this process has left."""
    if "memory" not in (_GROUPS / "cgroup.subtree_control").read_text().split():
        return None
    home = _GROUPS / Path("/proc/self/cgroup").read_text().partition("0::/")[2].strip()
    group.mkdir(exist_ok=True)
    (group / "memory.max").write_text(str(megabytes << 20))
    with suppress(OSError):
        (group / "memory.swap.max").write_text("0")
    (group / "cgroup.procs").write_text(str(os.getpid()))
    return home


def _resident_bytes(session: int) -> Iterator[tuple[int, int]]:
    for process in linux.members_of(session):
        with suppress(OSError, ValueError):
            _, resident, shared, *_ = map(int, Path(f"/proc/{process}/statm").read_text().split())
            yield process, (resident - shared) * os.sysconf("SC_PAGE_SIZE")


def _counter(file: str, name: str) -> int:
    words = Path(file).read_text().split()
    return int(words[words.index(name) + 1]) if name in words else 0
