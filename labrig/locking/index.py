"""Asks package indexes, through uv, what a host of some platform would get."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import urllib.parse
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import tomli
from packaging.requirements import Requirement
from uv import find_uv_bin

from labrig.errors import HostError
from labrig.fetch.archives import scratch
from labrig.inputs.proxy import controller_env, proxy_env
from labrig.plan.stack import Stack
from labrig.shared import url_tokens
from labrig.shared.logins import with_login_of
from labrig.shared.records import Hashes
from labrig.shared.sources import Source, name_in
from labrig.versions import minor, numbers

_INDEX_VARIABLES = ("UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_INDEX_URL", "UV_FIND_LINKS")
# The versions of glibc 2 that uv has a name for.
_GLIBC_MINORS = (17, 28, *range(31, 41))


class File(NamedTuple):
    name: str
    url: str
    sha256: str


@dataclass(frozen=True)
class Release:
    """`index` is `default` or `vendor`, as the lock files its hashes. Only the wheels that suit the host are listed."""

    name: str
    version: str
    index: str
    wheels: tuple[File, ...] = ()
    sdist: File | None = None
    by_url: bool = False

    def __str__(self) -> str:
        return f"{self.name}=={self.version}"

    @property
    def files(self) -> tuple[File, ...]:
        return (*self.wheels, *filter(None, [self.sdist]))

    @property
    def installable(self) -> tuple[File, ...]:
        return self.wheels or self.files

    def hashes_in(self, known: Hashes) -> set[str]:
        """Under either index, since a host accepts the files of both."""
        return {sha256 for releases in known.values() for sha256 in releases.get(str(self), ())}


@dataclass(frozen=True)
class Query:
    """`url` is an index that is used alone. `links` are folders and pages of further files."""

    requirements: Sequence[str]
    url: str | None = None
    constraints: Sequence[str] = ()
    overrides: Sequence[str] = ()
    preferred: Sequence[tuple[str, str]] = ()
    links: Sequence[Path] = ()
    flags: Sequence[str] = ()


@dataclass(frozen=True)
class Indexes:
    """The places that one environment gets its packages from. If `offline`, that is the wheelhouse alone."""

    platform: str
    python: str
    default: str | None
    wheelhouse: Path | None
    offline: bool
    proxy: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, stack: Stack, *, offline: bool) -> Indexes:
        context = stack.context
        if context.system.kind == "windows":
            platform = "x86_64-pc-windows-msvc"
        else:
            glibc = max((it for it in _GLIBC_MINORS if (2, it) <= numbers(context.machine.libc)), default=17)
            platform = f"{context.machine.processor}-manylinux_2_{glibc}"
        default, proxy = context.settings["python_index_url"], tuple(proxy_env(context.settings).items())
        return cls(platform, minor(stack.python_version), default, context.wheelhouse, offline, proxy)

    def resolve(self, query: Query) -> list[Release]:
        """The index is asked even where the wheelhouse would do, or an upgrade would find nothing newer."""
        query = replace(query, requirements=list(map(self._from_the_wheelhouse, query.requirements)))
        if self.offline:
            return self._compile(query, "--no-index", "--offline")
        try:
            return self._compile(query)
        except HostError as error:
            if not self.wheelhouse:
                raise
            try:
                return self._compile(query, "--no-index")
            except HostError:
                raise error from None

    def sdist(self, requirement: str) -> File:
        """Given the metadata, uv names the file without building it."""
        name, _, version = requirement.partition("==")
        project = f'[[tool.uv.dependency-metadata]]\nname = "{name}"\nversion = "{version}"\n'
        (release,) = self._compile(Query([requirement], flags=["--no-deps", "--no-binary", name]), project=project)
        assert release.sdist
        return release.sdist

    def located(self, source: Source) -> Source:
        """A wheel in an index becomes an archive, with its address and hash. The lock's hash outranks the index's."""
        if source.kind != "wheel":
            return source
        evidence: tuple[str, ...] = ()
        for index in source.indexes:
            try:
                (release,) = self.resolve(
                    Query([source.location], index, flags=["--no-deps", "--only-binary", ":all:"])
                )
            except HostError as error:
                evidence = error.evidence
                continue
            wheel = next((it for it in release.wheels if it.sha256 == source.sha256), release.wheels[0])
            return replace(source, kind="archive", location=wheel.url, sha256=source.sha256 or wheel.sha256)
        raise HostError(f"{source.name} was not found", evidence)

    def _from_the_wheelhouse(self, requirement: str) -> str:
        """As on a host, a file that is named by its URL is taken from there if it can be."""
        parsed = Requirement(requirement)
        url = parsed.url
        if url and self.wheelhouse and (copy := self.wheelhouse / name_in(url)).is_file():
            return requirement.replace(url, copy.as_uri())
        if url and self.offline and not parsed.marker:  # uv knows whether a marker suits the host
            raise HostError(f"the site is offline, and the wheelhouse lacks {name_in(url)}")
        return requirement

    def _compile(self, query: Query, *flags: str, project: str = "") -> list[Release]:
        command = [find_uv_bin(), "pip", "compile", "wanted.in", "-o", "pylock.toml", "--generate-hashes", "--quiet"]
        command += ["--python", sys.executable, "--python-version", self.python, "--python-platform", self.platform]
        command += [f"--find-links={link}" for link in (*query.links, self.wheelhouse) if link]
        command += ["-c", "constraints.in", "--overrides", "overrides.in", *query.flags, *flags]
        # uv prefers the versions that its output file has already.
        preferred = [f'[[packages]]\nname = "{name}"\nversion = "{version}"' for name, version in query.preferred]
        inputs: dict[str, Iterable[str]] = {
            "wanted.in": query.requirements,
            "constraints.in": query.constraints,
            "overrides.in": query.overrides,
            "pylock.toml": ['lock-version = "1.0"', 'created-by = "labrig"', *(preferred or ["packages = []"])],
            "pyproject.toml": [project],
        }
        folder = Path(tempfile.mkdtemp(dir=scratch()))
        for name, lines in inputs.items():
            (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        env = self._env(query.url)
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode:
            lines = [line.strip() for line in done.stderr.splitlines() if line.strip()]
            raise HostError("uv found no solution", lines[:6])
        logins = [*(env.get(name, "") for name in ("UV_DEFAULT_INDEX", *_INDEX_VARIABLES)), *query.requirements]
        entries = tomli.loads((folder / "pylock.toml").read_text(encoding="utf-8")).get("packages", ())
        return [_release(entry, "vendor" if query.url else "default", folder, logins) for entry in entries]

    def _env(self, alone: str | None) -> dict[str, str]:
        env = controller_env(os.environ, dict(self.proxy))
        env |= {"UV_SYSTEM_CERTS": "1", "UV_PYTHON_DOWNLOADS": "never", "NO_COLOR": "1", "UV_NO_WRAP": "1"}
        if url_tokens.known():  # uv's usual cache has each URL, and other accounts can read it
            env["UV_CACHE_DIR"] = str(scratch() / "uv")
        if index := alone or self.default:
            env["UV_DEFAULT_INDEX"] = index
        return env | ({"UV_NO_CONFIG": "1"} | dict.fromkeys(_INDEX_VARIABLES, "") if alone else {})


def _release(entry: Mapping[str, Any], index: str, folder: Path, logins: Sequence[str]) -> Release:
    """One that comes from a repository or a folder has no files."""

    def file(about: Mapping[str, Any]) -> File:
        url = with_login_of(logins, about["url"]) if "url" in about else (folder / about["path"]).resolve().as_uri()
        if "sha256" not in about.get("hashes", ()):
            raise HostError(f"{urllib.parse.urlsplit(url).hostname} gives no SHA-256 for {name_in(url)}")
        return File(name_in(url), url, about["hashes"]["sha256"])

    files = [file(about) for about in (*entry.get("wheels", ()), entry.get("sdist"), entry.get("archive")) if about]
    wheels = tuple(it for it in files if it.name.endswith(".whl"))
    sdist = next((it for it in files if it not in wheels), None)
    return Release(entry["name"], entry.get("version", ""), index, wheels, sdist, "archive" in entry)
