"""Reads the entries of `llama_cpp_models`: what each model is called, which files it has, and where they are."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote

from labrig.api import Settings, SourceRequest

SETTING = "llama_cpp_models"
_HUB_ALIASES = {"https://huggingface.co": ("https://hf.co", "https://www.huggingface.co")}
_FILE = re.compile(r"(?P<stem>.*?)(-(?P<number>\d{5})-of-(?P<count>\d{5}))?(?P<suffix>\.[A-Za-z][A-Za-z0-9]*)?", re.S)


@dataclass(frozen=True)
class Entry:
    """An entry of `llama_cpp_models`, which has a `repo` and a `file`, or a `url`, or a `path`."""

    repo: str = ""
    file: str = ""
    revision: str = ""
    url: str = field(default="", repr=False)
    path: str = ""
    given_name: str = ""
    sha256: tuple[str, ...] = ()
    token: str = field(default="", repr=False)

    @classmethod
    def of(cls, written: str | Mapping[str, Any]) -> "Entry":
        given: dict[str, Any] = (
            {"url" if "://" in written else "path": written} if isinstance(written, str) else {**written}
        )
        hashes = tuple(sha256.lower() for sha256 in given.pop("sha256", ()))
        name, token = given.pop("name", ""), given.pop("token", None) or ""
        return cls(**given, given_name=name, sha256=hashes, token=token.strip())

    @property
    def location(self) -> str:
        """Return the location of the model's first part, with no secret in it."""
        return f"{self.repo}/{self.file}" if self.repo else self.path or SourceRequest(self.url).public

    @property
    def _first_part(self) -> re.Match[str]:
        found = _FILE.fullmatch(re.split(r"[/\\]", unquote(self.location) if self.url else self.location)[-1])
        assert found
        return found

    @property
    def name(self) -> str:
        return self.given_name or re.sub(r"[^A-Za-z0-9._+-]", "_", self._first_part["stem"]).lstrip("._+-")[:120]

    @property
    def _numberings(self) -> list[str]:
        count = self._first_part["count"]
        return [f"-{number:05}-of-{count}" for number in range(1, int(count) + 1)] if count else [""]

    @property
    def files(self) -> list[str]:
        """Return the files' names on a host. llama.cpp finds the other parts by the name of the first."""
        return [f"{self.name}{numbering}{self._first_part['suffix'] or '.gguf'}" for numbering in self._numberings]

    @property
    def original_files(self) -> list[str]:
        return self.for_each_part(self._first_part[0])

    def for_each_part(self, first: str) -> list[str]:
        """Return a copy of `first` for each part. `first` is any text that ends in the first part's name."""
        numberings = self._numberings
        return [numbering.join(first.rsplit(numberings[0], 1)) if numbering else first for numbering in numberings]

    def is_on(self, hub: str) -> bool:
        """Return whether the model is on `hub`, named by its repository or by a URL that was pasted from there."""
        return bool(self.repo or self._url_on(hub))

    def _url_on(self, hub: str) -> str | None:
        """Return the download URL if `url` is on `hub`. A browser shows /blob/, and the file itself is at /resolve/."""
        hub = hub.rstrip("/")
        servers = "|".join(map(re.escape, (hub, *_HUB_ALIASES.get(hub, ()))))
        found = re.fullmatch(rf"(?i:{servers})((?:/[^/?]+){{1,3}}?)/(?:blob|resolve)/([^#]+)(#.*)?", self.url)
        return f"{hub}{found[1]}/resolve/{found[2]}" if found else None

    def urls(self, hub: str, revision: str) -> list[str]:
        if self.repo:
            return self.for_each_part(f"{hub.rstrip('/')}/{self.repo}/resolve/{quote(revision, '')}/{quote(self.file)}")
        address, mark, query = (self._url_on(hub) or self.url).partition("?")
        return [f"{part}{mark}{query}" for part in self.for_each_part(address)]

    @property
    def asked(self) -> dict[str, Any]:
        """Return the model's identity in the lock. The hub's address is left out, since a mirror has the same bytes."""
        if self.repo:
            asked = {"location": self.location, "ref": self.revision or "main"}
        else:
            asked = {"location": self.path} if self.path else SourceRequest(self.url).asked
        return asked | ({"sha256": list(self.sha256)} if self.sha256 else {})

    def validation_error(self) -> str | None:
        if sum(map(bool, (self.repo, self.url, self.path))) != 1 or bool(self.repo) != bool(self.file):
            return "expected `repo` with `file`, or `url`, or `path`"
        if self.revision and not self.repo:
            return "expected `revision` only with `repo`"
        if self.url and not re.match(r"https?://[^/?]+/", self.url):
            return "expected the http or https URL of a file"
        if not self.name:
            return f"expected a `name`, because no name can be taken from {self.location}"
        if self._first_part["count"] and not int(self._first_part["number"]) == 1 <= int(self._first_part["count"]):
            return f"expected the first part of a split model, found {self._first_part[0]}"
        if len(self.sha256) not in (0, len(self.files)):
            return f"expected one hash for each file, {len(self.files)} in all, found {len(self.sha256)}"
        return _token_error(self.token)


def _token_error(token: str) -> str | None:
    """Return what is wrong with a token, if anything. A schema's error message would reveal the token."""
    return (
        None
        if re.fullmatch(r"[!-~]*", token)
        else "expected a token of ASCII letters, digits and punctuation, with no space"
    )


def entries(settings: Settings) -> list[Entry]:
    return list(map(Entry.of, settings[SETTING]))


def hub_token(settings: Settings) -> str:
    return str(settings["huggingface_token"] or "").strip()


def names(settings: Settings) -> list[str]:
    return [entry.name for entry in entries(settings)]


def conflicts(settings: Settings) -> Iterator[tuple[str, str]]:
    for number, entry in enumerate(entries(settings), start=1):
        if error := entry.validation_error():
            yield SETTING, f"entry {number}: {error}"
    # Windows does not tell upper case from lower.
    for name, count in Counter(map(str.lower, filter(None, names(settings)))).items():
        if count > 1:
            yield SETTING, f"{count} models are called {name}; give each model a different `name`"
    if error := _token_error(hub_token(settings)):
        yield "huggingface_token", error
