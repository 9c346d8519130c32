"""Windows: working in an install that belongs to one of the host's users."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from worker.system import win32, windows_files

assert sys.platform == "win32"

_LIST_FOLDER, _ADD_FILE = 0x1, 0x2


@contextmanager
def as_owner_of(install: Path, prefix: Path, checkout: Path) -> Iterator[None]:
    """Give unprivileged processes access to the install during the block, where only administrators have it.

    The processes still run as this account, because Windows starts no process as a user without that user's password.
    """
    with ExitStack() as rights:
        for folder, access, grant in ((checkout, _LIST_FOLDER, "RX"), (prefix, _ADD_FILE, "M")):
            if windows_files.is_administrator() and not _has_access(folder, access):
                if not windows_files.is_plain_path(folder) or folder.resolve() != folder:
                    raise PermissionError(f"{folder} leads to {folder.resolve()}; name the real folder")
                windows_files.icacls(folder, "/grant", f"*{win32.current_sid()}:(OI)(CI){grant}", "/L")
                rights.callback(windows_files.icacls, folder, "/remove:g", f"*{win32.current_sid()}", "/L")
        yield


def _has_access(folder: Path, access: int) -> bool:
    """Return whether an unprivileged process has this access."""
    shared_with_all, open_existing, is_folder = 7, 3, 0x02000000
    win32.call("ImpersonateLoggedOnUser", win32.restricted_token())
    try:
        arguments = (str(folder), access, shared_with_all, None, open_existing, is_folder, None)
        handle = win32.call_unchecked("CreateFileW", *arguments, returns=ctypes.c_ssize_t)
    finally:
        win32.call("RevertToSelf")
    return handle != -1 and bool(win32.call("CloseHandle", ctypes.c_ssize_t(handle)))


def is_in_use(*names: Path) -> bool:
    """Return whether a folder's Python is running. `names` are paths of the same folder."""
    return any(map(windows_files.is_locked, [*names[0].glob("python*.exe"), *names[0].glob("Scripts/python*.exe")]))
