"""Refuses a secret in a setting that a host cannot keep from its users."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from labrig.credentials import holds_secret
from labrig.errors import InputError
from labrig.url_tokens import has_sure_token

_PRIVATE_SETTINGS = (
    "let users set their own, or use huggingface_token, llama_server_api_key or proxy_url, which stay private"
)
_ARCHIVE = re.compile(r"\.(tar(\.\w+)?|tgz|zip|whl)(\?|$)")


def check_public(value: Any, secrets: Collection[str], remedy: str | bool, where: str) -> None:
    """Refuse a text, list or mapping that holds one of `secrets`, or anything that has a secret's name or look."""
    for label, name, text in _entries(value):
        if holds_secret(name, text) or has_sure_token(text) or any(secret in text for secret in secrets):
            raise InputError(
                f"{where}: {label} holds a secret, and every user of a host can read this setting; "
                f"{remedy if isinstance(remedy, str) else _PRIVATE_SETTINGS}"
            )


def check_paths(urls: Iterable[str], program: str, where: str) -> None:
    """Refuse a token in the path of a URL that `program` shows to users."""
    if any(map(has_sure_token, urls)):
        raise InputError(
            f"{where}: the URL has a token in its path, which {program} shows to every user of a host; give the token "
            "as the URL's login (USER:TOKEN@ before the server's name), which stays private"
        )


def git_urls(locations: Iterable[str]) -> Iterator[str]:
    return (location for location in locations if not _ARCHIVE.search(location))


def _entries(value: Any) -> Iterator[tuple[str, str, str]]:
    """Yield what a message calls each text, the text's name, and the text."""
    if isinstance(value, Mapping):
        yield from ((name, name, text) for name, text in value.items())
    elif isinstance(value, str):
        yield "the value", "", value
    else:
        for argument in value or ():
            yield "an argument", "", argument
            if option := re.fullmatch(r"(?:--|-D)([\w-]+)=(.+)", argument):
                yield "an argument", option[1].replace("-", "_"), option[2]
