"""Runs one command to its end, here or over SSH, with any amount of input."""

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

Listener = Callable[[OutputLine], None]
Input = Iterable[bytes | AsyncResult]
"""At an AsyncResult the input waits, and it ends there unless the result is true."""

MOST_BYTES = 64 << 20
_LINE_BYTES = 256  # what keeping even an empty one costs


class TooMuchOutput(HostError):
    def __init__(self) -> None:
        super().__init__(f"the host printed more than {MOST_BYTES >> 20} MB; look for a login script that does not end")


def run_locally(command: str, blocks: Input, on_line: Listener) -> int:
    pipes: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen(command, shell=True, **pipes)
    try:
        _exchange(blocks, process.stdin.write, process.stdin.close, process.stdout.read1, process.stderr.read1, on_line)
        return int(process.wait())
    finally:
        process.stdout.close()
        process.stderr.close()


def run_over_ssh(transport: Transport, command: str, blocks: Input, on_line: Listener, *, terminal: bool) -> int:
    """The status is -1 if the connection is lost."""
    channel = transport.open_session()
    try:
        if terminal:
            channel.get_pty()
        channel.exec_command(command)
        _exchange(blocks, channel.sendall, channel.shutdown_write, channel.recv, channel.recv_stderr, on_line)
        return channel.recv_exit_status()
    finally:
        with suppress(OSError, EOFError, SSHException):
            channel.close()


def _exchange(
    blocks: Input,
    write: Callable[[bytes], object],
    close: Callable[[], None],
    read_stdout: Callable[[int], bytes],
    read_stderr: Callable[[int], bytes],
    on_line: Listener,
) -> None:
    def speak() -> None:
        for block in blocks:
            if isinstance(block, AsyncResult):
                gevent.wait([block, *greenlets[1:]], count=1)
                if block.value:
                    continue
                break
            try:
                write(block)
            except (OSError, EOFError, SSHException):
                break  # what the command said as it ended is worth more than this error
        with suppress(OSError, EOFError, SSHException):
            close()

    def listen(name: str, read: Callable[[int], bytes]) -> None:
        for line in _lines(read):
            on_line(OutputLine(name, line.decode("utf-8", "replace")))

    parts = [speak, partial(listen, "stdout", read_stdout), partial(listen, "stderr", read_stderr)]
    # An error that ends a greenlet is printed, so each returns its own.
    greenlets = [gevent.spawn(wrap_errors((OSError, HostError), part)) for part in parts]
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
        if size > MOST_BYTES:
            raise TooMuchOutput
        unfinished += block
        if b"\n" in block:
            *lines, unfinished = unfinished.split(b"\n")
            yield from lines
    if unfinished:
        yield unfinished
