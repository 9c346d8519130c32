"""Passes the logins in a job's URLs to git and uv, without showing them on a command line."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from labrig.shared.logins import Logins, with_git_helper
from worker import system


@contextmanager
def with_logins(logins: Logins, env: Mapping[str, str]) -> Iterator[Mapping[str, str]]:
    """Yield `env` with a credential helper for git, and with a temporary netrc file for uv."""
    if not logins:
        yield env
        return
    handle, netrc = tempfile.mkstemp(prefix="labrig-netrc-", dir=system.temporary_folder())
    try:
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            for server, (user, password) in logins.items():
                file.write(f"machine {urlsplit(server).hostname} login {_quoted(user)} password {_quoted(password)}\n")
        system.grant_file(Path(netrc))
        yield with_git_helper(logins, env) | {"NETRC": netrc}
    finally:
        with suppress(OSError):
            Path(netrc).unlink()


def _quoted(word: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", word) + '"'
