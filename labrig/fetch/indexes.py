"""Asks package indexes, through uv, which files a host of a given platform would install."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import urllib.parse
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import tomli
from packaging.requirements import Requirement
from uv import find_uv_bin

from labrig.component.context import Context
from labrig.errors import HostError
from labrig.fetch.archives import scratch
from labrig.inputs.proxy import controller_env, proxy_env
from labrig.shared import url_tokens
from labrig.shared.logins import with_login_of
from labrig.shared.records import Hashes
from labrig.shared.sources import Source, name_in
from labrig.shared.specs import PipOptions
from labrig.versions import minor, numbers

_INDEX_VARIABLES = ("UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_INDEX_URL", "UV_FIND_LINKS")
_ONE_WHEEL = ("--no-deps", "--only-binary", ":all:")
_RESOLVED = re.compile(r"^([\w.-]+)==(\S+) +# via (.*)", re.MULTILINE)
_WITHOUT_WHEELS = re.compile(r"Wheels are required for `([\w.-]+)`")
# The versions of glibc 2 that uv has a name for.
_GLIBC_MINORS = (17, 28, *range(31, 41))


class Resolved(NamedTuple):
    """A package's version, and the packages that require the package."""

    version: str
    via: tuple[str, ...]


class File(NamedTuple):
    name: str
    url: str
    sha256: str


@dataclass(frozen=True)
class Release:
    """One version of a package, with only the wheels that suit the host."""

    name: str
    version: str
    index: str  # "default" or "vendor", the name under which the lock stores the hashes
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
        """Return the release's hashes under both indexes, since a host accepts the files of either."""
        return {sha256 for releases in known.values() for sha256 in releases.get(str(self), ())}


@dataclass(frozen=True)
class Query:
    """The input of one uv resolution. `url` is an exclusive index, and `links` go to `--find-links`."""

    requirements: Sequence[str]
    url: str | None = None
    constraints: Sequence[str] = ()
    overrides: Sequence[str] = ()
    preferred: Sequence[tuple[str, str]] = ()
    links: Sequence[Path] = ()
    flags: Sequence[str] = ()
    options: PipOptions | None = None


