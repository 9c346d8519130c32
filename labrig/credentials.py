"""Finds passwords and tokens in URLs, variables and command lines, and hides them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from labrig.shared import url_tokens
from labrig.shared.logins import LOGIN
from labrig.shared.redaction import HIDDEN, redact_urls
from labrig.shared.url_tokens import SHORTEST_HIDDEN

_SECRET_WORD = "TOKEN|PAT|PASS(?:WD|WORD|PHRASE)?|SECRET|CREDENTIALS?|AUTH|API_?KEY|(?:ACCESS|SECRET|PRIVATE)_KEY"
_SECRET_NAME = re.compile(rf"(^|_)({_SECRET_WORD})$|(^|_)(PASSWORD|SECRET)_|^(?-i:vault_)", re.IGNORECASE)
# YAML takes `ansible_password=x` and `huggingface_token:x` for one name, which a message would then quote.
_RUN_TOGETHER = re.compile(rf"(_(?:{_SECRET_WORD})[=:])[^\s:]\S*", re.IGNORECASE)
_KNOWN_TOKEN = re.compile(
    r"\b(hf_|gh[opsu]_|sk-|github_pat_|glpat-|sk-proj-|sk-ant-)(?=[\w-]{0,40}?[A-Za-z0-9]{20})[\w-]{20,200}"
)
_FLAG_VALUE = re.compile(r"\d{0,4}|true|false|yes|no|on|off", re.IGNORECASE)
_PATH = re.compile(r"(~?/|[A-Za-z]:\\)[^+=]*")
_COMPILER_VARIABLE = re.compile(
    r"CC|CXX|\w*(FLAGS|ARCH_LIST|ARCHS|_HOME|PATH|_DIR|_ARCH|_VERSION|_TYPE|_TARGETS?|_GENERATOR|BLAS)|CMAKE_ARGS"
)
_OPTION = re.compile(r"(?P<flag>(?:--|-D)(?P<name>[\w-]+))(:\w+)?(=(?P<value>.*))?")
# Such as `--eos-token </s>`, `--max-token 50000` and `-DAUTH=openssl`.
_NO_SECRET_OPTION = re.compile(r"\S+ ([-<\[].*|\d+|)|\S*auth [a-z]+", re.IGNORECASE)
_SECRET_QUERY = re.compile(r"://\S*[?&][\w-]*(token|key|sig|signature|password|secret)=[^&\s]", re.IGNORECASE)


_build_secrets: set[str] = set()


def redact(text: str) -> str:
    """Return the text without its secrets, so that the text can be shown or stored."""
    text = redact_urls(text, url_tokens.known())
    for pattern in (_RUN_TOGETHER, _KNOWN_TOKEN):
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return text


def contains_secret(name: str, value: str) -> bool:
    """Return whether a variable's name or value looks secret. `HF_HUB_DISABLE_IMPLICIT_TOKEN=1` does not."""
    has_secret_name = is_secret_name(name) and not _FLAG_VALUE.fullmatch(value) and not _PATH.fullmatch(value)
    return has_secret_name or bool(_KNOWN_TOKEN.search(value) or _SECRET_QUERY.search(value) or _passwords_in(value))


def secret_options(words: Sequence[str]) -> dict[str, str]:
    """Return the options of a command line that have a secret's name, each with its value."""
    options = {}
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if option := _OPTION.fullmatch(word):
            name, value = option["name"].replace("-", "_"), option["value"] or following
            if (
                is_secret_name(name)
                and contains_secret(name, value)
                and not _NO_SECRET_OPTION.fullmatch(f"{name} {value}")
            ):
                options[option["flag"]] = value
    return options


def _passwords_in(text: str) -> set[str]:
    """Return the passwords of the URLs in `text`.

    A user with no password is a token, unless the path starts with that name, as in Azure DevOps.
    """
    logins = ((*match["login"].partition(":")[::2], text[match.end() :]) for match in LOGIN.finditer(text))
    return {password or user for user, password, path in logins if password or not path.startswith(f"/{user}/")}


def redact_build_env(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: redact(value) if _is_safe_to_show(name, value) else HIDDEN for name, value in variables.items()}


def _is_safe_to_show(name: str, value: str) -> bool:
    """Return whether a build variable is a flag or a compiler's variable. Any other name may hold a token."""
    is_ordinary = _COMPILER_VARIABLE.fullmatch(name) and not any(secret in value for secret in _build_secrets)
    return bool(_FLAG_VALUE.fullmatch(value) or (is_ordinary and not secret_options(value.split())))


def learn_build_env(variables: Mapping[str, str], secrets: Iterable[str]) -> None:
    """Remember the values that may be secrets, for `secrets_to_hide`. Templates put `secrets` into the values."""
    _build_secrets.update(secrets)
    for name, value in variables.items():
        _build_secrets.update(secret_options(value.split()).values())
        if not _is_safe_to_show(name, value) and (is_secret_name(name) or not _PATH.fullmatch(value)):
            _build_secrets.add(value)


def secrets_to_hide(request: Any) -> list[tuple[str, str]]:
    """Return the secrets in a job's request, each with the text that replaces it in the job's log.

    A careless build may print them. No other secret is returned, since a host must not learn those of other hosts.
    """
    text = "\n".join(_strings_in(request))
    passwords = _passwords_in(text)
    secrets = {*passwords, *map(unquote, passwords), *(secret for secret in _build_secrets if secret in text)}
    secrets |= {json.dumps(secret)[1:-1] for secret in secrets}  # as escaped inside a JSON string
    long_enough = sorted((secret for secret in secrets if len(secret) >= SHORTEST_HIDDEN), key=len, reverse=True)
    return [*url_tokens.known(text), *((secret, HIDDEN) for secret in long_enough)]


def _strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (Mapping, list, tuple)):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _strings_in(item)


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def without_secrets(name: str, value: Any) -> Any:
    """Return a variable's value with its secrets hidden, also inside lists and mappings."""
    if value is not None and not isinstance(value, bool) and is_secret_name(name):
        return HIDDEN
    if isinstance(value, dict) and name.endswith("_build_env"):
        return redact_build_env({str(key): str(item) for key, item in value.items()})
    if isinstance(value, dict):
        return {key: without_secrets(str(key), item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_secrets(name, item) for item in value]
    if not isinstance(value, str):
        return value
    url_tokens.learn(value)
    return redact(value)


def redact_values(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: without_secrets(name, value) for name, value in variables.items()}
