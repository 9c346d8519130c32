"""Linux: accounts, locks, process groups, and the layout of a generation."""

import fcntl
import grp
import math
import os
import pwd
import signal
import stat
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

assert sys.platform != "win32"

PROGRAM_SUFFIX = ""
SHELLS = ("sh",)
# The same files that the probe lists.
WATCHED = ("bin/[!.]*", "lib/python*/site-packages/[!.]*", "enter.sh")
LINK_MODE = "symlink"
INHERITED = ("LD_LIBRARY_PATH",)
TOOL_VARIABLES = {"LC_ALL": "C.UTF-8"}
READ_UNTRUSTED = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK

BUILD_ACCOUNT = "labrig"
DEVICE_GROUPS = ("render", "video")
_WATCH_SECONDS = 0.2
_acting_as: list[dict[str, Any]] = []


def is_administrator() -> bool:
    return os.geteuid() == 0


def unprivileged() -> dict[str, Any]:
    """Arguments for Popen that start a process without administrator rights."""
    if not is_administrator():
        return {}
    if _acting_as:
        return _acting_as[-1]
    account = pwd.getpwnam(BUILD_ACCOUNT)
    groups = []
    for name in DEVICE_GROUPS:
        with suppress(KeyError):
            groups.append(grp.getgrnam(name).gr_gid)
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": groups}


@contextmanager
def acting_as(user: int, group: int, groups: list[int]) -> Iterator[None]:
    """Meanwhile, what is unprivileged is this user's, and not the build account's."""
    _acting_as.append({"user": user, "group": group, "extra_groups": groups})
    try:
        yield
    finally:
        _acting_as.pop()


def lend(folder: Path) -> Path:
    """Make a folder in which unprivileged processes may write."""
    folder.mkdir(parents=True, exist_ok=True)
    if (account := unprivileged()) and folder.stat().st_uid != account["user"]:
        _give(folder, account["user"], account["group"])
    return folder


def lend_file(path: Path) -> None:
    if account := unprivileged():
        os.chown(path, account["user"], account["group"], follow_symlinks=False)


def reclaim(folder: Path) -> None:
    """Take a folder back, and let nobody else write in it. uv leaves its lock file writable by all."""
    if is_administrator():
        _give(folder, 0, 0)
    for _, folders, files, handle in os.fwalk(folder):
        for name in folders + files:
            mode = os.stat(name, dir_fd=handle, follow_symlinks=False).st_mode
            if mode & 0o022 and not stat.S_ISLNK(mode):
                os.chmod(name, stat.S_IMODE(mode) & ~0o022, dir_fd=handle)


def _give(folder: Path, user: int, group: int) -> None:
    os.chown(folder, user, group)
    for _, folders, files, handle in os.fwalk(folder):
        for name in folders + files:
            os.chown(name, user, group, dir_fd=handle, follow_symlinks=False)


def keep_private(folder: Path) -> None:
    folder.chmod(0o700)


def open_to_all(folder: Path) -> None:
    """Anyone may add a file, and nobody touch another's."""
    if is_administrator():
        folder.chmod(0o1777)


def is_plain_path(path: Path) -> bool:
    return path.is_absolute()


def build_folder_for(folder: Path, root: Path) -> Path:
    """The folder to build in, for a build whose records are in `folder`."""
    return folder


def temporary_folder(*spares: Path) -> str:
    """A proof loads the libraries that it compiles there, which a `noexec` mount forbids."""
    home = [] if is_administrator() else [os.environ.get("HOME", "")]
    for folder in ("/tmp", "/var/tmp", *map(str, spares), *home):
        if os.access(folder, os.W_OK) and not os.statvfs(folder).f_flag & os.ST_NOEXEC:
            return folder
    return "/tmp"


def lock(path: Path) -> IO[bytes] | None:
    """The lock is held until the file is closed or its holder dies. None means that another has it."""
    file = path.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def waiting_for(path: Path, on_wait: Callable[[], None]) -> IO[bytes]:
    if not (file := lock(path)):
        on_wait()
        file = path.open("ab")
        fcntl.flock(file, fcntl.LOCK_EX)
    return file


def is_locked(path: Path) -> bool:
    if file := lock(path):
        file.close()
    return file is None


def detach(command: Sequence[str]) -> None:
    """Start a process that outlives this one and its connection."""
    nothing = subprocess.DEVNULL
    subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, cwd="/", start_new_session=True)


def yield_to_users() -> None:
    os.nice(10)


def run_to_the_end(
    command: Sequence[str],
    seconds: float | None,
    watch: Callable[[int], None] | None = None,
    *,
    cwd: Path,
    env: Mapping[str, str],
    output: IO[bytes],
) -> int | None:
    """Run unprivileged, leaving no child behind. Returns the exit status, or None if time ran out.

    `watch` is given the id of the process's session several times a second.
    """
    streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
    process = subprocess.Popen(command, cwd=cwd, env=env, start_new_session=True, **streams, **unprivileged())
    deadline = time.monotonic() + (seconds or math.inf)
    try:
        while time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_WATCH_SECONDS)
            if watch:
                watch(process.pid)
        return None
    finally:
        # Ninja gives each compiler a process group of its own.
        for member in members_of(process.pid):
            with suppress(ProcessLookupError, PermissionError):
                os.kill(member, signal.SIGKILL)
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)


def crash(status: int) -> str | None:
    """How a process with this status died, if it did not end by itself."""
    return signal.strsignal(-status) if status < 0 else None


def members_of(session: int) -> Iterator[int]:
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getsid(int(folder.name)) == session:
                yield int(folder.name)


def runs_from(folder: Path) -> bool:
    """Whether any process has a file of this folder loaded, or names one in its command line or its variables."""
    names = {os.fsencode(f"{it}/") for it in (folder, folder.resolve())}
    for file in (process / it for process in Path("/proc").glob("[0-9]*") for it in ("maps", "cmdline", "environ")):
        with suppress(OSError):
            content = file.read_bytes()
            if any(name in content for name in names):
                return True
    return False


def forward_commands(pruned: Path, live: Path, launchers: Path) -> list[str]:
    """Make the commands of a pruned generation lead to the live ones. Returns the names of what that takes."""
    (pruned / "bin").mkdir(exist_ok=True)
    names = ["bin"]
    for command in ("activate", *(path.name for path in programs_in(live))):
        with suppress(FileExistsError):
            (pruned / "bin" / command).symlink_to(launchers / command)
            names.append(f"bin/{command}")
    return names


def boot_time() -> float:
    return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)


def cpu_flags() -> set[str]:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return set(next((line for line in lines if line.startswith("flags")), "").split())


def programs_in(generation: Path) -> list[Path]:
    files = [path for path in generation.glob("bin/*") if path.is_file() and path.stat().st_mode & stat.S_IXUSR]
    return [path for path in files if ".so" not in path.suffixes and path.stem != "activate"]


def mode_of(status: os.stat_result) -> str:
    """As the probe gives it."""
    return stat.filemode(status.st_mode)


def venv_python(venv: Path) -> Path:
    return venv / "bin" / "python"


def site_packages(venv: Path) -> Path:
    folder = next(venv.glob("lib/python*/site-packages"))
    if not folder.resolve().is_relative_to(venv.resolve()):
        raise OSError(f"{folder} leads out of its environment")
    return folder


def flush(folder: Path) -> None:
    """Have the files on disk before a pointer names them, so that a power cut cannot leave them empty."""
    subprocess.run(["sync", "--file-system", str(folder)], check=False)
