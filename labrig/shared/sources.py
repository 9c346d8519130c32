"""The types that say where source code comes from."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Literal
from urllib.parse import unquote, urlsplit

from labrig.shared.digest import key_of
from labrig.shared.url_tokens import masked


def is_archive(location: str) -> bool:
    """Return whether a location is an archive, as opposed to a git repository."""
    return bool(re.search(r"\.(tar(\.(gz|bz2|xz|zst))?|tgz|zip|whl)$", location.partition("?")[0]))


def name_in(url: str) -> str:
    """Return the name of the file that a URL leads to."""
    return PurePosixPath(unquote(urlsplit(url).path).replace("\\", "/")).name


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


@dataclass(frozen=True)
class SourceRequest:
    """A source as the user named it: a git URL, an archive URL or a path, and perhaps a ref."""

    location: str
    ref: str | None = None

    @property
    def is_archive(self) -> bool:
        return is_archive(self.location)

    @property
    def public(self) -> str:
        """Return the location without its credentials, for plans and logs."""
        return str(masked(self.asked.get("location", "")))

    @property
    def asked(self) -> dict[str, str]:
        """Return the fields that identify this request in the lock. The lock masks any token in the path."""
        location, _, query = without_credentials(self.location).partition("?")
        # A query can choose the version, and can contain a token.
        fields = {"location": location, "ref": self.ref, "query": query and key_of(query)}
        return {name: value for name, value in fields.items() if value}


@dataclass(frozen=True)
class Source:
    """A location of a source tree. `identity` is the same for all locations that have the same tree.

    kind `git`: `location` at `commit`
    kind `archive`: the URL `location`; a `sha256` that is not known yet is locked at first use
    kind `sdist`: the requirement `location` from the Python index; the tree is its `folder`
    kind `wheel`: the wheel for the requirement `location`, from the first of `indexes` that has it
    kind `sent`: `local`, a folder, archive or repository on the controller
    """

    kind: Literal["git", "archive", "sdist", "wheel", "sent"]
    name: str
    identity: str
    location: str = ""
    commit: str | None = None
    sha256: str | None = None
    folder: str = ""
    local: Path | None = None
    asked: Mapping[str, str] | None = None
    indexes: tuple[str | None, ...] = ()

    def __post_init__(self) -> None:
        """Mask the tokens in `name` and `asked`, which are stored where other users can read them."""
        object.__setattr__(self, "name", masked(self.name))
        object.__setattr__(self, "asked", masked(self.asked))

    @classmethod
    def git(cls, url: str, commit: str) -> Source:
        return cls("git", url, commit, url, commit)

    @classmethod
    def archive(cls, url: str, sha256: str | None = None) -> Source:
        request = SourceRequest(url)
        asked = None if sha256 else request.asked
        return cls("archive", request.public, sha256 or key_of(asked), url, sha256=sha256, asked=asked)

    @classmethod
    def sdist(cls, name: str, version: str, sha256: str | None = None) -> Source:
        requirement = f"{name}=={version}"
        asked = None if sha256 else {"location": requirement}
        title = f"the sdist of {requirement}"
        return cls("sdist", title, sha256 or key_of(asked), requirement, sha256=sha256, asked=asked)

    @classmethod
    def wheel(cls, requirement: str, publisher: str, *indexes: str | None) -> Source:
        """Return a wheel's source. The last index is the publisher's, after any mirrors. None is the default index."""
        asked = {"location": requirement, "index": without_credentials(indexes[-1] or "default")}
        name = f"the wheel of {requirement} in {publisher}"
        return cls("wheel", name, key_of(asked), requirement, asked=asked, indexes=indexes)

    def on(self, platform: Mapping[str, str]) -> Source:
        """Return this source for a platform, since an index has a different wheel for each system and Python."""
        if self.kind != "wheel":
            return self
        asked = {**(self.asked or {}), **platform}
        return replace(self, identity=key_of(asked), asked=asked)

    @property
    def file_name(self) -> str:
        if self.kind == "sdist":
            name, _, version = self.location.partition("==")
            return f"{name.replace('-', '_')}-{version}.tar.gz"
        return {"git": "commit.tar.gz", "sent": Path(self.name).name}.get(self.kind) or name_in(self.location)

    @property
    def is_wheel(self) -> bool:
        return self.name.endswith(".whl")


@dataclass(frozen=True)
class Wheel:
    """One exact wheel, for a host that has no installer yet to fetch it with."""

    requirement: str
    platform: str
    sha256: str
    wheelhouse: Path | None
    index: str | None
    offline: bool
