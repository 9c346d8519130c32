"""Checks out one commit of a repository, with its submodules."""

import re
import time
from collections.abc import Callable

_PAUSES = (2, 10)
# What git prints when a transfer breaks off or a server is overloaded. A missing commit or repository is final.
_INTERRUPTED = re.compile(r"early EOF|RPC failed|unexpected disconnect|Connection reset|returned error: (429|5\d\d)")


def check_out(url: str, commit: str, git: Callable[[list[str]], object], report: Callable[[str], None]) -> None:
    """Check `commit` out in an empty folder. `git` runs a command there, and raises an error with `evidence`."""
    for arguments in (
        ["init", "--quiet"],
        ["remote", "add", "--", "origin", url],  # a submodule's URL can be relative to this URL
        ["fetch", "--depth", "1", "origin", commit],
        ["checkout", "--quiet", "--detach", commit],
        ["submodule", "update", "--init", "--recursive", "--depth", "1"],
    ):
        for pause in (*_PAUSES, None):
            try:
                git(arguments)
                break
            except Exception as error:
                if pause is None or not any(map(_INTERRUPTED.search, getattr(error, "evidence", ()))):
                    raise
                report(f"git was interrupted; trying again in {pause} s")
                time.sleep(pause)
