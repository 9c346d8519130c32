"""Linux: keeps a service's port while the service is stopped, since a user who took the port would get clients' keys.

systemd listens there, and passes connections on to a port below 1024, which no user can take either. On
a host that opens every port to users, they go to a Unix socket in the service's own folder.
"""

import socket
import subprocess
from contextlib import suppress
from pathlib import Path

from labrig.shared.files import replace_text
from worker.resources import template
from worker.system import addresses

UNITS = Path("/etc/systemd/system")
_UNASSIGNED = (*range(288, 308), 26, 28, 30, 32, 34, 36, 40)
_PROXIES = ("/usr/lib/systemd/systemd-socket-proxyd", "/lib/systemd/systemd-socket-proxyd")


class KeptPort:
    def __init__(self, name: str) -> None:
        self._name = name
        self._socket, self._proxy = (UNITS / f"{name}-port.{kind}" for kind in ("socket", "service"))

    def is_at(self, host: str, port: int) -> bool:
        return self._socket.exists() and self._socket.read_text(encoding="utf-8") == self._socket_unit(host, port)

    def keep(self, host: str, port: int, target: str) -> list[Path]:
        """Listen on the port and forward to `target`. Return the files that make this start at boot."""
        if not (proxy := next((path for path in _PROXIES if Path(path).exists()), None)):
            raise OSError("the host lacks systemd-socket-proxyd, which is part of systemd")
        replace_text(self._socket, self._socket_unit(host, port))
        replace_text(self._proxy, template("port.service").format(name=self._name, proxy=proxy, target=target))
        systemctl("daemon-reload")
        systemctl("stop", self._proxy.name)  # the next connection starts it
        systemctl("enable", "--now", self._socket.name)
        return [self._socket, self._proxy, UNITS / "sockets.target.wants" / self._socket.name]

    def release(self) -> None:
        for unit in (self._socket, self._proxy):
            if unit.exists():
                systemctl("disable", "--now", unit.name)
                unit.unlink()

    def _socket_unit(self, host: str, port: int) -> str:
        ips = (f"[{ip}]" if ":" in ip else ip for ip in addresses.to_keep(host))
        lines = "\n".join(f"ListenStream={ip}:{port}" for ip in ips)
        return template("port.socket").format(name=self._name, addresses=lines)


def free_private_port() -> int | None:
    """Return a free port that only root may bind. Hosts with rootless containers often open 80 and up, or all."""
    first_open = int(Path("/proc/sys/net/ipv4/ip_unprivileged_port_start").read_text(encoding="ascii"))
    for port in (port for port in _UNASSIGNED if port < first_open):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    return None


def systemctl(*arguments: str) -> None:
    done = subprocess.run(["systemctl", *arguments], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        raise OSError(f"systemctl {' '.join(arguments)}: {done.stderr.decode('utf-8', 'replace').strip()}")
