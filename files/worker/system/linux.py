"""Linux: accounts, locks, process groups, and the layout of a generation."""

import fcntl
import grp
import math
import os
import pwd
import shutil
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
INHERITED = ("LD_LIBRARY_PATH",)
TOOL_VARIABLES = {"LC_ALL": "C.UTF-8"}
READ_UNTRUSTED = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK

BUILD_ACCOUNT = "labrig"
DEVICE_GROUPS = ("render", "video")
_WATCH_SECONDS = 0.2
_FICLONE = 0x40049409
_acting_as: list[dict[str, Any]] = []


def is_administrator() -> bool:
    return os.geteuid() == 0


def unprivileged() -> dict[str, Any]:
    """Return the arguments for Popen that start a process without administrator rights."""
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
    """Run unprivileged processes as this user during the block, instead of as the build account."""
    _acting_as.append({"user": user, "group": group, "extra_groups": groups})
    try:
        yield
    finally:
        _acting_as.pop()


def grant_folder(folder: Path) -> Path:
    """Make a folder in which unprivileged processes may write."""
    folder.mkdir(parents=True, exist_ok=True)
    if (account := unprivileged()) and folder.stat().st_uid != account["user"]:
        os.chown(folder, account["user"], account["group"])
        for name, status, handle in _entries_below(folder):
            # A file of root's that has other links may be a generation's.
            if stat.S_ISDIR(status.st_mode) or status.st_uid != 0 or status.st_nlink == 1:
                os.chown(name, account["user"], account["group"], dir_fd=handle, follow_symlinks=False)
    return folder


def grant_file(path: Path) -> None:
    if account := unprivileged():
        os.chown(path, account["user"], account["group"], follow_symlinks=False)


def reclaim(folder: Path) -> None:
    """Take a folder back, and let nobody else write in it. uv leaves its lock file writable by all."""
    if as_root := is_administrator():
        os.chown(folder, 0, 0)
    for name, status, handle in _entries_below(folder):
        if as_root and (status.st_uid or status.st_gid):
            os.chown(name, 0, 0, dir_fd=handle, follow_symlinks=False)
            status = os.stat(name, dir_fd=handle, follow_symlinks=False)
        if status.st_mode & 0o022 and not stat.S_ISLNK(status.st_mode):
            os.chmod(name, stat.S_IMODE(status.st_mode) & ~0o022, dir_fd=handle)


def _entries_below(folder: Path) -> Iterator[tuple[str, os.stat_result, int]]:
    """Yield each entry's name, its status and its open folder. No link is followed."""
    for _, folders, files, handle in os.fwalk(folder):
        for name in folders + files:
            yield name, os.stat(name, dir_fd=handle, follow_symlinks=False), handle


def is_read_only(status: os.stat_result) -> bool:
    """Return whether a file is as `reclaim` leaves it: everyone may read it, and only this account may write it."""
    return status.st_uid == os.geteuid() and status.st_mode & 0o026 == 0o004


def copy_file(source: str, target: str) -> bool:
    """Make a new file with the content, mode and date of another. Return whether it is a clone, which takes no disk."""
    with Path(source).open("rb") as original, Path(target).open("xb") as copy:
        try:
            is_clone = fcntl.ioctl(copy, _FICLONE, original.fileno()) == 0
        except OSError:
            is_clone = False
            shutil.copyfileobj(original, copy, 1 << 20)
    shutil.copystat(source, target)
    return is_clone


def keep_private(folder: Path) -> None:
    folder.chmod(0o700)


def let_all_add_files(folder: Path) -> None:
    """Let anyone add a file to a folder, and nobody change another user's file."""
    if is_administrator():
        folder.chmod(0o1777)


def is_plain_path(path: Path) -> bool:
    return path.is_absolute()


def build_folder_for(folder: Path, root: Path) -> Path:
    """Return the folder to build in, for a build whose state is in `folder`."""
    return folder


def temporary_folder(*fallbacks: Path) -> str:
    """Return a temporary folder that is not mounted `noexec`, since a proof loads libraries that it compiles there."""
    home = [] if is_administrator() else [os.environ.get("HOME", "")]
    for folder in ("/tmp", "/var/tmp", *map(str, fallbacks), *home):
        if os.access(folder, os.W_OK) and not os.statvfs(folder).f_flag & os.ST_NOEXEC:
            return folder
    return "/tmp"


def lock(path: Path) -> IO[bytes] | None:
    """Lock a file until it is closed or this process dies. Return None if another process has the lock."""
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


def lower_priority() -> None:
    os.nice(10)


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
        for member in session_processes(process.pid):
            with suppress(ProcessLookupError, PermissionError):
                os.kill(member, signal.SIGKILL)
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)


def crash_reason(status: int) -> str | None:
    """Return how a process with this status crashed, or None if it exited normally."""
    return signal.strsignal(-status) if status < 0 else None


def session_processes(session: int) -> Iterator[int]:
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getsid(int(folder.name)) == session:
                yield int(folder.name)


def runs_from(folder: Path) -> bool:
    """Return whether any process has a file of this folder loaded, or in its command line or variables."""
    names = {os.fsencode(f"{path}/") for path in (folder, folder.resolve())}
    for file in (process / leaf for process in Path("/proc").glob("[0-9]*") for leaf in ("maps", "cmdline", "environ")):
        with suppress(OSError):
            content = file.read_bytes()
            if any(name in content for name in names):
                return True
    return False


def forward_commands(pruned: Path, live: Path, launchers: Path) -> list[str]:
    """Link the commands of a pruned generation to the live launchers, and return the paths that were added."""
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
    return set(next((line for line in lines if line.startswith(("flags", "Features"))), "").split())


def programs_in(generation: Path) -> list[Path]:
    files = [path for path in generation.glob("bin/*") if path.is_file() and path.stat().st_mode & stat.S_IXUSR]
    return [path for path in files if ".so" not in path.suffixes and path.stem != "activate"]


def mode_of(status: os.stat_result) -> str:
    """Return a file's mode in the probe's format."""
    return stat.filemode(status.st_mode)


def venv_python(venv: Path) -> Path:
    return venv / "bin" / "python"


def site_packages(venv: Path) -> Path:
    folder = next(venv.glob("lib/python*/site-packages"))
    if not folder.resolve().is_relative_to(venv.resolve()):
        raise OSError(f"{folder} points outside its environment")
    return folder


def flush(folder: Path) -> None:
    """Flush files to disk before a pointer names them, so that a power cut cannot leave them empty."""
    subprocess.run(["sync", "--file-system", str(folder)], check=False)
