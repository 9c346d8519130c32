"""Runs one command to its end, locally or over SSH, with any amount of input."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import gevent
from gevent import subprocess
from gevent.event import AsyncResult
from gevent.util import wrap_errors
from paramiko import SSHException, Transport
from pyinfra.connectors.util import OutputLine

from labrig.errors import HostError

OnLine = Callable[[OutputLine], None]
Input = Iterable[bytes | AsyncResult]
"""The blocks of standard input. Writing waits at an AsyncResult, and ends there unless the result is true."""

MAX_BYTES = 64 << 20
_LINE_BYTES = 256  # the memory that even an empty line takes


class TooMuchOutput(HostError):
    def __init__(self) -> None:
        super().__init__(f"the host printed more than {MAX_BYTES >> 20} MB; look for a login script that does not end")


def run_locally(command: str, blocks: Input, on_line: OnLine) -> int:
    pipes: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen(command, shell=True, **pipes)
    try:
        _pump(blocks, process.stdin.write, process.stdin.close, process.stdout.read1, process.stderr.read1, on_line)
        return int(process.wait())
    finally:
        process.stdout.close()
        process.stderr.close()


def run_over_ssh(transport: Transport, command: str, blocks: Input, on_line: OnLine, *, terminal: bool) -> int:
    """Run a command, and return its exit status, which is -1 if the connection is lost."""
    channel = transport.open_session()
    try:
        if terminal:
            channel.get_pty()
        channel.exec_command(command)
        _pump(blocks, channel.sendall, channel.shutdown_write, channel.recv, channel.recv_stderr, on_line)
        return channel.recv_exit_status()
    finally:
        with suppress(OSError, EOFError, SSHException):
            channel.close()


def _pump(
    blocks: Input,
    write: Callable[[bytes], object],
    close: Callable[[], None],
    read_stdout: Callable[[int], bytes],
    read_stderr: Callable[[int], bytes],
    on_line: OnLine,
) -> None:
    def write_input() -> None:
        for block in blocks:
            if isinstance(block, AsyncResult):
                gevent.wait([block, *greenlets[1:]], count=1)
                if block.value:
                    continue
                break
            try:
                write(block)
            except (OSError, EOFError, SSHException):
                break  # the command's last output explains more than this error
        with suppress(OSError, EOFError, SSHException):
            close()

    def read_output(name: str, read: Callable[[int], bytes]) -> None:
        for line in _lines(read):
            on_line(OutputLine(name, line.decode("utf-8", "replace")))

    functions = [write_input, partial(read_output, "stdout", read_stdout), partial(read_output, "stderr", read_stderr)]
    # gevent prints an error that ends a greenlet, so each greenlet returns its error instead.
    greenlets = [gevent.spawn(wrap_errors((OSError, HostError), function)) for function in functions]
    try:
        for greenlet in gevent.iwait(greenlets):
            if error := greenlet.get():
                raise error
    finally:
        gevent.killall(greenlets)


def _lines(read: Callable[[int], bytes]) -> Iterator[bytearray]:
    unfinished, size = bytearray(), 0
    while block := read(1 << 16):
        size += len(block) + _LINE_BYTES * block.count(b"\n")
        if size > MAX_BYTES:
            raise TooMuchOutput
        unfinished += block
        if b"\n" in block:
            *lines, unfinished = unfinished.split(b"\n")
            yield from lines
    if unfinished:
        yield unfinished
