"""Connects to all hosts, so that those which are off cost one timeout between them.

SSH handshakes are work for the controller, so only some run at once. Waiting for a host to answer is not, so all
are dialled together, and one takes its place for a handshake only once its sshd has spoken.
"""

import socket
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from gevent.lock import Semaphore
from gevent.pool import Group
from pyinfra.api import Host
from pyinfra.api.exceptions import ConnectError

from labrig.transport.connectors import CONNECT_ERROR, SshConnector

_LOGINS_AT_ONCE = 8
_GREETING = b"SSH-2.0-labrig\r\n"
# How often paramiko wakes on a quiet line. At its own ten times a second, idle hosts would crowd out the others.
_IDLE_SECONDS = 3

Address = tuple[str, int]


def connect_all(hosts: Iterable[Host], at_once: int) -> None:
    dialler = _Dialler(at_once)
    Group().map(dialler.connect, hosts)


class _Dialler:
    def __init__(self, at_once: int) -> None:
        self._handshakes = Semaphore(at_once)
        # sshd drops connections when too many have yet to log in, and several hosts can be one machine.
        self._lines: dict[Address, Semaphore] = defaultdict(lambda: Semaphore(min(at_once, _LOGINS_AT_ONCE)))
        self._silent: set[Address] = set()

    def connect(self, host: Host) -> None:
        connector = host.connector
        if not isinstance(connector, SshConnector):
            host.connect()
            return
        try:
            address, seconds, is_direct = (
                connector.target.address,
                connector.seconds_to_answer,
                not connector.target.proxy,
            )
        except (ConnectError, ValueError):
            is_direct = False  # connecting meets the same, and reports it
        if not is_direct:
            with self._handshakes:
                host.connect()
            return
        with self._lines[address]:
            try:
                line = connector.line = self._dial(address, seconds)
            except (OSError, UnicodeError) as error:
                reason = f"no answer in {seconds:g} s" if isinstance(error, TimeoutError) else error
                host.connector_data[CONNECT_ERROR] = f"Could not connect to {address[0]} port {address[1]} ({reason})"
                return
            with self._handshakes:
                host.connect()
        if line and host.connected:
            with suppress(OSError):  # it is closed if the login took a second try
                line.settimeout(_IDLE_SECONDS)
        elif line:
            line.close()

    def _dial(self, address: Address, seconds: float) -> socket.socket | None:
        """A line to a host that answers, or None if finding that out has used the line up."""
        if address in self._silent:
            raise TimeoutError
        try:
            with socket.create_connection(address, seconds) as line:
                line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # a handshake is many small packets
                line.settimeout(seconds / 2)
                with suppress(TimeoutError):
                    line.recv(1, socket.MSG_PEEK)
                    return line.dup()
                line.sendall(_GREETING)  # a proxy that serves several protocols on a port waits to be spoken to
                line.recv(1)
                return None
        except TimeoutError:
            self._silent.add(address)
            raise
