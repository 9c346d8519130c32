"""Downloads that try again, and go on from where they stopped."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from email.message import Message
from http import HTTPStatus
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from labrig.shared.connections import Interrupted, NotFound, Proxies, Refused, Silent, opened
from labrig.shared.digest import sha256_of
from labrig.shared.errors import JobError
from labrig.shared.files import read_json, write_json

__all__ = ["Changed", "Download", "NotFound", "Offer", "Page", "Refused", "WrongHash", "discard_unfinished"]

T = TypeVar("T")
Reporter = Callable[[str], None]

_PAUSES = (1, 2, 5)
# A server that has sent a part of the file is worth waiting for while the network comes back.
_PAUSES_IN_AN_OUTAGE = (10, 20, 30)
_MEGABYTES_BETWEEN_NEWS = 64
# Hugging Face's store refuses to send a very large file in one answer.
_LARGEST_RANGE = 1 << 30


class Changed(JobError):
    """What the server sends does not fit the part that has arrived, or what the server said of the file."""


class WrongHash(JobError):
    """The whole file has arrived, and is not the one that was expected."""


class _CutShort(Interrupted):
    """The server answers, but ends the file early."""


@dataclass(frozen=True)
class Offer:
    """What a server says of a file. `version` changes when the file does, if the server tells that."""

    size: int | None = None
    version: str | None = None


class Page(NamedTuple):
    """`url` is the address after any redirects, without a login. Relative links start from there."""

    url: str
    content_type: str
    content: bytes


def _quietly(_: str) -> None:
    pass


@dataclass(frozen=True)
class Download:
    """Each method raises `NotFound` or `Refused` at once, and another `JobError` when it has run out of tries."""

    url: str = field(repr=False)
    token: str = field(default="", repr=False)
    proxies: Proxies = field(default=None, repr=False)

    def offer(self, report: Reporter = _quietly) -> Offer:
        """It asks for one byte, since a signed URL is not valid for HEAD."""
        return self._ask("GET", {"Range": "bytes=0-0"}, lambda responses: _offer_in(responses[-1]), report)

    def own_headers(self, report: Reporter = _quietly) -> dict[str, str]:
        """What this very server answers to HEAD, through its redirects to itself."""

        def headers_of(responses: list[Any]) -> dict[str, str]:
            return {name.lower(): value for response in responses for name, value in response.headers.items()}

        return self._ask("HEAD", {}, headers_of, report)

    def page(self, accept: str = "*/*", report: Reporter = _quietly) -> Page:
        """A document that is small enough to hold in memory, such as a page of an index."""

        def page_in(responses: list[Any]) -> Page:
            return Page(responses[-1].url, responses[-1].headers.get_content_type(), responses[-1].read())

        return self._ask("GET", {"Accept": accept}, page_in, report)

    def _ask(self, method: str, headers: Mapping[str, str], read: Callable[[list[Any]], T], report: Reporter) -> T:
        def ask() -> T:
            with opened(self.url, self.token, method, headers, self.proxies) as responses:
                return read(responses)

        return _with_retries(ask, report)

    def complete(self, path: Path, report: Reporter, offer: Offer) -> None:
        """Add to `path` what it lacks of the file that was offered."""
        _Transfer(self, path, report, offer).finish()

    def save(self, path: Path, sha256: str | None, report: Reporter = _quietly) -> str:
        """Put the whole file at `path`, and return its hash. An unfinished part stays beside it for the next call."""
        path.parent.mkdir(parents=True, exist_ok=True)
        part, about = _unfinished(path)
        offer = Offer(**read_json(about))
        if not sha256 and not offer.version:  # nothing would show that the part is of another file
            discard_unfinished(path)
            offer = Offer()
        elif part.is_file() and offer.size is None and sha256_of(part) == sha256:
            offer = Offer(part.stat().st_size)
        transfer = _Transfer(self, part, report, offer, bool(sha256), lambda offer: write_json(about, asdict(offer)))
        try:
            found = _finish_and_check(transfer, sha256)
        except (JobError, OSError) as error:
            if isinstance(error, (Changed, WrongHash, NotFound, OSError)) or not part.stat().st_size:
                discard_unfinished(path)
            raise
        part.replace(path)
        about.unlink(missing_ok=True)
        return found


def discard_unfinished(path: Path) -> None:
    for file in _unfinished(path):
        file.unlink(missing_ok=True)


def _unfinished(path: Path) -> tuple[Path, Path]:
    """The part that has arrived, and what the server said of the file."""
    return path.with_name(f".{path.name}.part"), path.with_name(f".{path.name}.offer")


def _finish_and_check(transfer: _Transfer, sha256: str | None) -> str:
    def attempt() -> str:
        transfer.finish()
        if sha256 not in (None, found := sha256_of(transfer.path)):
            raise WrongHash(f"its SHA-256 is {found}, not the expected {sha256}")
        return found

    try:
        return attempt()
    except (Changed, WrongHash):
        if not transfer.is_resumed:
            raise
    transfer.start_anew()
    return attempt()


def _with_retries(attempt: Callable[[], T], report: Reporter, received: Callable[[], int] = lambda: 0) -> T:
    """Gives up after a few tries in a row that get no further."""
    failures, at_first = 0, received()
    furthest = at_first
    while True:
        try:
            return attempt()
        except Interrupted as error:
            if received() > furthest:
                failures, furthest = 0, received()
            pauses: tuple[int, ...] = _PAUSES
            if furthest > at_first and not isinstance(error, _CutShort):
                pauses += _PAUSES_IN_AN_OUTAGE
            elif isinstance(error, Silent):  # each try takes a minute, and the file may have another source
                pauses = _PAUSES[:1]
            if failures >= len(pauses):
                raise
            pause, failures = max(pauses[failures], error.wait or 0), failures + 1
            report(f"{error}; trying again in {pause} s")
            time.sleep(pause)


@dataclass
class _Transfer:
    """Fills `path`. With `on_offer`, it takes the server's word for the file whenever it starts from the beginning."""

    download: Download
    path: Path
    report: Reporter
    offer: Offer
    has_hash: bool = False
    on_offer: Callable[[Offer], None] | None = None

    def __post_init__(self) -> None:
        self.path.touch()
        self.is_resumed = bool(self._received())

    def _received(self) -> int:
        return self.path.stat().st_size

    def start_anew(self) -> None:
        self.report("the part that had arrived does not belong to this file; starting anew")
        self.path.write_bytes(b"")
        self.offer = Offer()

    def finish(self) -> None:
        _with_retries(self._receive_the_rest, self.report, self._received)

    def _receive_the_rest(self) -> None:
        while self._received() != self.offer.size:
            try:
                if self._receive():
                    return
            except Refused as error:
                if error.status != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                    raise
                raise Changed("the file changed on its server during the download") from None

    def _receive(self) -> bool:
        """Makes one request. Returns whether the answer went up to the end of the file."""
        size = self.offer.size
        # With no size, version or hash, nothing would show that the two halves are of one file.
        can_resume = self._received() < size if size is not None else self.offer.version or self.has_hash
        start = self._received() if can_resume else 0
        last = start + _LARGEST_RANGE - 1 if size and size - start > _LARGEST_RANGE else ""
        headers = {"Range": f"bytes={start}-{last}"} if start or last else {}
        with opened(self.download.url, self.download.token, "GET", headers, self.download.proxies) as (*_, response):
            offered = _offer_in(response)
            start, end = _range_of(response, start) if _is_partial(response) else (0, offered.size)
            self._accept(offered, start)
            with self.path.open("r+b") as file:
                file.truncate(file.seek(start))
                self._copy(response, file)
                if file.tell() < (end or self.offer.size or 0):
                    raise _CutShort("the download was cut short")
            return end is None or end >= (self.offer.size or offered.size or 0)

    def _accept(self, offered: Offer, start: int) -> None:
        self.is_resumed |= bool(start)
        if self.on_offer and not start:
            self.offer = offered
            self.on_offer(offered)
        for before, now in ((self.offer.version, offered.version), (self.offer.size, offered.size)):
            if before and now not in (None, before):
                raise Changed("the file changed on its server during the download")

    def _copy(self, response: Any, file: Any) -> None:
        size, told = self.offer.size, file.tell() >> 20
        # read1 hands over what has arrived, which read would lose when the connection is reset.
        while block := response.read1(1 << 20):
            file.write(block)
            if size is not None and file.tell() > size:
                raise Changed(f"the server sent more than the {size} bytes that it announced")
            if (file.tell() >> 20) - told >= _MEGABYTES_BETWEEN_NEWS:
                told = file.tell() >> 20
                self.report(f"received {told} MB" + (f" of {size >> 20}" if size else ""))
        file.flush()
        os.fsync(file.fileno())


def _is_partial(response: Any) -> bool:
    return bool(response.status == HTTPStatus.PARTIAL_CONTENT)


def _range_of(response: Any, start: int) -> tuple[int, int]:
    found = re.match(r"bytes (\d+)-(\d+)/", response.headers.get("Content-Range", ""))
    if not found or not int(found[1]) == start <= int(found[2]):
        raise Changed("the server sent another range than was asked for")
    return start, int(found[2]) + 1


def _offer_in(response: Any) -> Offer:
    size = response.headers.get("Content-Range" if _is_partial(response) else "Content-Length", "").rpartition("/")[2]
    return Offer(int(size) if size.isdecimal() else None, _version_of(response.headers))


def _version_of(headers: Message) -> str | None:
    return headers.get("ETag") or headers.get("Last-Modified")
