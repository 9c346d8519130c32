"""Reads ssh_config. paramiko does the matching, but has no Include, and treats any unknown Match as true."""

from __future__ import annotations

import copy
import getpass
import glob
import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar

import paramiko.config
from paramiko import ConfigParseError, SSHConfig

from labrig.shared.text import decode

_SYSTEM_FOLDER = Path(os.environ.get("PROGRAMDATA", "/etc"), "ssh")
_SETTING = re.compile(r'\s*(\w+)(?:\s*=\s*|\s+)((?:[^"#]|"[^"]*"|(?<=\S)#)*)')
_COMMANDS = re.compile(r"(?i)\s*(proxycommand)(?:\s*=\s*|\s+)(.*)")
_CRITERIA = ("host", "originalhost", "user", "localuser", "exec")
_NEVER = ["originalhost", "!*"]
_MAX_INCLUDE_DEPTH = 16
_JUMP = re.compile(r"(?:ssh://)?(?:(?P<user>.+)@)?(?:\[(?P<address>.+)\]|(?P<name>[^:]+))(?::(?P<port>\d+))?")


@dataclass(frozen=True)
class Target:
    """A host and its `options`, by their names in lower case. `file` is ssh's `-F`, and serves its jump hosts too."""

    options: Mapping[str, Any]
    file: str | None

    @property
    def address(self) -> tuple[str, int]:
        return self.options["hostname"], int(self.options.get("port", 22))

    @property
    def user(self) -> str:
        return self.options.get("user") or getpass.getuser()

    @property
    def proxy(self) -> tuple[str, str] | None:
        """Return whichever of `proxyjump` and `proxycommand` was given first, with its value."""
        kind = next((name for name in self.options if name in ("proxyjump", "proxycommand")), None)
        return (kind, value) if kind and (value := self.options[kind] or "none").lower() != "none" else None

    def paths(self, option: str, *default: str) -> list[Path]:
        value = self.options.get(option, default)
        names = _words(value) if isinstance(value, str) else value
        return [Path(name).expanduser() for name in names if name.lower() != "none"]

    def jump_host(self, hops: str) -> Target:
        """Return the last host of `hops`, which is reached through the earlier hops."""
        earlier, _, last = hops.rpartition(",")
        if not (hop := _JUMP.fullmatch(last.strip())):
            raise ConfigParseError(f"ProxyJump {hops} is not of the form [user@]host[:port]")
        overrides = {"user": hop["user"], "port": hop["port"], "proxyjump": earlier}
        return look_up(hop["address"] or hop["name"], overrides.items(), self.file)


def look_up(name: str, overrides: Iterable[tuple[str, object]], file: str | None) -> Target:
    """Return a host's options. `overrides` outrank the files, as options on ssh's command line do."""
    config: Any = copy.copy(_read(file))
    override_config: Any = _Config.from_text("\n".join(f"{option} {value}" for option, value in overrides if value))
    config._config = [*override_config._config, *config._config]
    vars(paramiko.config)["invoke"] = SimpleNamespace(run=_match_exec)  # pyinfra's stub of invoke runs no command
    return Target(config.lookup(name), file)


class _Config(SSHConfig):
    TOKENS_BY_CONFIG_KEY: ClassVar[dict[str, list[str]]] = {  # type: ignore[misc]
        **SSHConfig.TOKENS_BY_CONFIG_KEY,
        **{name: ["%h", "%n", "%p", "%r"] for name in ("proxycommand", "proxyjump")},
        **{
            name: ["%d", "%h", "%n", "%p", "%r", "%u"]
            for name in ("userknownhostsfile", "certificatefile", "identityagent")
        },
    }

    def _does_match(self, criteria: Any, name: str, canonical: bool, final: bool, options: dict[str, Any]) -> Any:
        """Expand %h in HostName first, since paramiko would compare `Match host` with the unexpanded name."""
        if "hostname" in options:
            options["hostname"] = options["hostname"].replace("%h", name)
        return super()._does_match(criteria, name, canonical, final, options)  # type: ignore[misc]


@cache
def _read(file: str | None) -> SSHConfig:
    user_folder = Path.home() / ".ssh"
    default_files = (user_folder / "config", _SYSTEM_FOLDER / "ssh_config")
    files = [Path(file)] if file else [path for path in default_files if path.exists()]
    lines = (line for path in files for line in _lines(path, user_folder if file else path.parent, [], 0))
    return _Config.from_text("\n".join(lines))


def _lines(path: Path, folder: Path, outer: Sequence[str], depth: int) -> Iterator[str]:
    """Yield a file's lines with each block as a Match, so that included blocks inherit the `outer` criteria."""
    if depth > _MAX_INCLUDE_DEPTH:
        raise ConfigParseError(f"{path} includes itself")
    criteria = outer
    yield _header(criteria)
    for line in decode(path.read_bytes(), "replace").splitlines():
        if not (setting := _COMMANDS.match(line) or _SETTING.match(line)):
            continue
        keyword, value = setting[1].lower(), setting[2].strip()
        if keyword == "include":
            patterns = (str(folder / Path(word).expanduser()) for word in _words(value))
            for name in (name for pattern in patterns for name in sorted(glob.glob(pattern))):  # noqa: PTH207
                yield from _lines(Path(name), folder, criteria, depth + 1) if Path(name).is_file() else ()
        elif keyword == "host":
            criteria = [*outer, "originalhost", ",".join(_words(value))]
        elif keyword == "match":
            criteria = [*outer, *_criteria(value)]
        else:
            yield f"{keyword} {value}" if value else ""
            continue
        yield _header(criteria)


def _header(criteria: Sequence[str]) -> str:
    return f"Match {shlex.join(criteria) or 'all'}"


def _criteria(text: str) -> list[str]:
    criteria, words = [], iter(_words(text))
    for word in words:
        kind, _, value = word.partition("=")
        if (kind := kind.lower()).lstrip("!") in _CRITERIA:
            criteria += [kind, value or next(words, "")]
        elif kind.lstrip("!") in ("canonical", "final"):
            criteria.append(kind)
        elif kind != "all":
            return _NEVER
    return criteria


def _words(text: str) -> list[str]:
    """Split text at spaces outside quotes. A backslash is no escape, since Windows paths contain it."""
    return [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', text)]


def _match_exec(command: str, **_: object) -> SimpleNamespace:
    result = subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=False)
    return SimpleNamespace(ok=result.returncode == 0)
