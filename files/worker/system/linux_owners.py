"""Linux: working in an install that belongs to one of the host's users."""

import errno
import grp
import os
import pwd
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from worker.system import linux

assert sys.platform != "win32"

_MOST_LINKS = 40


@contextmanager
def as_owner_of(install: Path, prefix: Path, checkout: Path) -> Iterator[None]:
    """Run unprivileged processes as the install's owner, so that no account runs another account's code."""
    user = _owner_of(install)
    for folder in filter(os.path.exists, (prefix, checkout)):
        if _owner_of(folder) != user:
            raise PermissionError(f"{folder} and {install} belong to different accounts")
    if not linux.is_administrator():
        if user != os.geteuid():
            raise PermissionError(
                "the install belongs to another account; deploy as that account or as an administrator"
            )
        yield
        return
    try:
        account = pwd.getpwuid(user)
    except KeyError:
        raise PermissionError(f"the install belongs to user {user}, who has no account") from None
    if user == 0:
        raise PermissionError(
            "the install belongs to root, and labrig never runs an install's code as root; "
            "give the install to an ordinary account"
        )
    groups = os.getgrouplist(account.pw_name, account.pw_gid)
    with suppress(KeyError):  # without this group, only the user at the console can open the GPU
        groups.append(grp.getgrnam("render").gr_gid)
    with linux.acting_as(user, account.pw_gid, groups):
        yield


def _owner_of(path: Path) -> int:
    """Return the owner of a path, unless another account can change a link on the way and so choose the answer.

    Each component is kept open and examined once, so that it cannot be swapped meanwhile.
    """
    remaining, link_owners, links = list(path.parts), set(), 0
    with ExitStack() as handles:

        def open_part(name: str, folder: int | None) -> int:
            handle = os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
            handles.callback(os.close, handle)
            return handle

        current = open_part(remaining.pop(0), None)
        while remaining:
            step = open_part(remaining.pop(0), current)
            if not stat.S_ISLNK(os.fstat(step).st_mode):
                current = step
            elif (links := links + 1) > _MOST_LINKS:
                raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), str(path))
            else:
                link_owners |= {os.fstat(step).st_uid, os.fstat(current).st_uid}
                remaining[:0] = Path(os.readlink("", dir_fd=step)).parts
        owner = os.fstat(current).st_uid
    if link_owners - {0, owner}:
        raise PermissionError(
            f"an account other than the owner can change a link on the way to {path}; name the real folder instead"
        )
    return owner


def is_in_use(*names: Path) -> bool:
    """Return whether a process has a file under any of `names` loaded, or on its command line."""
    starts = tuple(f"{name}/" for name in names)
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            words, folder = os.fsdecode((process / "cmdline").read_bytes()).split("\0"), (process / "cwd").readlink()
            paths = [os.path.normpath(folder / word) for word in words if "/" in word]
            paths += [line.split(maxsplit=5)[-1] for line in os.fsdecode((process / "maps").read_bytes()).splitlines()]
            if any(path.startswith(starts) for path in paths):
                return True
    return False
