"""Windows: who may write where, locks, and the layout of a generation."""

import ctypes
import msvcrt
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from labrig.shared.files import replace_text
from worker.system import win32

assert sys.platform == "win32"

PROGRAM_SUFFIX = ".exe"
SHELLS = ("cmd", "ps1")
# The same files that the probe lists.
WATCHED = ("bin/[!.]*", "Scripts/[!.]*", "Lib/site-packages/[!.]*", "enter.*")
READ_UNTRUSTED = os.O_RDONLY | os.O_BINARY

_SHARING_VIOLATION = 32
_LONGEST_PLAIN_FOLDER = 16
_granted: set[Path] = set()


def is_administrator() -> bool:
    return bool(ctypes.windll.shell32.IsUserAnAdmin())


def grant_folder(folder: Path) -> Path:
    """Make a folder in which unprivileged processes may write. They run as this account, with a restricted token."""
    if not folder.exists():
        _granted.discard(folder)
    folder.mkdir(parents=True, exist_ok=True)
    if is_administrator() and _granted.isdisjoint([folder, *folder.parents]):
        icacls(folder, "/grant", f"*{win32.current_sid()}:(OI)(CI)F")
        _granted.add(folder)
    return folder


def grant_file(path: Path) -> None:
    """Do nothing, because a file inherits its folder's rights."""


def reclaim(folder: Path) -> None:
    """Take a folder back, and leave all that is in it with the rights of the install root."""
    if folder in _granted:
        icacls(folder, "/setowner", f"*{win32.ADMINISTRATORS}", "/T", "/L")
        icacls(folder, "/reset", "/T", "/L")
        _granted.discard(folder)


def is_read_only(status: os.stat_result) -> bool:
    """Return True, because a file's status says nothing of its rights. A generation has the install root's rights."""
    return True


def copy_file(source: str, target: str) -> bool:
    """Make a new file with the content and date of another. Return False, since Windows does not say if it cloned."""
    Path(target).touch(exist_ok=False)
    shutil.copy2(source, target)
    return False


def keep_private(folder: Path) -> None:
    owners = (win32.ADMINISTRATORS if is_administrator() else win32.current_sid(), win32.SYSTEM)
    icacls(folder, "/inheritance:r", "/grant:r", *(f"*{sid}:(OI)(CI)F" for sid in owners))


def let_all_add_files(folder: Path) -> None:
    """Let anyone add a file, but no folder and so no junction, and let nobody change another user's file."""
    if is_administrator():
        icacls(folder, "/grant", f"*{win32.USERS}:(WD)", f"*{win32.CREATOR_OWNER}:(OI)(IO)F")


def is_plain_path(path: Path) -> bool:
    """Return whether a path is on a drive. Accessing a UNC path would log this account in to that server."""
    return path.is_absolute() and bool(re.fullmatch("[A-Za-z]:", path.drive))


