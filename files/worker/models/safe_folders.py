"""Makes the folders of the shared Hugging Face cache, which every account can read and no other account can change.

Users load code and pickles from the cache, and the worker writes there with administrator rights. On Windows, the plan
has a script check the cache's permissions, which everything in the cache inherits.
"""

import os
import stat
from pathlib import Path

from labrig.shared.errors import JobError
from worker import system

_REMEDY = "set huggingface_cache to a folder that all accounts can read, and that only the deploying account can change"


def make_cache(cache: Path) -> None:
    _check_above(cache)
    make(cache)
    _check_above(cache)  # in a folder such as /var/tmp, another account may have made a missing parent meanwhile


def _check_above(cache: Path) -> None:
    """Raise if another account could replace the cache by renaming a folder above it, or could not reach the cache."""
    if os.name != "posix" or not system.is_administrator():
        return
    for path in filter(os.path.lexists, (cache, *cache.parents, *cache.resolve().parents)):
        status = path.lstat()
        is_open = status.st_mode & stat.S_IWOTH or (status.st_mode & stat.S_IWGRP and status.st_gid)
        if status.st_uid or (is_open and not path.is_symlink() and not status.st_mode & stat.S_ISVTX):
            raise JobError(f"another account could change the shared models, through {path}", [_REMEDY])
        if not status.st_mode & stat.S_IXOTH:
            raise JobError(f"users could not read the shared models, because they may not enter {path}", [_REMEDY])


def make(cache: Path, *names: str) -> Path:
    """Make and check the cache and each folder down to `names`, and return the last folder."""
    folder = cache.resolve()
    for name in ("", *names):
        folder /= name
        if not os.path.lexists(folder):
            folder.mkdir(0o755, parents=True, exist_ok=True)
        status = folder.lstat()
        if not (stat.S_ISDIR(status.st_mode) and system.is_read_only(status)):
            found = f"its mode is {stat.filemode(status.st_mode)}, and its owner has the uid {status.st_uid}"
            raise JobError(f"another account could change {folder}, or users could not read it", [found, _REMEDY])
    return cache.joinpath(*names)
