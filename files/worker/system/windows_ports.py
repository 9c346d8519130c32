"""Windows: keeps a service's port while the service is stopped, since a user who took it would get clients' keys.

A second start-up task listens there, and passes connections on to a loopback port. Windows has no port that is closed
to users, so the task first checks that the process behind the loopback port is the service's.
"""

import ctypes
import select
import socket
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ctypes.wintypes import DWORD
from pathlib import Path
from typing import IO, NoReturn

from labrig.shared.files import read_json, remove, remove_known, write_json
from worker.system import addresses, windows_files, windows_tasks

assert sys.platform == "win32"

# Above the ports that programs are known by, and below those that Windows gives to outgoing connections.
_PRIVATE_PORTS = range(29288, 29388)
_LOOPBACK = "127.0.0.1"
_ADDRESSES = "addresses.json"
_WITH_OWNERS, _TABLE_TOO_SMALL, _LISTENING = 5, 122, 2
# A running service lists its new processes every second.
_LISTING_TRIES, _LISTING_SECONDS = 8, 0.25
_MOST_CLIENTS = 512
_START_SECONDS = 20
_CLOSING_SECONDS = 5


class KeptPort:
    def __init__(self, name: str, folder: Path, process_list: Path) -> None:
        self._task = windows_tasks.StartupTask(f"{name}-port", folder)
        self._folder, self._process_list, self.running_marker = folder, process_list, self._task.running_marker

    def is_at(self, host: str, port: int) -> bool:
        return read_json(self._folder / _ADDRESSES).get("public") == [host, port] and self.running_marker.exists()

    def keep(self, host: str, port: int, worker: Sequence[str]) -> tuple[int, list[Path]]:
        """Return the service's own port, and the files that make the task start at boot."""
        file, is_running = self._folder / _ADDRESSES, self.is_at(host, port)
        files = self._task.register([*worker, "keep-port", str(self._folder), str(self._process_list)])
        self._process_list.parent.mkdir(exist_ok=True)
        self._task.let_read(self._process_list.parent)
        # The task reads the file for each connection, so a new private port needs no restart.
        write_json(file, {"public": [host, port], "private": (private_port := _free_private_port())})
        if not is_running:
            self._start(port)
        return private_port, [*files, file]

    def _start(self, port: int) -> None:
        self._task.start()
        deadline = time.monotonic() + _START_SECONDS
        while not self.running_marker.exists():
            if time.monotonic() > deadline:
                raise OSError(f"cannot listen on port {port}: {self._task.output().decode('utf-8', 'replace').strip()}")
            time.sleep(0.2)

    def release(self) -> None:
        self._task.unregister()
        remove(self._folder / "run")
        remove_known(self._folder, ("task.xml", _ADDRESSES))


def _free_private_port() -> int:
    for port in _PRIVATE_PORTS:
        with suppress(OSError), _listen(_LOOPBACK, port):
            return port
    raise OSError("none of the loopback ports that labrig uses is free")


def _listen(ip: str, port: int) -> socket.socket:
    listener = socket.socket(socket.AF_INET6 if ":" in ip else socket.AF_INET)
    # Otherwise a user could listen on one of the addresses that 0.0.0.0 stands for.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    listener.bind((ip, port))
    listener.listen()
    return listener


def keep_port(folder: str, process_list: str) -> NoReturn:
    """Run as the task: listen on the public port, and pass each connection on."""
    task, file = windows_tasks.StartupTask("", Path(folder)), Path(folder, _ADDRESSES)
    with task.log.open("wb", buffering=0) as log:
        host, port = read_json(file)["public"]
        listeners = _listen_when_possible(host, port, log)
        with task.marked_running(), ThreadPoolExecutor(_MOST_CLIENTS) as pool:
            while True:
                with suppress(OSError, RuntimeError):  # the port stays kept, even if no thread can be started
                    for listener in select.select(listeners, [], [])[0]:
                        pool.submit(_forward, listener.accept()[0], file, Path(process_list))


def _listen_when_possible(host: str, port: int, log: IO[bytes]) -> list[socket.socket]:
    """Retry listening until it works, because at boot the host may not have the address yet."""
    while True:
        try:
            return [_listen(ip, port) for ip in addresses.to_keep(host)]
        except OSError as error:
            log.seek(log.truncate(0))
            log.write(str(error).encode())
        time.sleep(1)


def _forward(client: socket.socket, file: Path, process_list: Path) -> None:
    with (
        client,
        suppress(OSError, KeyError),
        socket.create_connection((_LOOPBACK, read_json(file)["private"])) as server,
    ):
        if _is_the_service(server, process_list):
            request = threading.Thread(target=_copy, args=(client, server), daemon=True)
            request.start()
            _copy(server, client)
            request.join(_CLOSING_SECONDS)  # an idle client may never close its side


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
    """MIB_TCPROW_OWNER_PID. The addresses and ports are in network order."""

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
    reachable = (0, int.from_bytes(socket.inet_aton(_LOOPBACK), "little"))
    behind = (row for row in rows if row.port & 0xFFFF == far and row.address in reachable)
    return {row.process for row in behind if row.state == _LISTENING or row.peer_port & 0xFFFF == near} - {0}
