"""What both connectors do alike: commands for sh or for PowerShell, sudo, and sending a file."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import partial
from typing import IO, Any

import gevent
from paramiko import SFTPFile
from pyinfra.api import QuoteString, StringCommand
from pyinfra.api.output import echo
from pyinfra.api.util import get_file_io
from pyinfra.connectors.base import BaseConnector
from pyinfra.connectors.util import CommandOutput, OutputLine, execute_command_with_sudo_retry

from labrig.credentials import redact
from labrig.transport import powershell, processes, sudo
from labrig.transport.interactive import InteractiveProcess

_CONTROLS = ("_stdin", "_timeout", "_get_pty", "_success_exit_codes")
_SUDO_SECONDS = 120


class Connector(BaseConnector):
    """On Windows a command is a PowerShell script, and pyinfra's arguments for sudo and sh mean nothing."""

    is_windows = False

    @staticmethod
    def make_names_data(name: str | None = None) -> Iterator[tuple[Any, dict[str, Any], list[str]]]:
        yield name, {}, []

    def run_shell_command(
        self, command: Any, print_output: bool = False, print_input: bool = False, **arguments: Any
    ) -> tuple[bool, CommandOutput]:
        if self.is_windows:
            status, output = self._run_powershell(command, print_output, print_input, arguments)
        else:
            run = partial(self._run_sh, command, _lines_of(arguments.get("_stdin")), print_output, print_input)
            status, output = self._as_sudo_wants(partial(run, arguments))
        return status in (arguments.get("_success_exit_codes") or (0,)), output

    def put_file(
        self,
        filename_or_io: Any,
        remote_filename: str,
        remote_temp_filename: str | None = None,
        print_output: bool = False,
        print_input: bool = False,
        **arguments: Any,
    ) -> bool:
        """pyinfra's own goes through a file in /tmp, whose name any user can foretell and so take first."""
        with get_file_io(filename_or_io) as file:
            if self.is_windows:
                self.write(file, remote_filename)
                return True
            command = StringCommand("umask go-w && cat >", QuoteString(remote_filename))

            def send() -> tuple[int, CommandOutput]:
                file.seek(0)
                blocks = iter(lambda: _as_bytes(file.read(1 << 18)), b"")
                return self._run_sh(command, blocks, print_output, print_input, arguments)

            status, output = self._as_sudo_wants(send)
        if status:
            raise OSError(f"{remote_filename} could not be written: {output.stderr or 'the connection was lost'}")
        return True

    def _as_sudo_wants(self, run: Callable[[], tuple[int, CommandOutput]]) -> tuple[int, CommandOutput]:
        """The command is run again if sudo asks for a terminal or a password, and later commands have them at once."""

        def attempt() -> tuple[int, CommandOutput]:
            had_terminal = self.host.connector_data.get(sudo.NEEDS_TERMINAL)
            status, output = run()
            if not status or had_terminal or sudo.NO_TERMINAL not in output.stderr:
                return status, output
            self.host.connector_data[sudo.NEEDS_TERMINAL] = True
            return run()

        return execute_command_with_sudo_retry(self.host, {}, attempt)

    def _run_sh(
        self,
        command: Any,
        blocks: Iterable[bytes] | None,
        print_output: bool,
        print_input: bool,
        arguments: Mapping[str, Any],
    ) -> tuple[int, CommandOutput]:
        for_sh = {name: value for name, value in arguments.items() if name not in _CONTROLS}
        terminal, lines = bool(arguments.get("_get_pty")), []
        call = sudo.Call(self.host, command, for_sh, has_input=blocks is not None, terminal=terminal)

        def on_line(line: OutputLine) -> None:
            if not call.takes(line.line):
                lines.append(line)
                self._show(line.line, print_output)

        self._show(f">>> {call.shown}", print_input)
        with gevent.Timeout(arguments.get("_timeout") or None, TimeoutError):
            status = self._execute(call.line, call.input(blocks), on_line, terminal)
        return status, CommandOutput(lines)

    def _run_powershell(
        self, command: Any, print_output: bool, print_input: bool, arguments: Mapping[str, Any]
    ) -> tuple[int, CommandOutput]:
        self._show(f">>> {command}", print_input)
        script = command if isinstance(command, str) else command.get_raw_value()
        envelope = powershell.envelope(script, arguments.get("_stdin") or "")
        printed, status = self._feed(self._powershell, envelope, arguments.get("_timeout"))
        answer = powershell.read_answer(printed, status, self._powershell)
        for line in answer.output_lines:
            self._show(line, print_output)
        return answer.status, answer

    def _show(self, text: str, is_wanted: bool) -> None:
        if is_wanted:
            echo(f"{self.host.print_prefix}{redact(text)}", err=True)

    @property
    def _powershell(self) -> str:
        return self.host.data.get("labrig_shell_executable") or powershell.DEFAULT_EXECUTABLE

    def start_process(self, script: str, elevation: Mapping[str, Any]) -> InteractiveProcess:
        """Start a script that is short enough for a command line, since its standard input is for other things."""
        if self.is_windows:
            return self._start(script)
        call = sudo.Call(self.host, script, elevation, has_input=True)
        process = self._start(call.line)
        with gevent.Timeout(_SUDO_SECONDS, TimeoutError):
            for block in call.input(()):
                if isinstance(block, bytes):
                    process.send_line(block.decode().removesuffix("\n"))
                else:
                    _wait_for_sudo(call, process)
        return process

    @abstractmethod
    def _start(self, command: str) -> InteractiveProcess:
        """A command line for sh, or a script for PowerShell."""

    @abstractmethod
    def _execute(self, command: str, blocks: processes.Input, on_line: processes.Listener, terminal: bool) -> int: ...

    @abstractmethod
    def _feed(self, executable: str, envelope: bytes, seconds: float | None) -> tuple[bytes, int]:
        """All that PowerShell printed, and the status of its process. A wait of `seconds` raises TimeoutError."""

    @abstractmethod
    def open(self, path: str) -> AbstractContextManager[IO[bytes] | SFTPFile]: ...

    @abstractmethod
    def write(self, content: IO[bytes], path: str) -> None:
        """As the account that is logged in."""


def _wait_for_sudo(call: sudo.Call, process: InteractiveProcess) -> None:
    for line in process.lines():
        if call.takes(line.decode("utf-8", "replace")) and call.has_started.ready():
            break
    if not call.has_started.value:
        process.end()
        raise OSError("sudo refused")


def _lines_of(stdin: Any) -> list[bytes] | None:
    """pyinfra takes a text, several, or a file."""
    if not stdin:
        return None
    return [line.encode().removesuffix(b"\n") + b"\n" for line in ([stdin] if isinstance(stdin, str) else stdin)]


def _as_bytes(data: str | bytes) -> bytes:
    return data.encode() if isinstance(data, str) else data
