"""Windows: keeps a service's port while the service is stopped, since a user who took it would get clients' keys.

A second start-up task listens there, and passes connections on to a loopback port. Windows has no port that is closed
to users, so the task first checks that the process behind the loopback port is the service's.
"""

from __future__ import annotations

import ctypes
import socket
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from ctypes.wintypes import DWORD
from pathlib import Path
from typing import NoReturn

from worker.storage import read_json, remove, remove_known, write_json
from worker.system import windows_files, windows_tasks

assert sys.platform == "win32"

# Above the ports that programs are known by, and below those that Windows gives to outgoing connections.
_PRIVATE_PORTS = range(29288, 29388)
_ADDRESSES = "addresses.json"
_WITH_OWNERS, _TABLE_TOO_SMALL, _LISTENING = 5, 122, 2
# A running service lists its new processes every second.
_LISTING_TRIES, _LISTING_SECONDS = 8, 0.25


class KeptPort:
    def __init__(self, name: str, folder: Path, process_list: Path) -> None:
        self._task = windows_tasks.StartupTask(f"{name}-port", folder)
        self._folder, self._process_list, self.sign_of_life = folder, process_list, self._task.sign_of_life

    def is_at(self, host: str, port: int) -> bool:
        return read_json(self._folder / _ADDRESSES).get("public") == [host, port] and self.sign_of_life.exists()

    def keep(self, host: str, port: int, worker: Sequence[str]) -> tuple[int, list[Path]]:
        """Return the service's own port, and the files that make the task start at boot."""
        file, is_running = self._folder / _ADDRESSES, self.is_at(host, port)
        files = self._task.register([*worker, "keep-port", str(self._folder), str(self._process_list)])
        self._process_list.parent.mkdir(exist_ok=True)
        self._task.let_read(self._process_list.parent)
        # The task reads the file for each connection, so a new private port needs no restart.
        write_json(file, {"public": [host, port], "private": (private_port := _free_private_port())})
        if not is_running:
            self._task.start()
        return private_port, [*files, file]

    def release(self) -> None:
        self._task.unregister()
        remove(self._folder / "run")
        remove_known(self._folder, ("task.xml", _ADDRESSES))


def _free_private_port() -> int:
    for port in _PRIVATE_PORTS:
        with suppress(OSError), _listen("127.0.0.1", port):
            return port
    raise OSError("none of the loopback ports that labrig uses is free")


def _listen(host: str, port: int) -> socket.socket:
    family, _, _, _, address = socket.getaddrinfo("127.0.0.1" if host == "localhost" else host, port)[0]
    listener = socket.socket(family)
    # Otherwise a user could listen on one of the addresses that 0.0.0.0 stands for.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
    listener.bind(address)
    listener.listen()
    return listener


def keep_port(folder: str, process_list: str) -> NoReturn:
    """Run as the task: listen on the public port, and pass each connection on."""
    addresses = Path(folder, _ADDRESSES)
    while True:
        try:
            listener = _listen(*read_json(addresses)["public"])
            break
        except OSError:
            time.sleep(1)  # at boot, the host may not have the address yet
    task = windows_tasks.StartupTask("", Path(folder))
    with listener, task.showing_life(), task.log.open("wb"):
        while True:
            with suppress(OSError):
                arguments = (listener.accept()[0], addresses, Path(process_list))
                threading.Thread(target=_pass_on, args=arguments, daemon=True).start()


def _pass_on(client: socket.socket, addresses: Path, process_list: Path) -> None:
    with (
        client,
        suppress(OSError, KeyError),
        socket.create_connection(("127.0.0.1", read_json(addresses)["private"])) as server,
    ):
        if _is_the_service(server, process_list):
            request = threading.Thread(target=_copy, args=(client, server), daemon=True)
            request.start()
            _copy(server, client)
            request.join()


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # an answer comes a token at a time
        while block := source.recv(1 << 16):
            sink.sendall(block)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def _is_the_service(connection: socket.socket, process_list: Path) -> bool:
    owners = _owners_behind(connection)
    for _ in range(_LISTING_TRIES):
        if owners and owners <= set(map(int, windows_files.read_shared(process_list).split())):
            return True
        time.sleep(_LISTING_SECONDS)
    return False


class _Connection(ctypes.Structure):
    """MIB_TCPROW_OWNER_PID. The ports are in network order."""

    _fields_ = tuple((name, DWORD) for name in ("state", "address", "port", "peer_address", "peer_port", "process"))


def _owners_behind(connection: socket.socket) -> set[int]:
    """Return the processes that listen at the other end of a loopback connection, or have accepted it."""
    near, far = (socket.htons(address[1]) for address in (connection.getsockname(), connection.getpeername()))
    read, size, status = ctypes.WinDLL("iphlpapi").GetExtendedTcpTable, DWORD(1 << 14), _TABLE_TOO_SMALL
    while status == _TABLE_TOO_SMALL:
        table = ctypes.create_string_buffer(size.value)
        status = read(table, ctypes.byref(size), False, int(socket.AF_INET), _WITH_OWNERS, 0)
    if status:
        raise ctypes.WinError(status)
    rows = (_Connection * DWORD.from_buffer(table).value).from_buffer(table, ctypes.sizeof(DWORD))
    behind = (row for row in rows if row.port & 0xFFFF == far)
    return {row.process for row in behind if row.state == _LISTENING or row.peer_port & 0xFFFF == near} - {0}
