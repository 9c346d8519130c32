"""Checks package files against the lock's hashes, and collects the hashes that the lock does not have yet."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from labrig.shared.errors import JobError
from labrig.shared.files import Json, temporary_lines
from labrig.shared.records import Hashes
from labrig.shared.requirements import package_of, release_key

_CONSTRAINTS = "hashes.txt"
_BY_URL = re.compile(r"(?P<name>[\w.-]+)\s*(\[.*?\])?\s*@\s*(?P<url>(https?|file)://\S*[^\s;])")


class NamedFile(NamedTuple):
    """A file that is required by its URL. `requirement` is the original line, including any environment marker."""

    package: str
    url: str
    requirement: str


class ChangedFile(JobError):
    def __init__(self, release: str, origin: str, found: str) -> None:
        self.package = release.partition("==")[0]
        evidence = [
            f"its SHA-256 is {found}, which labrig.lock does not list",
            f"restore the original file or, if you trust the new file, run `labrig lock --upgrade {self.package}`",
        ]
        super().__init__(f"{release} from {origin} is not the file that was locked", evidence)


class WrongHash(JobError):
    """Raised when no file of a release has a hash that the site's requirements files give."""


def would_install(output: Sequence[str]) -> list[str]:
    """Return the releases, as `name==version`, that a dry run takes from an index or a folder."""
    return [found[1] for line in output if (found := re.fullmatch(r" \+ (\S+==\S+)", line))]


def would_install_urls(output: Sequence[str]) -> list[str]:
    """Return the packages that a dry run takes from a URL."""
    return [package_of(found[1]) for line in output if (found := re.match(r" \+ (\S+?)(==\S+ \(from| @) ", line))]


def by_url(requirements: Iterable[str]) -> list[NamedFile]:
    """Return the requirements that name a file by its URL. A package can have such a file for each system."""
    matches = filter(None, map(_BY_URL.match, requirements))
    return [NamedFile(package_of(match["name"]), match["url"], match.string) for match in matches]


def listed(known: Hashes, release: str) -> list[str]:
    """Return a release's known hashes, from both the vendor's index and the default index."""
    return [digest for files in known.values() for digest in files.get(release, ())]


def narrowed(known: Hashes, releases: Iterable[str], hashed: Mapping[str, Sequence[str]]) -> Hashes:
    """Return `known` without the files of `releases` that the site has not `hashed`. Raise if none is left."""
    result = {index: dict(files) for index, files in known.items()} if hashed else known
    for release in releases:
        if allowed := hashed.get(release_key(release)):
            if set(allowed).isdisjoint(found := listed(known, release)):
                evidence = [f"one of its files has the SHA-256 {digest}" for digest in found[:3]]
                raise WrongHash(f"{release} does not have a hash that python_requirements gives for it", evidence)
            for files in (files for files in result.values() if release in files):
                files[release] = [digest for digest in files[release] if digest in allowed]
    return result


def in_listing(packages: Iterable[Json]) -> dict[str, list[str]]:
    """Return the hashes of each release's files, from the packages of a pylock.toml."""
    found = {}
    for package in packages:
        files = [*package.get("wheels", ()), package.get("sdist", {}), package.get("archive", {})]
        if digests := {file["hashes"]["sha256"] for file in files if "sha256" in file.get("hashes", ())}:
            found["==".join(filter(None, [package["name"], package.get("version")]))] = sorted(digests)
    return found


@contextmanager
def hash_constraints(known: Hashes, releases: Mapping[str, str], cwd: Path) -> Iterator[list[str]]:
    """Yield the arguments that make uv refuse any other file. `releases` maps each requirement to its release."""
    allowed = {asked: listed(known, release) for asked, release in releases.items()}
    lines = [" --hash=sha256:".join([asked, *digests]) for asked, digests in allowed.items() if digests]
    with temporary_lines(cwd / _CONSTRAINTS, lines):
        yield ["-c", _CONSTRAINTS] if lines else []


def changed_file(output: str, origin: str) -> ChangedFile | None:
    found = re.search(r"Hash mismatch for\W+([\w.-]+(?:==[^\s`]+)?).*?Computed:\W+sha256:(\w+)", output, re.DOTALL)
    return ChangedFile(found[1], origin, found[2]) if found else None


def of_installed(known: Hashes, versions: Mapping[str, str]) -> Hashes:
    releases = {f"{name}=={version}" for name, version in versions.items()}
    return {index: {name: files[name] for name in sorted(releases & files.keys())} for index, files in known.items()}
