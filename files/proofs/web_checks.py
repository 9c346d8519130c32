"""The checks that the proofs of all web applications have: the page, the log and a picture."""

import re
from collections.abc import Iterable
from html.parser import HTMLParser
from io import BytesIO
from urllib.parse import quote, urljoin, urlsplit

from PIL import Image

from proofs.harness import check, expect, options
from proofs.log_errors import from_first_error
from proofs.web import Server

_LINES_SHOWN = 12


class _Page(HTMLParser):
    """Collects the addresses of a page's scripts and styles."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.addresses: list[str] = []
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if tag == "script" and values.get("src"):
            self.addresses.append(values["src"])
        elif tag == "link" and {"stylesheet", "modulepreload"} & set(values.get("rel", "").split()):
            self.addresses.append(values.get("href", ""))


def check_page(server: Server, more: Iterable[str] = (), optional: str = "$^") -> None:
    """Load the page, each script and style that it names, and `more`. Those that match `optional` may be missing.

    Files on other servers, such as fonts, are not loaded.
    """
    with check("page") as result:
        named = [*_Page(server.content("/").decode()).addresses, *more]
        paths = {urljoin("/", quote(name, safe="/?&=%:")) for name in named if not urlsplit(name).netloc}
        expect(paths, "the page names no script or style")
        statuses = {path: server.request(path)[0] for path in sorted(paths) if not re.search(optional, path)}
        refused = [f"{status} for {path}" for path, status in statuses.items() if status != 200]
        summary = f"{len(refused)} of the page's {len(statuses)} scripts and styles do not load"
        expect(not refused, "\n".join([summary, *refused[:_LINES_SHOWN]]))
        result.message = f"{len(statuses)} scripts and styles load"


def check_log(server: Server, errors: str, harmless: str = "$^") -> None:
    """Fail on an error in the log. An adopted install's requirements are its owner's, so its error is only reported."""
    with check("log") as result:
        if lines := from_first_error(server.log, errors, harmless):
            result.message = f"the application's log has an error: {lines[0]}"
            expect(options().get("checkout"), "\n".join(["the application's log has an error", *lines[:_LINES_SHOWN]]))


def expect_picture(content: bytes, size: tuple[int, int]) -> None:
    """Expect a picture of this size. A model that overflows gives a picture of one colour."""
    picture = Image.open(BytesIO(content))
    expect(picture.size == size, f"the image's size is {picture.size}, not {size}")
    darkest, brightest = picture.convert("L").getextrema()
    expect(darkest != brightest, "the image is blank")
