"""Checks a host's key against known_hosts.

paramiko's reader knows no patterns, and stops at a line such as `@revoked`, so that a changed key would look new.
"""

import base64
import hmac
import re
import shlex
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import click
from paramiko import MissingHostKeyPolicy, PKey, SSHClient
from pyinfra import logger
from pyinfra.api.exceptions import ConnectError

from labrig.shared.text import decode
from labrig.transport.ssh.config import Target

_LINE = re.compile(r"\s*(?:@(?P<marker>\S+)\s+)?(?P<names>[^#\s]\S*)\s+(?P<kind>\S+)\s+(?P<key>\S+)")
_ALGORITHMS = {"ssh-rsa": ("rsa-sha2-512", "rsa-sha2-256", "ssh-rsa")}


@dataclass(frozen=True)
class _Entry:
    marker: str | None
    names: str
    kind: str
    key: str
    file: Path
    line: int

    def is_for(self, name: str) -> bool:
        if self.names.startswith("|1|"):
            with suppress(ValueError):
                salt, digest = map(base64.b64decode, self.names.split("|")[2:])
                return hmac.digest(salt, name.encode(), "sha1") == digest
        matching = [pattern for pattern in self.names.lower().split(",") if _matches(pattern.lstrip("!"), name)]
        return bool(matching) and not any(pattern.startswith("!") for pattern in matching)


def _matches(pattern: str, name: str) -> bool:
    """Match a name against `*` and `?` only, since brackets are part of the name of a host on another port."""
    return bool(re.fullmatch(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."), name))


class _File:
    """A known_hosts file. Plain names are indexed, since a fleet's file has a line for each host."""

    def __init__(self, path: Path) -> None:
        self._path, self._line_count = path, 0
        self._by_name: dict[str, list[_Entry]] = defaultdict(list)
        self._with_patterns: list[_Entry] = []
        text = ""
        with suppress(FileNotFoundError):
            text = decode(path.read_bytes(), "replace")
        self._lacks_final_newline = text[-1:] not in ("", "\n")
        for line in text.splitlines():
            self._index_line(line)

    def _index_line(self, line: str) -> None:
        self._line_count += 1
        if not (match := _LINE.match(line)):
            return
        entry = _Entry(**match.groupdict(), file=self._path, line=self._line_count)
        if re.search(r"[|*?!]", entry.names):
            self._with_patterns.append(entry)
        else:
            for name in entry.names.lower().split(","):
                self._by_name[name].append(entry)

    def entries_for(self, name: str) -> Iterator[_Entry]:
        yield from self._by_name.get(name, ())
        yield from (entry for entry in self._with_patterns if entry.is_for(name))

    def add(self, name: str, key: PKey) -> None:
        line = f"{name} {key.get_name()} {key.get_base64()}"
        self._index_line(line)
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        with self._path.open("a", encoding="utf-8") as file:
            file.write("\n" * self._lacks_final_newline + line + "\n")
        self._lacks_final_newline = False


_file = cache(_File)


class KnownHostsPolicy(MissingHostKeyPolicy):
    """A policy that checks every host key. The client must have no keys loaded, so that it asks about each key."""

    def __init__(self, target: Target) -> None:
        host, port = target.address
        self._name = (target.options.get("hostkeyalias") or (host if port == 22 else f"[{host}]:{port}")).lower()
        self._checking = target.options.get("stricthostkeychecking", "accept-new").lower()
        self._user_paths = target.paths("userknownhostsfile", "~/.ssh/known_hosts", "~/.ssh/known_hosts2")
        self._paths = [*self._user_paths, *target.paths("globalknownhostsfile", "/etc/ssh/ssh_known_hosts")]

    def _entries(self, marker: str | None = None) -> list[_Entry]:
        entries = (entry for path in self._paths for entry in _file(path).entries_for(self._name))
        return [entry for entry in entries if entry.marker == marker]

    def algorithms(self) -> set[str]:
        """Return the algorithms of the host's known keys, which the handshake must prefer."""
        return {name for entry in self._entries() for name in _ALGORITHMS.get(entry.kind, (entry.kind,))}

    def missing_host_key(self, client: SSHClient, hostname: str, key: PKey) -> None:
        offered, known = f"{key.get_name()} {key.fingerprint}", self._entries()
        for entry in self._entries("revoked"):
            if entry.key == key.get_base64():
                raise ConnectError(f"the host key of {self._name}, {offered}, is revoked in {entry.file}:{entry.line}")
        if any(entry.key == key.get_base64() for entry in known):
            return
        if known:
            forget = shlex.join(["ssh-keygen", "-f", str(known[0].file), "-R", self._name])
            raise ConnectError(
                f"the host key of {self._name} has changed, so labrig did not log in: it offers {offered}, which is "
                f"not the key in {known[0].file}:{known[0].line}. If the machine was reinstalled, run: {forget}"
            )
        if self._checking in ("no", "off", "false"):
            return
        if self._checking != "accept-new" and not self._is_confirmed(offered):
            raise ConnectError(
                f"the host key of {self._name}, {offered}, is not known, and StrictHostKeyChecking is "
                f"{self._checking}: check the key, and add it to {next(iter(self._user_paths), 'known_hosts')}"
            )
        self._remember(key, offered)

    def _is_confirmed(self, offered: str) -> bool:
        question = f"{self._name} offers the unknown key {offered}. Trust it?"
        return self._checking == "ask" and sys.stdin.isatty() and click.confirm(question, err=True)

    def _remember(self, key: PKey, offered: str) -> None:
        for path in self._user_paths[:1]:
            if path.is_char_device():  # /dev/null, which asks for nothing to be remembered
                return
            try:
                _file(path).add(self._name, key)
                logger.warning("%s is a new host; added its key, %s, to %s", self._name, offered, path)
            except OSError as error:
                logger.warning("The key of %s could not be added to %s: %s", self._name, path, error.strerror)
