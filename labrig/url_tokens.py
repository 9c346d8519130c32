"""Tokens in the path of a URL, as package hosts and signed links have them. Nothing marks such a token as a secret.

So a path's part counts as a token if it looks like one. For a requirement, the whole path before the file's name does.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

from labrig.digest import key_of

HIDDEN = "..."
_URL = re.compile(r"(?P<start>https?://(?:[^/\s]*@)?)(?P<host>[^/\s?#]+)(?P<path>[^\s?#]*)(?P<query>\?[^\s#]*)?")
# Their paths name public projects, and they take a token in a header or a login.
_PUBLIC = re.compile(r"(.+\.)?(github\.com|gitlab\.com|huggingface\.co|pytorch\.org|nvidia\.com|amd\.com|astral\.sh)")
_RANDOM = re.compile(
    r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{12}|[A-Za-z\d]{16}|[\da-f]{8}(-[\da-f]{4}){3}"
    r"|^(?=.*[a-z])(?=.*[A-Z])[\w=~-]{16,}$"
)
_COMMIT = re.compile(r"[\da-f]{40}")

_known: dict[str, str] = {}


def masked(value: Any, *, is_requirement: bool = False) -> Any:
    """A text, a list or a mapping, with a hash in place of each token. For what is stored and later compared."""
    if isinstance(value, Mapping):
        return {name: masked(it, is_requirement=name == "requirements") for name, it in value.items()}
    if isinstance(value, list):
        return [masked(it, is_requirement=is_requirement) for it in value]
    if not isinstance(value, str) or "://" not in value:
        return value

    def mask(url: re.Match[str]) -> str:
        path, query = url["path"], url["query"] or ""
        for token in _tokens_in(url, is_requirement):
            path = path.replace(token, HIDDEN + key_of(token), 1)
        query = f"?{HIDDEN}{key_of(query)}" if query and not query.startswith(f"?{HIDDEN}") else query
        return url["start"] + url["host"] + path + query

    return _URL.sub(mask, value)


def learn(text: str) -> None:
    """From now on, `hide` knows the tokens of a setting's value."""
    is_requirement = bool(re.match(r"[\w.-]+(\[.*\])? *@", text))
    for url in _URL.finditer(text):
        if url["query"]:
            _known[url["path"] + url["query"]] = f"{url['path']}?{HIDDEN}"
        for token in _tokens_in(url, is_requirement):
            before = url["host"] + url["path"][: url["path"].index(token)]
            _known.update({before + it: before + HIDDEN for it in (token, unquote(token), quote(token, "/%"))})


def known() -> list[tuple[str, str]]:
    """Each text to replace with its replacement, the longest first."""
    return sorted(_known.items(), key=lambda pair: -len(pair[0]))


def hide(text: str) -> str:
    for secret, shown in known() if "://" in text else ():
        text = text.replace(secret, shown)
    return text


def _tokens_in(url: re.Match[str], is_requirement: bool) -> list[str]:
    parts = url["path"].split("/")[1:]
    folders = parts[:-1] if parts and "." in parts[-1] else parts
    if _PUBLIC.fullmatch(url["host"]):
        return []
    if is_requirement:
        return ["/".join(folders)] if any(folders) and not folders[0].startswith(HIDDEN) else []
    return [
        part
        for before, part in zip(["", *folders], folders, strict=False)
        if part and not part.startswith(HIDDEN) and not _COMMIT.fullmatch(part)
        if before in ("t", "token") or _RANDOM.search(part)
    ]
