"""The base of both connectors: commands for sh or PowerShell, sudo, and uploads."""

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

_PROCESS_ARGUMENTS = ("_stdin", "_timeout", "_get_pty", "_success_exit_codes")
_SUDO_SECONDS = 120


class Connector(BaseConnector):
    """A connector's shared part. On Windows, commands are PowerShell scripts, and sudo and sh arguments are ignored."""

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
            run = partial(self._run_sh, command, _stdin_lines(arguments.get("_stdin")), print_output, print_input)
            status, output = self._with_sudo_retry(partial(run, arguments))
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
        """Upload a file directly. pyinfra's method uses a predictable name in /tmp, which any user could take first."""
        with get_file_io(filename_or_io) as file:
            if self.is_windows:
                self.write(file, remote_filename)
                return True
            command = StringCommand("umask go-w && cat >", QuoteString(remote_filename))

            def send() -> tuple[int, CommandOutput]:
                file.seek(0)
                blocks = iter(lambda: _as_bytes(file.read(1 << 18)), b"")
                return self._run_sh(command, blocks, print_output, print_input, arguments)

            status, output = self._with_sudo_retry(send)
        if status:
            raise OSError(f"{remote_filename} could not be written: {output.stderr or 'the connection was lost'}")
        return True

    def _with_sudo_retry(self, run: Callable[[], tuple[int, CommandOutput]]) -> tuple[int, CommandOutput]:
        """Run a command, and again if sudo asks for a terminal or a password. Later commands get those at once."""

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
        shell_arguments = {name: value for name, value in arguments.items() if name not in _PROCESS_ARGUMENTS}
        terminal, lines = bool(arguments.get("_get_pty")), []
        call = sudo.Call(self.host, command, shell_arguments, has_input=blocks is not None, terminal=terminal)

        def on_line(line: OutputLine) -> None:
            if not call.consume(line.line):
                lines.append(line)
                self._echo(line.line, print_output)

        self._echo(f">>> {call.masked_line}", print_input)
        with gevent.Timeout(arguments.get("_timeout") or None, TimeoutError):
            status = self._execute(call.line, call.input(blocks), on_line, terminal)
        return status, CommandOutput(lines)

    def _run_powershell(
        self, command: Any, print_output: bool, print_input: bool, arguments: Mapping[str, Any]
    ) -> tuple[int, CommandOutput]:
        self._echo(f">>> {command}", print_input)
        script = command if isinstance(command, str) else command.get_raw_value()
        envelope = powershell.envelope(script, arguments.get("_stdin") or "")
        printed, status = self._send_to_powershell(envelope, arguments.get("_timeout"))
        answer = powershell.read_answer(printed, status, self._powershell)
        for line in answer.output_lines:
            self._echo(line, print_output)
        return answer.status, answer

    def _echo(self, text: str, enabled: bool) -> None:
        if enabled:
            echo(f"{self.host.print_prefix}{redact(text)}", err=True)

    @property
    def _powershell(self) -> str:
        return self.host.data.get("labrig_shell_executable") or powershell.DEFAULT_EXECUTABLE

    def start_process(self, script: str, elevation: Mapping[str, Any]) -> InteractiveProcess:
        """Start a script. It must fit on a command line, since its standard input is left to the caller."""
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
        """Start a command line for sh, or a script for PowerShell."""

    @abstractmethod
    def _execute(self, command: str, blocks: processes.Input, on_line: processes.OnLine, terminal: bool) -> int: ...

    @abstractmethod
    def _send_to_powershell(self, envelope: bytes, seconds: float | None) -> tuple[bytes, int]:
        """Send `envelope` to PowerShell, and return its output and exit status. Raise TimeoutError after `seconds`."""

    @abstractmethod
    def open(self, path: str) -> AbstractContextManager[IO[bytes] | SFTPFile]: ...

    @abstractmethod
    def write(self, content: IO[bytes], path: str) -> None:
        """Write a file as the login account."""


def _wait_for_sudo(call: sudo.Call, process: InteractiveProcess) -> None:
    for line in process.lines():
        if call.consume(line.decode("utf-8", "replace")) and call.has_started.ready():
            break
    if not call.has_started.value:
        process.end()
        raise OSError("sudo refused")


def _stdin_lines(stdin: Any) -> list[bytes] | None:
    """Return pyinfra's `_stdin`, which is a string, several strings or a file, as lines."""
    if not stdin:
        return None
    return [line.encode().removesuffix(b"\n") + b"\n" for line in ([stdin] if isinstance(stdin, str) else stdin)]


def _as_bytes(data: str | bytes) -> bytes:
    return data.encode() if isinstance(data, str) else data
