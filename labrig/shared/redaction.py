"""Takes secrets out of text that is shown or logged."""

import re
from collections.abc import Iterable

HIDDEN = "..."
# The second alternative matches a password with a slash. Such a URL is invalid, but the password is still a secret.
_ANY_LOGIN = re.compile(r"(?<=://)([^/\s]*@|[^/\s:@\[]+:(?!\d*/)\S*@)")
_QUERY = re.compile(r"""(://[^\s?]*\?)[^\s'"`)]*[^\s'"`):,.]""")


def redact_urls(text: str, replacements: Iterable[tuple[str, str]]) -> str:
    """Remove the logins and queries of URLs, and replace each known secret. A signed link's token is in its query."""
    text = _ANY_LOGIN.sub("", text)
    for secret, shown in replacements:
        text = text.replace(secret, shown)
    return _QUERY.sub(rf"\1{HIDDEN}", text)
