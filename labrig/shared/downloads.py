"""Downloads files, with retries and resuming."""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from http import HTTPStatus
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from labrig.shared.connections import Interrupted, NotFound, Proxies, Refused, TimedOut, opened
from labrig.shared.digest import sha256_of
from labrig.shared.errors import JobError
from labrig.shared.files import read_json, write_json

__all__ = ["Changed", "Download", "FileInfo", "NotFound", "Page", "Refused", "WrongHash", "discard_unfinished"]

T = TypeVar("T")
Reporter = Callable[[str], None]

_PAUSES = (1, 2, 5)
# A server that has sent a part of the file is worth waiting for while the network comes back.
_OUTAGE_PAUSES = (10, 20, 30)
_MEGABYTES_BETWEEN_REPORTS = 64
# Hugging Face's store refuses to send a very large file in one answer.
_LARGEST_RANGE = 1 << 30


class Changed(JobError):
    """The server's response does not match the partial file, or the size or version that the server announced."""


class WrongHash(JobError):
    """The complete file does not have the expected hash."""


class _Truncated(Interrupted):
    """The server responded, but ended the file early."""


@dataclass(frozen=True)
class FileInfo:
    """A file's size and version, as its server announces them. `version` changes when the file does."""

    size: int | None = None
    version: str | None = None


class Page(NamedTuple):
    """A downloaded document. `url` is the base of relative links: the address after redirects, without a login."""

    url: str
    content_type: str
    content: bytes


def _no_report(_: str) -> None:
    pass


@dataclass(frozen=True)
class Download:
    """A URL to fetch. Methods raise `NotFound` or `Refused` at once, and another `JobError` after the last retry."""

    url: str = field(repr=False)
    token: str = field(default="", repr=False)
    proxies: Proxies = field(default=None, repr=False)

    def file_info(self, report: Reporter = _no_report) -> FileInfo:
        """Return the file's size and version. Request one byte, since a signed URL is not valid for HEAD."""
        return self._request("GET", {"Range": "bytes=0-0"}, lambda responses: _file_info_in(responses[-1]), report)

    def origin_headers(self, report: Reporter = _no_report) -> dict[str, str]:
        """Return this server's response headers for HEAD, following only redirects to the same server."""

        def headers_of(responses: list[Any]) -> dict[str, str]:
            return {name.lower(): value for response in responses for name, value in response.headers.items()}

        return self._request("HEAD", {}, headers_of, report)

    def page(self, accept: str = "*/*", report: Reporter = _no_report) -> Page:
        """Fetch a document that fits in memory, such as a page of an index."""

        def page_in(responses: list[Any]) -> Page:
            return Page(responses[-1].url, responses[-1].headers.get_content_type(), responses[-1].read())

        return self._request("GET", {"Accept": accept}, page_in, report)

    def pages(self, report: Reporter = _no_report) -> Iterator[bytes]:
        """Fetch a list that the server splits into pages, each of which names the next in its Link header."""

        def read(responses: list[Any]) -> tuple[bytes, str]:
            return responses[-1].read(), responses[-1].headers.get("Link", "")

        content, links = self._request("GET", {}, read, report)
        yield content
        # Only the query is taken: a mirror's link can name the original server, which must not get the token.
        while following := re.search(r'<[^>?]*(\?[^>]*)>\s*;\s*rel="?next', links):
            page = replace(self, url=self.url.partition("?")[0] + following[1])
            content, links = page._request("GET", {}, read, report)
            yield content

    def _request(self, method: str, headers: Mapping[str, str], read: Callable[[list[Any]], T], report: Reporter) -> T:
        def attempt() -> T:
            with opened(self.url, self.token, method, headers, self.proxies) as responses:
                return read(responses)

        return _with_retries(attempt, report)

    def complete(self, path: Path, report: Reporter, file_info: FileInfo) -> None:
        """Append the missing rest of the file that `file_info` describes to `path`."""
        _Transfer(self, path, report, file_info).finish()

    def save(self, path: Path, sha256: str | None, report: Reporter = _no_report) -> str:
        """Download the file to `path`, and return its hash. A partial file stays beside it for the next call."""
        path.parent.mkdir(parents=True, exist_ok=True)
        part, sidecar = _partial_paths(path)
        file_info = FileInfo(**read_json(sidecar))
        if not sha256 and not file_info.version:  # a partial file could belong to another version unnoticed
            discard_unfinished(path)
            file_info = FileInfo()
        elif part.is_file() and file_info.size is None and sha256_of(part) == sha256:
            file_info = FileInfo(part.stat().st_size)
        transfer = _Transfer(self, part, report, file_info, sha256, sidecar)
        try:
            digest = transfer.finish_and_check()
        except (JobError, OSError) as error:
            if isinstance(error, (Changed, WrongHash, NotFound, OSError)) or not part.stat().st_size:
                discard_unfinished(path)
            raise
        part.replace(path)
        sidecar.unlink(missing_ok=True)
        return digest


def discard_unfinished(path: Path) -> None:
    for file in _partial_paths(path):
        file.unlink(missing_ok=True)


def _partial_paths(path: Path) -> tuple[Path, Path]:
    """Return the paths of the partial file, and of the JSON file with the announced size and version."""
    return path.with_name(f".{path.name}.part"), path.with_name(f".{path.name}.offer")


