"""Makes a line to a host, logs in over it, and gives it up when it goes silent."""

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
from labrig.transport.ssh.host_keys import KnownHost
from labrig.transport.ssh.identities import Identities, Secrets, TooManyKeys

_ALIVE_SECONDS, _ALIVE_COUNT = 15, 8
_MOST_JUMPS = 8

# The hosts behind a jump host share one login to it, since its sshd would drop many at once.
_jump_hosts: dict[str, SSHClient] = {}
_jumping: dict[str, Semaphore] = defaultdict(Semaphore)

# paramiko logs a traceback for a line that is reset, and then raises the same error, which labrig reports.
logging.getLogger("paramiko.transport").addFilter(lambda record: record.levelno < logging.ERROR)


def log_in(target: Target, secrets: Secrets, seconds: float, paramiko_options: Mapping[str, Any]) -> SSHClient:
    """A line in the options' `sock` serves for the first try."""
    known = KnownHost(target)

    def preferring_known_keys(*arguments: Any, **more: Any) -> Transport:
        transport, wanted = Transport(*arguments, **more), known.algorithms()
        security = transport.get_security_options()
        security.key_types = sorted(security.key_types, key=lambda name: name not in wanted)
        return transport

    options: dict[str, Any] = {"auth_strategy": Identities(target, secrets), "transport_factory": preferring_known_keys}
    options |= {"timeout": seconds, **paramiko_options}
    while True:
        client, line = SSHClient(), options.pop("sock", None) or _line_to(target, seconds)
        client.set_missing_host_key_policy(known)
        try:
            client.connect(*target.address, sock=line, **options)
        except BaseException as error:
            client.close()
            if isinstance(error, TooManyKeys):
                continue
            if isinstance(error, AuthenticationException):
                raise ConnectError(f"{target.address[0]} did not let {target.user} log in ({error})") from error
            raise
        if isinstance(line, Channel):
            atexit.register(client.close)  # paramiko would close the jump host first, and then trip over this
        gevent.spawn(_watch, client.get_transport(), target)
        return client


def _line_to(target: Target, seconds: float) -> socket.socket | Channel:
    if not target.proxy:
        line = socket.create_connection(target.address, seconds)
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return line
    kind, value = target.proxy
    return _through_command(value) if kind == "proxycommand" else _through_jump_host(target, value, seconds)


def _through_command(command: str) -> socket.socket:
    """paramiko's own has no shell, and spins when the command ends. What it complains of goes to the terminal."""
    if sys.platform == "win32":
        raise ConnectError("a Windows controller cannot use ProxyCommand; use ProxyJump")
    ours, theirs = socket.socketpair()
    with theirs:
        os.set_blocking(theirs.fileno(), True)  # gevent only pretends
        process = subprocess.Popen(command, shell=True, stdin=theirs.fileno(), stdout=theirs.fileno())
    gevent.spawn(process.wait)
    return ours


def _through_jump_host(target: Target, hops: str, seconds: float) -> Channel:
    jump = target.jump_host(hops)
    _check_for_a_ring(jump)
    name, key = jump.address[0], repr(jump)
    try:
        with _jumping[key]:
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
        raise ConnectError(f"the jump host {name} could not reach {host} port {port} ({error})") from error


def _check_for_a_ring(jump: Target) -> None:
    for _ in range(_MOST_JUMPS):
        if not jump.proxy or jump.proxy[0] != "proxyjump":
            return
        jump = jump.jump_host(jump.proxy[1])
    raise ConnectError(f"ssh_config has the jump host {jump.address[0]} behind itself; give it `ProxyJump none`")


def _watch(transport: Transport, target: Target) -> None:
    """paramiko's keepalive waits for no answer, so a command on a silent line would hang for as long as TCP tries."""
    given = int(target.options.get("serveraliveinterval", 0))
    seconds = given or _ALIVE_SECONDS
    count = int(target.options.get("serveralivecountmax", 3 if given else _ALIVE_COUNT))

    def ask() -> None:
        with suppress(OSError, EOFError, SSHException):
            transport.global_request("keepalive@openssh.com")

    while transport.is_active():
        gevent.sleep(seconds)
        question = gevent.spawn(ask)
        # In turns, so that a controller that was held up, as by a prompt, does not blame the host.
        if not any(gevent.wait([question], seconds) for _ in range(max(count, 1))):
            transport.close()
