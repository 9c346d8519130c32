"""Tokens in the path of a URL, as package hosts and signed links have them. Nothing marks such a token as a secret.

So a path's part counts as a token if it was filled in from a secret, or if it looks like a token. For a requirement,
the whole path before the file's name does.
"""

import re
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import quote, unquote

from labrig.shared.digest import key_of
from labrig.shared.redaction import HIDDEN

# A shorter text, such as `cuda`, is in every log, and the gaps would give the text away.
SHORTEST_HIDDEN = 8
_URL = re.compile(r"(?P<start>https?://(?:[^/\s]*@)?)(?P<host>[^/\s?#]+)(?P<path>[^\s?#]*)(?P<query>\?[^\s#]*)?")
# Their paths name public projects, and they take a token in a header or a login.
_PUBLIC = re.compile(r"(.+\.)?(github\.com|gitlab\.com|huggingface\.co|pytorch\.org|nvidia\.com|amd\.com|astral\.sh)")
_RANDOM = re.compile(
    r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{12}|[A-Za-z\d]{16}|[\da-f]{8}(-[\da-f]{4}){3}"
    r"|^(?=.*[a-z])(?=.*[A-Z])[\w=~-]{16,}$"
)
_COMMIT = re.compile(r"[\da-f]{40}")

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")

_known: dict[str, dict[str, str]] = {}
"""By the text that a setting has: the ways in which a tool may print that text, each with what to show instead."""
_from_secrets: set[tuple[str, str]] = set()
"""The servers and parts of paths that were filled in from a secret."""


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


def learn(text: str, secrets: Collection[str] = ()) -> None:
    """From now on, `hide` knows the tokens of a setting's value. `secrets` were filled into the value."""
    is_requirement = bool(re.match(r"[\w.-]+(\[.*\])? *@", text))
    for url in _URL.finditer(text):
        # A login's user is often in the path too, as the repository's owner.
        for secret in (secret for secret in secrets if secret not in url["start"]):
            if parts := re.search(rf"(?<=/)[^/]*{re.escape(secret.strip('/'))}[^/]*", url["path"]):
                _from_secrets.add((url["host"], parts[0]))
        if url["query"]:
            _known[url["path"] + url["query"]] = {url["path"] + url["query"]: f"{url['path']}?{HIDDEN}"}
        for token in _tokens_in(url, is_requirement):
            folder = url["path"][: url["path"].index(token)]
            # Some programs name a server without its port, and some name only the path.
            starts = {url["host"] + folder, url["host"].partition(":")[0] + folder}
            starts |= {"/"} if _is_sure(url, token) and len(token) >= SHORTEST_HIDDEN else set()
            spellings = (token, unquote(token), quote(token, "/%"))
            shown = {start + spelling: start + HIDDEN for start in starts for spelling in spellings}
            _known[url["host"] + folder + token] = shown


def known(within: str | None = None) -> list[tuple[str, str]]:
    """Each text to replace with its replacement, the longest first. A host gets only those `within` its request."""
    spellings = (pairs for written, pairs in _known.items() if within is None or written in within)
    return sorted((pair for pairs in spellings for pair in pairs.items()), key=lambda pair: -len(pair[0]))


def has_sure_token(text: str) -> bool:
    """Whether a URL's path has a token that cannot be a name such as `deeplearning2026`, or a snapshot's UUID."""
    return any(_is_sure(url, token) for url in _URL.finditer(text) for token in _tokens_in(url, is_requirement=False))


def _is_sure(url: re.Match[str], token: str) -> bool:
    return (url["host"], token) in _from_secrets or f"/t/{token}/" in url["path"] or _is_scrambled(token)


def _is_scrambled(part: str) -> bool:
    """Names such as `RHEL9x86Cuda12` are shorter, or have a word in them."""
    has_both_cases = part not in (part.lower(), part.upper())
    is_wordless = not re.search("[a-z]{5}", part) and len(part) < 2.5 * len(_WORD.findall(part))
    return len(part) >= 16 and has_both_cases and part.isalnum() and is_wordless


def _tokens_in(url: re.Match[str], is_requirement: bool) -> list[str]:
    parts = url["path"].split("/")[1:]
    folders = parts[:-1] if parts and "." in parts[-1] else parts
    from_secrets = sorted(
        part for host, part in _from_secrets if host == url["host"] and f"/{part}/" in f"{url['path']}/"
    )
    if _PUBLIC.fullmatch(url["host"]):
        return from_secrets
    if is_requirement:
        return ["/".join(folders)] if any(folders) and not folders[0].startswith(HIDDEN) else []
    return from_secrets + [
        part
        for before, part in zip(["", *folders], folders, strict=False)
        if part and not part.startswith(HIDDEN) and not _COMMIT.fullmatch(part) and part not in "/".join(from_secrets)
        if before in ("t", "token") or _RANDOM.search(part)
    ]
