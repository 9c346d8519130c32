"""The keys and the password that a login tries, in order."""

from __future__ import annotations

import os
import socket
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from paramiko import Agent, AuthenticationException, PKey, SSHException, Transport
from paramiko.agent import AgentSSH
from pyinfra.api.exceptions import PyinfraError
from pyinfra.connectors.ssh_util import load_key_with_certificate

from labrig.transport.ssh.config import Target

_DEFAULT_FILES = ("~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519")


@dataclass(frozen=True)
class Secrets:
    """The credentials that the inventory gives for a host. As with ssh's `-i`, a jump host gets none of them."""

    key: PKey | None = field(default=None, repr=False)
    passphrase: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)
    use_agent: bool = True
    use_default_files: bool = True


class TooManyKeys(AuthenticationException):
    """The server closed the connection before every key was tried."""


class Identities:
    """An authentication strategy for paramiko. On a new connection, it continues with the next untried key."""

    def __init__(self, target: Target, secrets: Secrets) -> None:
        self._target, self._secrets = target, secrets
        self._keys = iter([secrets.key]) if secrets.key else self._user_keys()

    def authenticate(self, transport: Transport) -> None:
        user, password = self._target.user, self._secrets.password
        further_methods: list[str] = []
        for key in self._keys:
            with suppress(SSHException):
                if further_methods := transport.auth_publickey(user, key):
                    break
                return
            if not transport.is_active():
                raise TooManyKeys
        if password:
            transport.auth_password(user, password)
        elif further_methods:
            transport.auth_interactive_dumb(user)
        if not transport.is_authenticated():
            raise AuthenticationException("no key was accepted")

    def _user_keys(self) -> Iterator[PKey]:
        named = self._target.paths("identityfile")
        yield from self._keys_in(named)
        use_defaults = self._secrets.use_default_files and not named
        defaults = self._target.paths("identityfile", *_DEFAULT_FILES) if use_defaults else []
        if agent := self._agent():
            # The agent may have the keys whose files need a passphrase.
            wanted = {word for path in named + defaults for word in _public_key(path)}
            only_wanted = self._target.options.get("identitiesonly", "no").lower() in ("yes", "true")
            with closing(agent):
                for key in sorted(agent.get_keys(), key=lambda key: key.get_base64() not in wanted):
                    if key.get_base64() in wanted or not only_wanted:
                        yield key
        yield from self._keys_in(defaults)

    def _keys_in(self, files: list[Path]) -> Iterator[PKey]:
        certificate = next(map(str, self._target.paths("certificatefile")), None)
        passphrase = self._secrets.passphrase or self._secrets.password
        for path in files:
            with suppress(PyinfraError, SSHException, OSError, ValueError):
                yield load_key_with_certificate(str(path), passphrase, certificate, allow_prompt=False)

    def _agent(self) -> Agent | _AgentAt | None:
        path = os.path.expandvars(self._target.options.get("identityagent", "SSH_AUTH_SOCK"))
        if not self._secrets.use_agent or path.lower() == "none":
            return None
        with suppress(OSError, SSHException):
            return Agent() if path == "SSH_AUTH_SOCK" or os.name == "nt" else _AgentAt(Path(path).expanduser())
        return None


class _AgentAt(AgentSSH):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._socket = socket.socket(vars(socket)["AF_UNIX"])
        self._socket.connect(str(path))
        self._connect(self._socket)  # type: ignore[attr-defined]

    def close(self) -> None:
        self._socket.close()


def _public_key(path: Path) -> list[str]:
    with suppress(OSError, ValueError):
        return (path if path.suffix == ".pub" else Path(f"{path}.pub")).read_text(encoding="utf-8").split()[1:2]
    return []
