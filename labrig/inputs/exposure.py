"""Refuses a secret in a setting that a host's users can read."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from labrig.credentials import contains_secret, redact, secret_options
from labrig.errors import InputError
from labrig.inputs.templating import Secrets
from labrig.shared.sources import is_archive
from labrig.shared.url_tokens import has_certain_token

_PRIVATE_SETTINGS = (
    "let each user set the secret, or use huggingface_token, llama_server_api_key or proxy_url, which stay private"
)


def check_public(value: Any, secrets: Secrets, remedy: str | bool, where: str) -> None:
    """Refuse a text, list or mapping that contains any of `secrets`, or anything named or shaped like a secret."""
    if reason := next(_reasons(value, secrets), None):
        raise InputError(
            f"{where}: {reason}, and every user of a host can read this setting; "
            f"{remedy if isinstance(remedy, str) else _PRIVATE_SETTINGS}"
        )


def check_paths(urls: Iterable[str], program: str, where: str) -> None:
    """Refuse a token in the path of a URL that `program` shows to users."""
    if url := next(filter(has_certain_token, urls), None):
        raise InputError(
            f"{where}: {redact(url)} has a token in its path, which {program} shows to every user of a host; give the "
            "token as the URL's login (USER:TOKEN@ before the server's name), which stays private"
        )


def git_urls(locations: Iterable[str]) -> Iterator[str]:
    return (location for location in locations if not is_archive(location))


def _reasons(value: Any, secrets: Secrets) -> Iterator[str]:
    if isinstance(value, Mapping):
        texts = [(name, name, text) for name, text in value.items()]
    elif isinstance(value, str):
        texts = [("the value", "", value)]
    else:
        yield from (f"{option} holds a secret" for option in secret_options(value or ()))
        texts = [(f"item {number}", "", text) for number, text in enumerate(value or (), 1)]
    for label, name, text in texts:
        yield from (f"{label} holds the secret {variable}" for variable in secrets.get(text, {}).values())
        if contains_secret(name, text) or has_certain_token(text):
            yield f"{label} holds a secret"
