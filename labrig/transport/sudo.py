"""Builds commands for sh that send sudo's password on standard input. pyinfra would put it in the command line."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gevent.event import AsyncResult
from pyinfra.api import Host
from pyinfra.connectors.util import make_unix_command_for_host

from labrig.doctor.patterns import SUDO_WARNING

NEEDS_TERMINAL = "labrig_sudo_needs_terminal"
NO_TERMINAL = "must have a tty"

_PROMPT, _STARTED, _INPUT_FOLLOWS = "@@labrig-password", "@@labrig-started", "@@labrig-input"
# sudo-rs puts its own words around the prompt.
_REST_OF_PROMPT = re.compile(r"\] Password: ?")
_FLAGS = {"_use_sudo_login": "-i", "_preserve_sudo_env": "-E"}


class Call:
    """One run of a command with pyinfra's `arguments`: its `line`, its input, and a filter for sudo's output."""

    def __init__(
        self, host: Host, command: Any, arguments: Mapping[str, Any], *, has_input: bool, terminal: bool = False
    ) -> None:
        uses_sudo = arguments.get("_sudo")
        password = arguments.get("_sudo_password") or host.connector_data.get("prompted_sudo_password")
        self.password: str | None = password if uses_sudo else None
        self.has_started: AsyncResult = AsyncResult()
        self._prompts, self._is_echoed = 0, terminal

        inner_arguments = {**arguments, "_sudo": uses_sudo and not password, "_sudo_password": None}
        inner = make_unix_command_for_host(host.state, host, command, **inner_arguments)
        lines = [inner.get_raw_value(), str(inner)]
        if self.password:
            lines = [_with_password(line, arguments, has_input) for line in lines]
        if uses_sudo:
            lines = [f"env LANGUAGE=C {line}" for line in lines]  # labrig and pyinfra read sudo's messages
        if uses_sudo and host.connector_data.get(NEEDS_TERMINAL):
            lines = [_in_a_terminal(line) for line in lines]
        self.line, self.masked_line = lines

    def input(self, blocks: Iterable[bytes] | None) -> Iterator[bytes | AsyncResult]:
        """Yield the password, and the input once the command runs, since sudo-rs swallows what follows the password."""
        if self.password:
            yield f"{self.password}\n".encode()
            if blocks is not None:
                yield self.has_started
                yield f"{_INPUT_FOLLOWS}\n".encode()
        yield from blocks or ()

    def consume(self, line: str) -> bool:
        """Track sudo's dialogue, and return whether this line of output is sudo's and not the command's."""
        if not self.password or self.has_started.ready():
            return bool(SUDO_WARNING.match(line))
        self._prompts += _PROMPT in line
        # After a second prompt the input ends, so that a wrong password is one failed try. Three lock an account.
        if _STARTED in line or self._prompts > 1:
            self.has_started.set(_STARTED in line)
        is_echo = self._is_echoed and line.rstrip("\r") == self.password
        is_dialogue = _STARTED in line or _PROMPT in line or _REST_OF_PROMPT.fullmatch(line)
        return bool(is_echo or is_dialogue or SUDO_WARNING.match(line))


def _with_password(line: str, arguments: Mapping[str, Any], has_input: bool) -> str:
    words = ["sudo", "-H", "-S", "-k", "-p", f"{_PROMPT}\n"]
    words += [flag for name, flag in _FLAGS.items() if arguments.get(name)]
    words += ["-u", user] if (user := arguments.get("_sudo_user")) else []
    # Where sudo does not ask, it leaves the password unread, and the command must not get it.
    skip = f"echo {_STARTED} >&2; sed -nu '/^{_INPUT_FOLLOWS}/q' &&" if has_input else "exec </dev/null;"
    return shlex.join([*words, "sh", "-c", f"{skip} {line}"])


def _in_a_terminal(line: str) -> str:
    """Wrap a command for `requiretty`. The command keeps its streams, since a terminal would alter and echo them."""
    script = shlex.join(["script", "-qec", f"{line} <&3 >&4 2>&5 3<&- 4>&- 5>&-", "/dev/null"])
    return shlex.join(["sh", "-c", f"SHELL=/bin/sh {script} 3<&0 4>&1 5>&2 </dev/null >/dev/null"])
