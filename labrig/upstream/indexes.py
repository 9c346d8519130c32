"""Questions that the listing of a Python package index answers. No package is downloaded."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from packaging import tags
from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from labrig.shared.sources import name_in
from labrig.upstream import web
from labrig.upstream.answers import CouldNotAsk, Different, Missing, Note, Question
from labrig.versions import numbers

_JSON = "application/vnd.pypi.simple.v1+json"
_LINUX = ["linux", "manylinux1", "manylinux2010", "manylinux2014", *(f"manylinux_2_{glibc}" for glibc in range(5, 45))]
_PLATFORMS = {
    "linux": [f"{name}_x86_64" for name in _LINUX],
    "linux-aarch64": [f"{name}_aarch64" for name in _LINUX],
    "windows": ["win_amd64"],
}


class IndexFile(NamedTuple):
    """A file in an index's listing. An sdist has no `tags`."""

    name: str
    version: Version
    tags: frozenset[tags.Tag]
    sha256: str | None
    requires_python: str
    is_yanked: bool

    def suits(self, system: str, python: str) -> bool:
        with suppress(InvalidSpecifier):
            # A range that excludes one early release of this Python still allows the later ones.
            if not SpecifierSet(self.requires_python).contains(f"{python}.99"):
                return False
        return not self.tags.isdisjoint(_tags_of(system, python))


@dataclass(frozen=True)
class Release(Question):
    """Asks for any file that meets `requirement`, in `index` or else in the default index."""

    requirement: str
    index: str | None = None
    build: str | None = None  # the local version label that the file must have, such as cu126

    def __post_init__(self) -> None:
        Requirement(self.requirement)

    @property
    def is_for_the_default_index(self) -> bool:
        return self.index is None

    def __str__(self) -> str:
        return f"{self.requirement}{f' ({self.build})' * bool(self.build)} in {self.index or 'the default index'}"

    def ask(self, default_index: str | None) -> None:
        self.files(default_index)

    def files(self, default_index: str | None) -> list[IndexFile]:
        wanted = Requirement(self.requirement)
        index = (self.index or default_index or _index_from_environment()).rstrip("/")
        listed = _listing(f"{index}/{canonicalize_name(wanted.name)}/")
        built = [file for file in listed if self.build in (None, file.version.local)]
        fitting = [file for file in built if wanted.specifier.contains(file.version, prereleases=True)]
        if not fitting:
            newest = max((file.version for file in built), default=None)
            raise Missing(f"the index has no such release{f'; its newest is {newest}' * bool(newest)}")
        if not (usable := [file for file in fitting if not file.is_yanked]):
            raise Missing("the release is yanked")
        return usable


@dataclass(frozen=True, kw_only=True)
class Wheels(Release):
    """Asks for a wheel for each of `pythons` on `system`. If `optional`, labrig can install without the package."""

    system: str
    pythons: tuple[str, ...]
    optional: bool = False

    def __str__(self) -> str:
        return f"{super().__str__()}, for {self.system.capitalize()}"

    def ask(self, default_index: str | None) -> None:
        try:
            files = self.files(default_index)
            lacking = [python for python in self.pythons if not any(file.suits(self.system, python) for file in files)]
            if lacking:
                raise Missing(f"there is no wheel for Python {', '.join(lacking)}")
        except Missing as missing:
            raise (Note(f"{missing}; the package is optional") if self.optional else missing) from None


@dataclass(frozen=True, kw_only=True)
class Hashed(Release):
    """Asks for the sdist, or for the wheel for `platform`, with this hash."""

    sha256: str | None
    platform: str | None = None

    def __str__(self) -> str:
        return f"the {f'{self.platform} wheel' if self.platform else 'sdist'} of {super().__str__()}"

    def ask(self, default_index: str | None) -> None:
        files = [
            file
            for file in self.files(default_index)
            if (any(tag.platform == self.platform for tag in file.tags) if self.platform else not file.tags)
        ]
        if not files:
            raise Missing("the release has no such file")
        if not self.sha256 or any(file.sha256 == self.sha256 for file in files):
            return
        if not all(file.sha256 for file in files):
            raise Note("the file is there, but the index gives no hash to compare")
        raise Different(f"its SHA-256 is {files[0].sha256}, and the row has {self.sha256}")


@dataclass(frozen=True, kw_only=True)
class Newest(Release):
    """Asks whether `version` is still the newest stable release."""

    version: str

    def __str__(self) -> str:
        return f"the newest {super().__str__()}"

    def ask(self, default_index: str | None) -> None:
        stable = [file.version for file in self.files(default_index) if not file.version.is_prerelease]
        if stable and max(stable) > Version(self.version):
            raise Note(f"{max(stable)} is newer than the catalogue's {self.version}")


def _index_from_environment() -> str:
    """Return the index that uv's environment variables name, or else PyPI."""
    from pip._internal.models.index import PyPI

    return os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL") or PyPI.simple_url


@cache
def _tags_of(system: str, python: str) -> frozenset[tags.Tag]:
    version, platforms = numbers(python), _PLATFORMS[system]
    name = f"cp{version[0]}{version[1]}"
    return frozenset([*tags.cpython_tags(version, [name], platforms), *tags.compatible_tags(version, name, platforms)])


@web.once
def _listing(url: str) -> list[IndexFile]:
    page = web.get(url + "index.html" * url.startswith("file:"), {"Accept": f"{_JSON}, text/html;q=0.5"})
    if page.content_type != _JSON:
        links = _Links()
        links.feed(page.body.decode("utf-8", "replace"))
        return links.files
    try:
        return [
            listed
            for file in json.loads(page.body)["files"]
            for listed in _parse_file(
                file["filename"], file["hashes"].get("sha256"), file.get("requires-python"), file.get("yanked")
            )
        ]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise CouldNotAsk("the index's answer is not a listing") from None


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.files: list[IndexFile] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if tag == "a" and (url := attributes.get("href")):
            sha256 = next(iter(parse_qs(urlsplit(url).fragment).get("sha256", ())), None)
            requires_python = attributes.get("data-requires-python")
            self.files += _parse_file(name_in(url), sha256, requires_python, "data-yanked" in attributes)


def _parse_file(name: str, sha256: str | None, requires_python: str | None, yanked: object) -> Iterator[IndexFile]:
    """Yield the parsed file, or nothing if it is neither a wheel nor an sdist."""
    with suppress(ValueError):
        if name.endswith(".whl"):
            _, version, _, file_tags = parse_wheel_filename(name)
        else:
            version, file_tags = parse_sdist_filename(name)[1], frozenset()
        yield IndexFile(name, version, file_tags, sha256, requires_python or "", bool(yanked))