def icacls(path: Path, *arguments: str) -> None:
    program, of_any_length = Path(os.environ["SYSTEMROOT"], "System32", "icacls.exe"), f"\\\\?\\{path}"
    command = [str(program), of_any_length, *arguments, "/Q"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        raise OSError(
            f"the permissions of {path} could not be set: {(done.stderr or done.stdout).decode('oem', 'replace')}"
        )


def build_folder_for(folder: Path, root: Path) -> Path:
    """Make a build folder with a short ASCII path. The path appears twice in an object's, and tools need ASCII."""
    parent = root / "w" if _is_plain(root) and len(str(root)) <= _LONGEST_PLAIN_FOLDER else Path(root.anchor)
    build_folder = parent / f"lr{secrets.token_hex(3)}"
    build_folder.mkdir(parents=True)
    keep_private(build_folder)
    return grant_folder(build_folder)


def temporary_folder(*fallbacks: Path) -> str:
    folder = Path(tempfile.gettempdir())
    return str(folder) if _is_plain(folder) else folder.anchor


def _is_plain(path: Path) -> bool:
    return all(letter.isascii() and (letter.isalnum() or letter in ":\\._-~") for letter in str(path))


def lock(path: Path) -> IO[bytes] | None:
    """Lock a file until it is closed or this process dies. Return None if another process has the file open."""
    read_and_write, shared_with_nobody, open_or_create = 0xC0000000, 0, 4
    try:
        return _open(path, read_and_write, shared_with_nobody, open_or_create, "r+b")
    except OSError as error:
        if error.winerror != _SHARING_VIOLATION:
            raise
        return None


def read_shared(path: Path) -> bytes:
    """Read a file that is deleted when its writer closes it, which Python's `open` cannot."""
    read_only, shared_with_all, existing = 0x80000000, 7, 3
    with _open(path, read_only, shared_with_all, existing, "rb") as file:
        return file.read()


def _open(path: Path, access: int, sharing: int, disposition: int, mode: str) -> IO[bytes]:
    arguments = (str(path), ctypes.c_uint32(access), sharing, None, disposition, 0, None)
    if (handle := win32.call_unchecked("CreateFileW", *arguments, returns=ctypes.c_ssize_t)) == -1:
        raise ctypes.WinError(ctypes.get_last_error())
    return os.fdopen(msvcrt.open_osfhandle(handle, os.O_NOINHERIT), mode)


def waiting_for(path: Path, on_wait: Callable[[], None]) -> IO[bytes]:
    if not (file := lock(path)):
        on_wait()
    while not (file := file or lock(path)):
        time.sleep(0.1)
    return file


def is_locked(path: Path) -> bool:
    if file := lock(path):
        file.close()
    return file is None


def runs_from(folder: Path) -> bool:
    """Return whether a program of the folder is running. Windows lets nobody open a running program for writing."""
    return any(map(is_locked, programs_in(folder)))


def forward_commands(pruned: Path, live: Path, launchers: Path) -> list[str]:
    """Make the Python of a pruned generation start with the live packages, and return the paths that were added."""
    if not venv_python(live).exists():
        return []
    copies, hook = ["pyvenv.cfg", "Scripts/python.exe", "Scripts/pythonw.exe"], "Lib/site-packages/_labrig_pruned.pth"
    for name in (*copies, hook):
        (pruned / name).parent.mkdir(parents=True, exist_ok=True)
    for name in copies:
        with suppress(OSError):  # a program that runs cannot be replaced, and the next switch tries again
            shutil.copyfile(live / name, pruned / name)
    redirect = f"sys.prefix = sys.exec_prefix = {str(live)!a}; sys.executable = {str(venv_python(live))!a}"
    replace_text(pruned / hook, f"import site, sys; {redirect}; site.addsitedir({str(site_packages(live))!a})\n")
    return [*copies, hook, "Scripts", "Lib", "Lib/site-packages"]


def boot_time() -> float:
    return float(time.time() - win32.call_unchecked("GetTickCount64", returns=ctypes.c_uint64) / 1000)


def programs_in(generation: Path) -> list[Path]:
    return [*generation.glob("bin/*.exe"), *generation.glob("Scripts/*.exe")]


def mode_of(status: os.stat_result) -> str:
    """Return a file's mode in the probe's format."""
    return "d" if status.st_file_attributes & 0x10 else "-"


def venv_python(venv: Path) -> Path:
    return venv / "Scripts" / "python.exe"


def site_packages(venv: Path) -> Path:
    folder = venv / "Lib" / "site-packages"
    if not folder.resolve().is_relative_to(venv.resolve()):
        raise OSError(f"{folder} points outside its environment")
    return folder


def flush(folder: Path) -> None:
    """Flush files to disk before a pointer names them. Only an administrator can flush a whole drive."""
    with suppress(OSError), Path(f"\\\\.\\{folder.drive}").open("r+b", buffering=0) as drive:
        os.fsync(drive.fileno())
