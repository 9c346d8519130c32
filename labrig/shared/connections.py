"""Makes one HTTP request with its redirects. Only the first server gets credentials. Errors say whether to retry."""

import base64
import errno
import http.client
import re
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from string import punctuation
from typing import Any
from urllib.parse import SplitResult, quote, unquote_to_bytes, urljoin, urlsplit

from labrig.shared.certificates import RootFetchingHandler
from labrig.shared.errors import JobError

Proxies = dict[str, str] | None
"""Proxies in the form of `urllib.request.getproxies`. None stands for the proxies of this process."""
_TIMEOUT_SECONDS = 60
_MAX_REDIRECTS = 10
# Hugging Face counts requests in windows of five minutes.
_MAX_WAIT_SECONDS = 600
_TEMPORARY_STATUSES = (408, 429, 500, 502, 503, 504)
_ADVICE = {
    401: "the server needs a token, or did not accept the token that was sent",
    403: "access was denied; if the file needs a token, check that the token has access",
}


class NotFound(JobError):
    """The server has no such file, so a retry is useless."""


class Refused(JobError):
    """The server answered with a permanent error other than `NotFound`."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message, [_ADVICE[status]] if status in _ADVICE else [])
        self.status = status


class Interrupted(JobError):
    """A temporary failure that is worth a retry. `wait` is the number of seconds that the server asks for, if any."""

    def __init__(self, message: str, wait: int | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class TimedOut(Interrupted):
    """The server sent nothing before the timeout."""


@contextmanager
def opened(url: str, token: str, method: str, headers: Mapping[str, str], proxies: Proxies) -> Iterator[list[Any]]:
    """Yield the redirects and then the final response, as a list. HEAD follows no redirect to another server."""
    try:
        responses = list(_follow(url, token, method, headers, proxies))
        with closing(responses[-1]):
            yield responses
    except urllib.error.HTTPError as error:
        error.close()
        raise _to_job_error(error) from None
    except (ValueError, http.client.InvalidURL):
        raise JobError("the URL is malformed") from None  # the original messages quote the URL with its secrets
    except (OSError, http.client.HTTPException) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise
        reason = error.reason if isinstance(error, urllib.error.URLError) else error
        if isinstance(reason, ssl.SSLCertVerificationError):
            raise JobError(f"the download failed: {reason}") from None
        error_type = TimedOut if isinstance(reason, TimeoutError) else Interrupted
        raise error_type(f"the download failed: {reason}") from None


def _to_job_error(error: urllib.error.HTTPError) -> JobError:
    message = f"the server answered {error.code} {error.reason}"
    if error.code in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        return NotFound(message)
    if error.code not in _TEMPORARY_STATUSES:
        return Refused(message, error.code)
    if (wait := _retry_delay(error.headers)) and wait > _MAX_WAIT_SECONDS:
        return Refused(f"{message}, and asks for a wait of {wait // 60} minutes", error.code)
    return Interrupted(message, wait)


def _retry_delay(headers: Message) -> int | None:
    """Return the seconds to wait. Hugging Face always sends RateLimit, which counts only if no requests remain."""
    retry_after = headers.get("Retry-After", "").strip()
    if used_up := re.search(r";\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)", headers.get("RateLimit", "")):
        return int(used_up[1]) + 1  # the server rounds down
    if retry_after.isdecimal():
        return int(retry_after)
    date = parsedate_tz(retry_after)
    return max(0, int(mktime_tz(date) - time.time()) + 1) if date else None


def _follow(start_url: str, token: str, method: str, headers: Mapping[str, str], proxies: Proxies) -> Iterator[Any]:
    first = url = urlsplit(quote(start_url, punctuation))
    for _ in range(_MAX_REDIRECTS):
        is_same_server = _server_of(url) == _server_of(first)
        if method == "HEAD" and not is_same_server:
            return
        address = url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()
        request = urllib.request.Request(address, headers={"User-Agent": "labrig", **headers}, method=method)
        if is_same_server and (credentials := _credentials(first, token)):
            request.add_header("Authorization", credentials)
        is_direct = proxies and urllib.request.proxy_bypass_environment(request.host, proxies)  # type: ignore[attr-defined]
        proxy = urllib.request.ProxyHandler({} if is_direct else proxies)
        opener = urllib.request.build_opener(_NoRedirects, RootFetchingHandler, proxy)
        yield (response := opener.open(request, timeout=_TIMEOUT_SECONDS))
        if not _is_redirect(response):
            return
        response.close()
        previous, url = url, urlsplit(urljoin(address, quote(response.headers["Location"], punctuation, "latin-1")))
        if url.scheme != "https" and not url.scheme == previous.scheme == "http":
            raise JobError(f"the server redirects from {previous.scheme} to {url.scheme}")
    raise JobError("the server redirects too many times")


def _credentials(url: SplitResult, token: str) -> str | None:
    if token:
        return f"Bearer {token}"
    login = url.netloc.rpartition("@")[0]
    return f"Basic {base64.b64encode(unquote_to_bytes(login)).decode()}" if login else None


class _NoRedirects(urllib.request.HTTPErrorProcessor):
    """A processor that returns redirects as they are. urllib would forward the credentials, and hide the headers."""

    def http_response(self, request: urllib.request.Request, response: Any) -> Any:
        return response if _is_redirect(response) else super().http_response(request, response)

    https_response = http_response


def _is_redirect(response: Any) -> bool:
    return response.status in (301, 302, 303, 307, 308) and "Location" in response.headers


def _server_of(url: SplitResult) -> tuple[str, str | None, int | None]:
    return url.scheme, url.hostname, url.port