@dataclass(frozen=True)
class Indexes:
    """The package sources of one environment. If `offline`, only the wheelhouse is used."""

    platform: str
    python: str
    default: str | None
    wheelhouse: Path | None
    offline: bool
    proxy: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, context: Context, python: str, *, offline: bool) -> Indexes:
        if context.system.kind == "windows":
            platform = "x86_64-pc-windows-msvc"
        else:
            libc = numbers(context.machine.libc)
            glibc = max((version for version in _GLIBC_MINORS if (2, version) <= libc), default=17)
            platform = f"{context.machine.processor}-manylinux_2_{glibc}"
        default, proxy = context.settings["python_index_url"], tuple(proxy_env(context.settings).items())
        return cls(platform, minor(python), default, context.wheelhouse, offline, proxy)

    def resolve(self, query: Query) -> list[Release]:
        """Resolve `query`. The index is tried before the wheelhouse alone, or an upgrade would find nothing newer."""
        query = replace(query, requirements=list(map(self._prefer_wheelhouse, query.requirements)))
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
        """Return the sdist of `NAME==VERSION`. uv is given the metadata, so that it does not build the package."""
        name, _, version = requirement.partition("==")
        project = f'[[tool.uv.dependency-metadata]]\nname = "{name}"\nversion = "{version}"\n'
        (release,) = self._compile(Query([requirement], flags=["--no-deps", "--no-binary", name]), project=project)
        assert release.sdist
        return release.sdist

    def resolve_source(self, source: Source) -> Source:
        """Turn a wheel in an index into an archive with a URL and a hash. The lock's hash overrides the index's."""
        if source.kind != "wheel":
            return source
        evidence: tuple[str, ...] = ()
        for index in source.indexes:
            try:
                (release,) = self.resolve(Query([source.location], index, flags=_ONE_WHEEL))
            except HostError as error:
                evidence = error.evidence
                continue
            wheel = next((file for file in release.wheels if file.sha256 == source.sha256), release.wheels[0])
            return replace(source, kind="archive", location=wheel.url, sha256=source.sha256 or wheel.sha256)
        raise HostError(f"{source.name} was not found", evidence)

    def _prefer_wheelhouse(self, requirement: str) -> str:
        """Point a URL requirement at the wheelhouse's copy of the file if there is one, as a host does."""
        parsed = Requirement(requirement)
        url = parsed.url
        if url and self.wheelhouse and (copy := self.wheelhouse / name_in(url)).is_file():
            return requirement.replace(url, copy.as_uri())
        if url and self.offline and not parsed.marker:  # uv knows whether a marker suits the host
            raise HostError(f"the site is offline, and the wheelhouse lacks {name_in(url)}")
        return requirement

    def versions(self, query: Query, without_dependencies: Collection[str] = ()) -> dict[str, Resolved]:
        """Resolve `query` from metadata alone, and do not ask a silent index twice.

        No package's code runs on the controller, so a package that has no wheel counts as having no dependencies.
        """
        preferred, sources = [f"{name}=={version}" for name, version in query.preferred], list[str]()
        flags = ["--only-binary=:all:", "--annotation-style=line", *["--no-index", "--offline"] * self.offline]
        while True:
            stubs = "".join(
                f'[[tool.uv.dependency-metadata]]\nname = "{name}"\n' for name in (*without_dependencies, *sources)
            )
            allowed = [f"--no-binary={name}" for name in sources]
            try:
                folder = self._run_uv(query, "found.txt", preferred, flags + allowed, stubs, {"UV_HTTP_RETRIES": "0"})
            except HostError as error:
                if not (names := set(_WITHOUT_WHEELS.findall(" ".join(error.evidence))).difference(sources)):
                    raise
                sources += sorted(names)
            else:
                found = _RESOLVED.findall((folder / "found.txt").read_text(encoding="utf-8"))
                return {name: Resolved(version, tuple(via.split(", "))) for name, version, via in found}

    def _compile(self, query: Query, *flags: str, project: str = "") -> list[Release]:
        preferred = [f'[[packages]]\nname = "{name}"\nversion = "{version}"' for name, version in query.preferred]
        earlier = ['lock-version = "1.0"', 'created-by = "labrig"', *(preferred or ["packages = []"])]
        folder = self._run_uv(query, "pylock.toml", earlier, ["--generate-hashes", *flags], project, {})
        env = self._env(query.url)
        logins = [*(env.get(name, "") for name in ("UV_DEFAULT_INDEX", *_INDEX_VARIABLES)), *query.requirements]
        logins[:0] = query.options.urls if query.options else ()
        packages = tomli.loads((folder / "pylock.toml").read_text(encoding="utf-8")).get("packages", ())
        return [_parse_release(package, "vendor" if query.url else "default", folder, logins) for package in packages]

    def _run_uv(
        self, query: Query, output: str, earlier: list[str], flags: list[str], project: str, env: dict[str, str]
    ) -> Path:
        """Run `uv pip compile`, and return its folder. uv prefers the `earlier` lines of its `output`."""
        options = query.options or PipOptions()
        command = [find_uv_bin(), "pip", "compile", "wanted.in", "-o", output, "--quiet"]
        command += ["--python", sys.executable, "--python-version", self.python, "--python-platform", self.platform]
        command += [f"--find-links={link}" for link in (*query.links, self.wheelhouse) if link]
        command += ["-c", "constraints.in", "--overrides", "overrides.in", *query.flags, *flags]
        # uv refuses a switch that is given twice. The site's choice of sources must not allow a build in `versions`.
        skipped = ("--no-binary", "--only-binary") if "--only-binary=:all:" in flags else ()
        command += [flag for flag in options.flags if flag not in flags and not flag.startswith(skipped)]
        links = [] if "--offline" in flags else options.link_lines()
        inputs: dict[str, Iterable[str]] = {
            "wanted.in": [*links, *query.requirements],
            "constraints.in": [*query.constraints, *options.constraints],
            "overrides.in": query.overrides,
            output: earlier,
            "pyproject.toml": [project],
        }
        folder = Path(tempfile.mkdtemp(dir=scratch()))
        for name, lines in inputs.items():
            (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        env = self._env(query.url) | options.uv_variables() | env
        process = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8", errors="replace")
        if process.returncode:
            lines = [line.strip() for line in process.stderr.splitlines() if line.strip()]
            raise HostError(
                "uv could not resolve the requirements", [*lines[:6], *filter(_WITHOUT_WHEELS.search, lines[6:])]
            )
        return folder

    def _env(self, only_index: str | None) -> dict[str, str]:
        env = controller_env(os.environ, dict(self.proxy))
        env |= {"UV_SYSTEM_CERTS": "1", "UV_PYTHON_DOWNLOADS": "never", "NO_COLOR": "1", "UV_NO_WRAP": "1"}
        if url_tokens.known():  # uv's usual cache records each URL with its token, and other accounts can read it
            env["UV_CACHE_DIR"] = str(scratch() / "uv")
        if index := only_index or self.default:
            env["UV_DEFAULT_INDEX"] = index
        return env | ({"UV_NO_CONFIG": "1"} | dict.fromkeys(_INDEX_VARIABLES, "") if only_index else {})


def _parse_release(package: Mapping[str, Any], index: str, folder: Path, logins: Sequence[str]) -> Release:
    """Parse a package of pylock.toml. A package from a repository or a folder has no files."""

    def parse_file(table: Mapping[str, Any]) -> File:
        url = with_login_of(logins, table["url"]) if "url" in table else (folder / table["path"]).resolve().as_uri()
        if "sha256" not in table.get("hashes", ()):
            raise HostError(f"{urllib.parse.urlsplit(url).hostname} gives no SHA-256 for {name_in(url)}")
        return File(name_in(url), url, table["hashes"]["sha256"])

    tables = [*package.get("wheels", ()), package.get("sdist"), package.get("archive")]
    files = [parse_file(table) for table in tables if table]
    wheels = tuple(file for file in files if file.name.endswith(".whl"))
    sdist = next((file for file in files if file not in wheels), None)
    return Release(package["name"], package.get("version", ""), index, wheels, sdist, "archive" in package)
