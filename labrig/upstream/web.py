"""HTTP requests that distinguish a missing file from a server that cannot be reached."""

import base64
import http.client
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from http import HTTPStatus
from typing import NamedTuple, TypeVar

from labrig.shared.logins import login_of, without_login
from labrig.upstream.answers import CouldNotAsk, Missing, Question

T = TypeVar("T")

_TIMEOUT_SECONDS = 30
_PAUSE_SECONDS = 1


class Response(NamedTuple):
    content_type: str
    body: bytes


class _TryAgain(CouldNotAsk):
    pass


@dataclass(frozen=True)
class File(Question):
    """Asks whether a URL has a file. Only the first byte is fetched, since an installer can have several gigabytes."""

    url: str
    referer: str | None = None

    def __str__(self) -> str:
        return self.url

    def ask(self, default_index: str | None) -> None:
        headers = {"Range": "bytes=0-0"} | ({"Referer": self.referer} if self.referer else {})
        if get(self.url, headers, max_bytes=1).content_type == "text/html":
            raise CouldNotAsk("the server answered with a web page in place of the file")


def get(url: str, headers: Mapping[str, str] | None = None, max_bytes: int | None = None) -> Response:
    try:
        return _get(url, headers or {}, max_bytes)
    except _TryAgain:
        time.sleep(_PAUSE_SECONDS)
        return _get(url, headers or {}, max_bytes)


def _get(url: str, headers: Mapping[str, str], max_bytes: int | None) -> Response:
    try:
        # Some servers reject urllib's default user agent.
        request = urllib.request.Request(without_login(url), headers={"User-Agent": "labrig", **headers})
        if login := login_of(url):
            token = base64.b64encode(":".join(login).encode()).decode()
            request.add_unredirected_header("Authorization", f"Basic {token}")
        with urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            return Response(response.headers.get_content_type(), response.read(max_bytes))
    except urllib.error.HTTPError as error:
        with error:
            raise _finding_for(error) from None
    except urllib.error.URLError as error:
        if isinstance(error.reason, FileNotFoundError):
            raise Missing("there is no such file") from None
        raise CouldNotAsk(str(error.reason)) from None
    except ValueError as error:
        raise CouldNotAsk(str(error)) from None
    except (OSError, http.client.HTTPException) as error:
        raise _TryAgain(str(error) or type(error).__name__) from None


def _finding_for(error: urllib.error.HTTPError) -> Exception:
    answer = f"the server answered {error.code}"
    if error.code in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        return Missing(answer)
    # PyTorch's indexes are S3 buckets. A proxy's or a firewall's 403 does not have this body.
    with suppress(OSError, http.client.HTTPException):
        if error.code == HTTPStatus.FORBIDDEN and b"<Code>AccessDenied</Code>" in error.read(1000):
            return Missing(f"{answer}, as an S3 bucket does for a file that it lacks")
    is_transient = error.code == HTTPStatus.TOO_MANY_REQUESTS or error.code >= HTTPStatus.INTERNAL_SERVER_ERROR
    return _TryAgain(answer) if is_transient else CouldNotAsk(answer)


def once(fetch: Callable[[str], T]) -> Callable[[str], T]:
    """Cache `fetch` by URL across threads, so that concurrent questions share one request and its failure."""
    results: dict[str, Future[T]] = {}
    lock = threading.Lock()

    @wraps(fetch)
    def shared(url: str) -> T:
        with lock:
            is_first, result = url not in results, results.setdefault(url, Future())
        if is_first:
            try:
                result.set_result(fetch(url))
            except Exception as error:
                result.set_exception(error)
        return result.result()

    return shared
