"""Runs uv with the host's cache and indexes."""

import socket
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies

import tomli

from labrig.shared.errors import JobError
from labrig.shared.files import Json, temporary_lines
from labrig.shared.requests import Request
from worker.job import Job

_INDEX_VARIABLES = ("UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_INDEX_URL", "UV_FIND_LINKS")
_WANTED, _LISTING = "wanted.in", "pylock.toml"


def indexes(job: Job[Request]) -> list[str]:
    """Return the indexes that the site's settings or the host's variables name."""
    env = job.environment()
    return [job.settings.index or "", *(env.get(name, "") for name in ("UV_DEFAULT_INDEX", *_INDEX_VARIABLES))]


def run(
    job: Job[Request],
    arguments: Sequence[object],
    failure: str,
    cwd: Path,
    extra_env: Mapping[str, str] | None = None,
    only_index: str | None = None,
) -> list[str]:
    """Run uv and return its output. `only_index` replaces every index that uv is configured with."""
    env = {
        "UV_CACHE_DIR": str(job.private_cache("uv")),
        "UV_LINK_MODE": "copy",  # a caller that asks for hard links must keep them out of any generation
        # Bytecode that is checked by its source's hash stays valid wherever that source is linked or copied.
        "PYC_INVALIDATION_MODE": "CHECKED_HASH",
        "UV_PYTHON_DOWNLOADS": "never",
        "UV_NO_WRAP": "1",  # a token that is split over two lines would not be hidden
        # The name for "trust the system's certificates" changed between releases.
        "UV_SYSTEM_CERTS": "1",
        "UV_NATIVE_TLS": "1",
    }
    # The index goes in a variable, because anyone could read its password on the command line.
    if index := only_index or job.settings.index:
        env["UV_DEFAULT_INDEX"] = index
    if only_index:
        env |= {"UV_NO_CONFIG": "1"} | dict.fromkeys(_INDEX_VARIABLES, "")
        if _has_no_address(urlsplit(only_index).hostname):
            env["UV_HTTP_RETRIES"] = "0"  # uv would ask the name server again and again, for up to ten seconds
    return job.run([job.settings.uv, *arguments], failure, cwd, {**env, **(extra_env or {})})


def _has_no_address(host: str | None) -> bool:
    """Return whether the name server has answered that it knows no such host, and no proxy could know better."""
    try:
        if host and not getproxies().keys() - {"no"}:
            socket.getaddrinfo(host, None)
    except socket.gaierror as error:
        return error.errno == socket.EAI_NONAME
    return False


def list_files(
    job: Job[Request],
    requirements: Iterable[str],
    flags: Sequence[object],
    cwd: Path,
    failure: str,
    only_index: str | None = None,
    extra_env: Mapping[str, str] | None = None,
) -> list[Json]:
    """Return the pylock.toml entry of each requirement, which lists the files that suit the interpreter."""
    command = ["pip", "compile", _WANTED, "--no-deps", "-q", "-o", _LISTING, *flags]
    try:
        with temporary_lines(cwd / _WANTED, requirements):
            run(job, command, failure, cwd, extra_env, only_index)
        return list(tomli.loads((cwd / _LISTING).read_text(encoding="utf-8")).get("packages", ()))
    finally:
        (cwd / _LISTING).unlink(missing_ok=True)


def forget(job: Job[Request], packages: Iterable[str], cwd: Path) -> None:
    with suppress(JobError):
        run(job, ["cache", "clean", *packages], "uv's cache could not be cleaned", cwd)
