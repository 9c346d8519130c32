"""Opens a connection to a host, logs in, and closes the connection when the host stops answering."""

from __future__ import annotations

import atexit
import logging
import os
import socket
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import gevent
from gevent.lock import Semaphore
from paramiko import AuthenticationException, Channel, SSHClient, SSHException, Transport
from pyinfra.api.exceptions import ConnectError

from labrig.transport.ssh.config import Target
from labrig.transport.ssh.host_keys import KnownHostsPolicy
from labrig.transport.ssh.identities import Identities, Secrets, TooManyKeys

_ALIVE_SECONDS, _ALIVE_COUNT = 15, 8
_MAX_JUMPS = 8
_CANNOT_RUN = (126, 127)

# The hosts behind a jump host share one login to it, since its sshd would drop many at once.
_jump_hosts: dict[str, SSHClient] = {}
_jump_mutexes: dict[str, Semaphore] = defaultdict(Semaphore)

# paramiko logs a traceback for a connection that is reset, and then raises the same error, which labrig reports.
logging.getLogger("paramiko.transport").addFilter(lambda record: record.levelno < logging.ERROR)


class NoAnswer(ConnectError):
    """Raised when no SSH server answers, as opposed to a server that refuses the login."""


def log_in(target: Target, secrets: Secrets, seconds: float, paramiko_options: Mapping[str, Any]) -> SSHClient:
    """Log in, and return the client. A socket in the option `sock` is used for the first try."""
    policy = KnownHostsPolicy(target)

    def preferring_known_keys(*arguments: Any, **keywords: Any) -> Transport:
        transport, wanted = Transport(*arguments, **keywords), policy.algorithms()
        security = transport.get_security_options()
        security.key_types = sorted(security.key_types, key=lambda name: name not in wanted)
        return transport

    options: dict[str, Any] = {"auth_strategy": Identities(target, secrets), "transport_factory": preferring_known_keys}
    options |= {"timeout": seconds, **paramiko_options}
    while True:
        client, sock = SSHClient(), options.pop("sock", None)
        sock, proxy = (sock, None) if sock else _open_socket(target, seconds)
        client.set_missing_host_key_policy(policy)
        try:
            client.connect(*target.address, sock=sock, **options)
        except BaseException as error:
            has_answered = getattr(client.get_transport(), "remote_version", "")
            client.close()
            if isinstance(error, TooManyKeys):
                continue
            if isinstance(error, (OSError, EOFError, SSHException)) and not has_answered:
                if proxy and gevent.with_timeout(1, proxy.wait, timeout_value=None) in _CANNOT_RUN:
                    raise ConnectError("the shell cannot run the host's ProxyCommand") from error
                raise no_answer(target.address, error) from error
            if isinstance(error, AuthenticationException):
                raise ConnectError(f"{target.address[0]} did not let {target.user} log in ({error})") from error
            raise
        if isinstance(sock, Channel):
            atexit.register(client.close)  # paramiko would close the jump host first, and then fail on this client
        gevent.spawn(_run_keepalive, client.get_transport(), target)
        return client


def no_answer(address: tuple[str, int], reason: object) -> NoAnswer:
    return NoAnswer(f"Could not connect to {address[0]} port {address[1]} ({reason})")


def _open_socket(target: Target, seconds: float) -> tuple[socket.socket | Channel, subprocess.Popen[bytes] | None]:
    if not target.proxy:
        try:
            sock = socket.create_connection(target.address, seconds)
        except OSError as error:
            raise no_answer(target.address, error) from error
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return sock, None
    kind, value = target.proxy
    return _through_command(value) if kind == "proxycommand" else (_through_jump_host(target, value, seconds), None)


def _through_command(command: str) -> tuple[socket.socket, subprocess.Popen[bytes]]:
    """Start a ProxyCommand, with its errors on the terminal. paramiko's class has no shell, and spins at the end."""
    if sys.platform == "win32":
        raise ConnectError("a Windows controller cannot use ProxyCommand; use ProxyJump")
    controller_end, command_end = socket.socketpair()
    with command_end:
        os.set_blocking(command_end.fileno(), True)  # gevent's sockets are non-blocking underneath
        process = subprocess.Popen(command, shell=True, stdin=command_end.fileno(), stdout=command_end.fileno())
    gevent.spawn(process.wait)
    return controller_end, process


def _through_jump_host(target: Target, hops: str, seconds: float) -> Channel:
    jump = target.jump_host(hops)
    _check_for_cycle(jump)
    name, key = jump.address[0], repr(jump)
    try:
        with _jump_mutexes[key]:
            transport = _jump_hosts[key].get_transport() if key in _jump_hosts else None
            if not transport or not transport.is_active():
                _jump_hosts[key] = log_in(jump, Secrets(), seconds, {})
                transport = _jump_hosts[key].get_transport()
    except (ConnectError, OSError, EOFError, SSHException) as error:
        raise ConnectError(f"the jump host {name}: {error}") from error
    assert transport
    try:
        return transport.open_channel("direct-tcpip", target.address, ("127.0.0.1", 0), timeout=seconds)
    except SSHException as error:
        host, port = target.address
        raise NoAnswer(f"the jump host {name} could not reach {host} port {port} ({error})") from error


def _check_for_cycle(jump: Target) -> None:
    for _ in range(_MAX_JUMPS):
        if not jump.proxy or jump.proxy[0] != "proxyjump":
            return
        jump = jump.jump_host(jump.proxy[1])
    raise ConnectError(
        f"ssh_config reaches the jump host {jump.address[0]} through itself; set `ProxyJump none` for that host"
    )


def _run_keepalive(transport: Transport, target: Target) -> None:
    """Close a connection that stops answering. paramiko's keepalive waits for no answer, so commands would hang."""
    configured = int(target.options.get("serveraliveinterval", 0))
    seconds = configured or _ALIVE_SECONDS
    count = int(target.options.get("serveralivecountmax", 3 if configured else _ALIVE_COUNT))

    def send_keepalive() -> None:
        with suppress(OSError, EOFError, SSHException):
            transport.global_request("keepalive@openssh.com")

    while transport.is_active():
        gevent.sleep(seconds)
        keepalive = gevent.spawn(send_keepalive)
        # Wait in several intervals, so that a controller that was stalled, as by a prompt, does not blame the host.
        if not any(gevent.wait([keepalive], seconds) for _ in range(max(count, 1))):
            transport.close()
