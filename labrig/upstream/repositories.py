"""Questions for the vendors' apt and dnf repositories, and for the keys that sign them."""

import bz2
import gzip
import hashlib
import lzma
import re
import subprocess
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise

from labrig.upstream import web
from labrig.upstream.answers import CouldNotAsk, Different, Missing, Question
from labrig.versions import matches

_UNPACKERS: dict[str, Callable[[bytes], bytes]] = {"gz": gzip.decompress, "xz": lzma.decompress, "bz2": bz2.decompress}
_DEB = re.compile(r"^Package: (\S+)\n(?:.+\n)*?Version: (?:\d+:)?(\S+)", re.MULTILINE)
_RPM = re.compile(r'<name>([^<]+)</name>.*?<version [^>]*?ver="([^"]+)"', re.DOTALL)
_PRIMARY = re.compile(r'<data type="primary">.*?<location [^>]*?href="([^"]+)"', re.DOTALL)


@dataclass(frozen=True)
class Key(Question):
    url: str
    fingerprint: str
    sha256: str = ""

    def __str__(self) -> str:
        return f"key {self.url}"

    def ask(self, default_index: str | None) -> None:
        key = web.get(self.url).body
        with tempfile.TemporaryDirectory() as home:
            command = ["gpg", "--homedir", home, "--batch", "--no-autostart", "--with-colons", "--show-keys"]
            try:
                output = subprocess.run(command, input=key, capture_output=True).stdout.decode(errors="replace")
            except FileNotFoundError:
                raise CouldNotAsk("the file is there, but gpg is needed to read its fingerprint") from None
        records = (line.split(":") for line in output.splitlines())
        found = [record[9] for before, record in pairwise(records) if (before[0], record[0]) == ("pub", "fpr")]
        if not found:
            raise CouldNotAsk("the server's answer is not a key")
        if re.sub(r"\s", "", self.fingerprint).upper() not in found:
            raise Different(f"its fingerprint is {', '.join(found)}, and the row has {self.fingerprint}")
        sha256 = hashlib.sha256(re.sub(rb"(?m)^Version.*\n", b"", key)).hexdigest()
        if self.sha256 not in ("", sha256):
            raise Different(f"its hash is {sha256}, and the row has {self.sha256}")


@dataclass(frozen=True)
class SystemPackage(Question):
    """Asks for a package in any of `listings`. `name` may be a glob, and `version` a prefix."""

    listings: tuple[str, ...]  # the URLs of apt's Packages, or of dnf's repomd.xml
    name: str
    version: str | None = None

    def __str__(self) -> str:
        return f"{' '.join(filter(None, [self.name, self.version]))} in {' or '.join(self.listings)}"

    def ask(self, default_index: str | None) -> None:
        packages = (package for url in self.listings for package in _packages(url))
        versions = {version for name, version in packages if fnmatchcase(name, self.name)}
        if not any(matches(version, self.version) for version in versions):
            raise Missing(f"the repository has no such {'version' if versions else 'package'}")


@web.once
def _packages(url: str) -> list[tuple[str, str]]:
    if url.endswith("repomd.xml"):
        if not (primary := _PRIMARY.search(_fetch_text(url))):
            raise CouldNotAsk("the server's answer is not a repository's metadata")
        found = _RPM.findall(_fetch_text(url.removesuffix("repodata/repomd.xml") + primary[1]))
    else:
        found = _DEB.findall(_apt_listing(url))
    if not found:
        raise CouldNotAsk("the server's answer lists no packages")
    return found


def _apt_listing(url: str) -> str:
    """Fetch apt's `Packages` in whichever compression the repository has."""
    for suffix in (".gz", ".xz"):
        with suppress(Missing):
            return _fetch_text(url + suffix)
    return _fetch_text(url)


def _fetch_text(url: str) -> str:
    body, suffix = web.get(url).body, url.rpartition(".")[2]
    if suffix == "zst":
        raise CouldNotAsk("the listing is compressed with zstd, which this check cannot read")
    try:
        return _UNPACKERS.get(suffix, bytes)(body).decode("utf-8", "replace")
    except (OSError, EOFError, ValueError, lzma.LZMAError, zlib.error) as error:
        raise CouldNotAsk(f"the listing is damaged: {error}") from None
