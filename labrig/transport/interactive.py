"""Processes on a host that run beside other commands, with their standard input kept open.

`lines` yields standard output and standard error as they arrive. `end` closes the input, and briefly awaits the exit.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from gevent import subprocess
from paramiko import SSHException, Transport

_EXIT_SECONDS = 5


class LocalProcess:
    def __init__(self, command: str | list[str], env: dict[str, str] | None = None) -> None:
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self._process = subprocess.Popen(command, shell=isinstance(command, str), env=env, **pipes)

    @property
    def is_open(self) -> bool:
        return self._process.poll() is None

    def send_line(self, line: str) -> None:
        self._process.stdin.write(f"{line}\n".encode())
        self._process.stdin.flush()

    def lines(self) -> Iterator[bytes]:
        return iter(self._process.stdout.readline, b"")

    def end(self) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            self._process.stdin.close()
            self._process.wait(_EXIT_SECONDS)
        self._process.stdout.close()


class SshProcess:
    def __init__(self, transport: Transport, command: str) -> None:
        self._channel = transport.open_session()
        self._channel.set_combine_stderr(True)
        self._channel.exec_command(command)

    @property
    def is_open(self) -> bool:
        return not self._channel.exit_status_ready()

    def send_line(self, line: str) -> None:
        self._channel.sendall(f"{line}\n".encode())

    def lines(self) -> Iterator[bytes]:
        return iter(self._channel.makefile("rb").readline, b"")

    def end(self) -> None:
        with suppress(OSError, EOFError, SSHException):
            self._channel.shutdown_write()
            self._channel.status_event.wait(_EXIT_SECONDS)
            self._channel.close()


InteractiveProcess = LocalProcess | SshProcess
