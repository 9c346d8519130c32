"""Finds and hides tokens in the path of a URL, where package hosts and signed links put them.

Nothing marks such a token as a secret. So a path segment counts as a token if it was filled in from a secret, or if it
looks like a token. For a requirement, the whole path before the file's name counts.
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
# These servers' paths name public projects, and the servers take a token in a header or a login.
_PUBLIC = re.compile(r"(.+\.)?(github\.com|gitlab\.com|huggingface\.co|pytorch\.org|nvidia\.com|amd\.com|astral\.sh)")
_RANDOM = re.compile(
    r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{12}|[A-Za-z\d]{16}|[\da-f]{8}(-[\da-f]{4}){3}"
    r"|^(?=.*[a-z])(?=.*[A-Z])[\w=~-]{16,}$"
)
_COMMIT = re.compile(r"[\da-f]{40}")

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")

_replacements: dict[str, dict[str, str]] = {}
"""For each text in a setting, the spellings in which a tool may print the text, each with its replacement."""
_from_secrets: set[tuple[str, str]] = set()
"""The servers and path segments that were filled in from a secret."""


def masked(value: Any, *, is_requirement: bool = False) -> Any:
    """Return a string, list or mapping with a hash in place of each token, so that it can be stored and compared."""
    if isinstance(value, Mapping):
        return {name: masked(nested, is_requirement=name == "requirements") for name, nested in value.items()}
    if isinstance(value, list):
        return [masked(nested, is_requirement=is_requirement) for nested in value]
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
    """Register the tokens in a setting's value, for `known`. `secrets` are the secrets that were filled into it."""
    is_requirement = bool(re.match(r"[\w.-]+(\[.*\])? *@", text))
    for url in _URL.finditer(text):
        # A login's user is often in the path too, as the repository's owner.
        for secret in (secret for secret in secrets if secret not in url["start"]):
            if match := re.search(rf"(?<=/)[^/]*{re.escape(secret.strip('/'))}[^/]*", url["path"]):
                _from_secrets.add((url["host"], match[0]))
        if url["query"]:
            _replacements[url["path"] + url["query"]] = {url["path"] + url["query"]: f"{url['path']}?{HIDDEN}"}
        for token in _tokens_in(url, is_requirement):
            folder = url["path"][: url["path"].index(token)]
            # Some programs name a server without its port, and some name only the path.
            starts = {url["host"] + folder, url["host"].partition(":")[0] + folder}
            starts |= {"/"} if _is_certain(url, token) and len(token) >= SHORTEST_HIDDEN else set()
            spellings = (token, unquote(token), quote(token, "/%"))
            replacements = {start + spelling: start + HIDDEN for start in starts for spelling in spellings}
            _replacements[url["host"] + folder + token] = replacements


def known(within: str | None = None) -> list[tuple[str, str]]:
    """Return each secret text with its replacement, longest first. A host gets only the texts `within` its request."""
    spellings = (pairs for written, pairs in _replacements.items() if within is None or written in within)
    return sorted((pair for pairs in spellings for pair in pairs.items()), key=lambda pair: -len(pair[0]))


def has_certain_token(text: str) -> bool:
    """Return whether a URL has a token that cannot be a name such as `deeplearning2026`, or a snapshot's UUID."""
    return any(
        _is_certain(url, token) for url in _URL.finditer(text) for token in _tokens_in(url, is_requirement=False)
    )


def _is_certain(url: re.Match[str], token: str) -> bool:
    return (url["host"], token) in _from_secrets or f"/t/{token}/" in url["path"] or _looks_random(token)


def _looks_random(segment: str) -> bool:
    """Return whether a segment looks random. Names such as `RHEL9x86Cuda12` are shorter, or contain a word."""
    has_both_cases = segment not in (segment.lower(), segment.upper())
    is_wordless = not re.search("[a-z]{5}", segment) and len(segment) < 2.5 * len(_WORD.findall(segment))
    return len(segment) >= 16 and has_both_cases and segment.isalnum() and is_wordless


def _tokens_in(url: re.Match[str], is_requirement: bool) -> list[str]:
    segments = url["path"].split("/")[1:]
    folders = segments[:-1] if segments and "." in segments[-1] else segments
    from_secrets = sorted(
        segment for host, segment in _from_secrets if host == url["host"] and f"/{segment}/" in f"{url['path']}/"
    )
    if _PUBLIC.fullmatch(url["host"]):
        return from_secrets
    if is_requirement:
        return ["/".join(folders)] if any(folders) and not folders[0].startswith(HIDDEN) else []
    return from_secrets + [
        segment
        for previous, segment in zip(["", *folders], folders, strict=False)
        if segment and not segment.startswith(HIDDEN) and not _COMMIT.fullmatch(segment)
        if segment not in "/".join(from_secrets)
        if previous in ("t", "token") or _RANDOM.search(segment)
    ]
