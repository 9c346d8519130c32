"""Moves logins out of URLs, since any user can read a command line, and passes the logins on privately."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

LOGIN = re.compile(r"(?P<scheme>https?://)(?P<login>[^/\s]*)@(?P<host>[^/\s?#]+)")
Logins = dict[str, tuple[str, str]]
"""The user and the password for each server, as in `https://host:port`."""


def without_login(text: str) -> str:
    return LOGIN.sub(r"\g<scheme>\g<host>", text)


def logins_in(text: str) -> Logins:
    pairs = {match["scheme"] + match["host"]: match["login"].partition(":") for match in LOGIN.finditer(text)}
    return {server: (unquote(user), unquote(password)) for server, (user, _, password) in pairs.items()}


def with_login_of(indexes: Iterable[str], url: str) -> str:
    """Return `url` with the login of the index on the same server. uv leaves the login out of what it prints."""
    for match in LOGIN.finditer(" ".join(indexes)):
        if url.startswith(server := f"{match['scheme']}{match['host']}/"):
            return f"{match[0]}/{url.removeprefix(server)}"
    return url


def with_git_helper(logins: Logins, env: Mapping[str, str]) -> dict[str, str]:
    """Return `env` with a credential helper that gives git these logins. No other account can read an environment."""
    env = dict(env)
    for server, (user, password) in logins.items():
        number = int(env.get("GIT_CONFIG_COUNT", 0))
        env[f"LABRIG_LOGIN_{number}"] = f"username={user}\npassword={password}"
        # An empty helper turns off the helpers before it, which might store the password.
        for index, helper in enumerate(["", f'!printf "%s\\n" "$LABRIG_LOGIN_{number}"; :'], number):
            env[f"GIT_CONFIG_KEY_{index}"] = f"credential.{server}.helper"
            env |= {f"GIT_CONFIG_VALUE_{index}": helper, "GIT_CONFIG_COUNT": str(index + 1)}
    return env


def login_of(url: str) -> tuple[str, str] | None:
    return next(iter(logins_in(url).values()), None)