def _with_retries(attempt: Callable[[], T], report: Reporter, received: Callable[[], int] = lambda: 0) -> T:
    """Call `attempt` until it succeeds. Give up after a few tries in a row that receive nothing new."""
    failures, initial = 0, received()
    furthest = initial
    while True:
        try:
            return attempt()
        except Interrupted as error:
            if received() > furthest:
                failures, furthest = 0, received()
            pauses: tuple[int, ...] = _PAUSES
            if furthest > initial and not isinstance(error, _Truncated):
                pauses += _OUTAGE_PAUSES
            elif isinstance(error, TimedOut):  # each try takes a minute, and the file may have another source
                pauses = _PAUSES[:1]
            if failures >= len(pauses):
                raise
            pause, failures = max(pauses[failures], error.wait or 0), failures + 1
            report(f"{error}; trying again in {pause} s")
            time.sleep(pause)


@dataclass
class _Transfer:
    """A download into `path`. With a `sidecar`, a restart from byte 0 stores the server's new size and version."""

    download: Download
    path: Path
    report: Reporter
    file_info: FileInfo
    sha256: str | None = None
    sidecar: Path | None = None

    def __post_init__(self) -> None:
        self.path.touch()
        self.is_resumed = bool(self._received())

    def _received(self) -> int:
        return self.path.stat().st_size

    def finish_and_check(self, may_restart: bool = True) -> str:
        """Finish the file and return its hash. A resumed file that turns out wrong is downloaded once more."""
        try:
            self.finish()
            if self.sha256 not in (None, digest := sha256_of(self.path)):
                raise WrongHash(f"its SHA-256 is {digest}, not the expected {self.sha256}")
            return digest
        except (Changed, WrongHash):
            if not (self.is_resumed and may_restart):
                raise
        self.report("the partial download does not belong to this file; starting again")
        self.path.write_bytes(b"")
        self.file_info = FileInfo()
        return self.finish_and_check(may_restart=False)

    def finish(self) -> None:
        _with_retries(self._receive_the_rest, self.report, self._received)

    def _receive_the_rest(self) -> None:
        while self._received() != self.file_info.size:
            try:
                if self._receive():
                    return
            except Refused as error:
                if error.status != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                    raise
                raise Changed("the file changed on its server during the download") from None

    def _receive(self) -> bool:
        """Make one request, and return whether the response reached the end of the file."""
        size = self.file_info.size
        # With no size, version or hash, nothing would show that the two halves belong to the same file.
        can_resume = self._received() < size if size is not None else self.file_info.version or self.sha256
        start = self._received() if can_resume else 0
        last = start + _LARGEST_RANGE - 1 if size and size - start > _LARGEST_RANGE else ""
        headers = {"Range": f"bytes={start}-{last}"} if start or last else {}
        with opened(self.download.url, self.download.token, "GET", headers, self.download.proxies) as (*_, response):
            offered = _file_info_in(response)
            start, end = _range_of(response, start) if _is_partial(response) else (0, offered.size)
            self._accept(offered, start)
            with self.path.open("r+b") as file:
                file.truncate(file.seek(start))
                self._copy(response, file)
                if file.tell() < (end or self.file_info.size or 0):
                    raise _Truncated("the download was cut short")
            return end is None or end >= (self.file_info.size or offered.size or 0)

    def _accept(self, offered: FileInfo, start: int) -> None:
        self.is_resumed |= bool(start)
        if self.sidecar and not start:
            self.file_info = offered
            write_json(self.sidecar, asdict(offered))
        for expected, actual in ((self.file_info.version, offered.version), (self.file_info.size, offered.size)):
            if expected and actual not in (None, expected):
                raise Changed("the file changed on its server during the download")

    def _copy(self, response: Any, file: Any) -> None:
        size, reported = self.file_info.size, file.tell() >> 20
        # read1 returns the bytes that have arrived, which read would lose when the connection is reset.
        while block := response.read1(1 << 20):
            file.write(block)
            if size is not None and file.tell() > size:
                raise Changed(f"the server sent more than the {size} bytes that it announced")
            if (file.tell() >> 20) - reported >= _MEGABYTES_BETWEEN_REPORTS:
                reported = file.tell() >> 20
                self.report(f"received {reported} MB" + (f" of {size >> 20}" if size else ""))
        file.flush()
        os.fsync(file.fileno())


def _is_partial(response: Any) -> bool:
    return bool(response.status == HTTPStatus.PARTIAL_CONTENT)


def _range_of(response: Any, start: int) -> tuple[int, int]:
    match = re.match(r"bytes (\d+)-(\d+)/", response.headers.get("Content-Range", ""))
    if not match or not int(match[1]) == start <= int(match[2]):
        raise Changed("the server sent a different byte range from the one requested")
    return start, int(match[2]) + 1


def _file_info_in(response: Any) -> FileInfo:
    size = response.headers.get("Content-Range" if _is_partial(response) else "Content-Length", "").rpartition("/")[2]
    version = response.headers.get("ETag") or response.headers.get("Last-Modified")
    return FileInfo(int(size) if size.isdecimal() else None, version)
