"""Linux: a service is a systemd unit, with an account of the same name."""

import grp
import os
import pwd
import signal
import stat
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from labrig.shared.files import replace_text
from worker.resources import template
from worker.system import linux
from worker.system.linux_ports import UNITS, KeptPort, free_private_port, systemctl

assert sys.platform != "win32"

# Only these uids are taken over, because a person's uid has no name either while the directory service is down.
_SYSTEM_ACCOUNTS = range(100, 1000)


class Supervisor:
    """Controls a systemd unit. `running_marker` exists while it runs, and `port_marker` while its port is kept."""

    def __init__(self, name: str, folder: Path) -> None:
        self._name = f"labrig-{name}"
        self._unit = UNITS / f"{self._name}.service"
        self.running_marker = Path("/run", self._name)
        self.port_marker = Path("/run", f"{self._name}-port")
        self.port, self._capabilities = KeptPort(self._name), ""

    def keep_port(self, host: str, port: int, worker: Sequence[str]) -> tuple[tuple[str, int], list[Path]]:
        """Return the address on which the service is to listen instead, and the files that keep the public port."""
        # A port comes first, since older releases of llama.cpp cannot listen on a Unix socket.
        if private_port := free_private_port():
            self._capabilities = "CAP_NET_BIND_SERVICE"
            return ("127.0.0.1", private_port), self.port.keep(host, port, f"127.0.0.1:{private_port}")
        path = str(self.running_marker / "server.sock")
        return (path, port), self.port.keep(host, port, path)

    def register(self, command: Sequence[str]) -> list[Path]:
        """Install and enable the unit, and return the files that make it start at boot."""
        if not Path("/run/systemd/system").is_dir():
            raise OSError("this host does not run systemd, which labrig needs to start services")
        groups = [group.gr_name for group in grp.getgrall() if group.gr_name in linux.DEVICE_GROUPS]
        values = {"name": self._name, "command": " ".join(map(_quote, command)), "groups": " ".join(groups)}
        replace_text(self._unit, template("service.unit").format(**values, capabilities=self._capabilities))
        systemctl("daemon-reload")
        systemctl("enable", self._unit.name)
        return [self._unit, UNITS / "multi-user.target.wants" / self._unit.name]

    def unregister(self) -> None:
        self.port.release()
        if self._unit.exists():
            systemctl("disable", "--now", self._unit.name)
            self._unit.unlink()
            systemctl("daemon-reload")

    def start(self) -> None:
        systemctl("start", self._unit.name)

    def stop(self) -> None:
        if self._unit.exists():
            systemctl("stop", self._unit.name)

    def let_read(self, folder: Path) -> None:
        os.chown(folder, 0, pwd.getpwnam(self._name).pw_gid)
        folder.chmod(0o750)

    def let_write(self, folder: Path, *, is_home: bool = False) -> None:
        """Give a folder to the service's account, unless the folder is a person's or is open to all.

        `labrig remove` deletes the account and leaves its files, and another account may since have got its uid.
        """
        account = pwd.getpwnam(self._name)
        is_new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        status = folder.lstat()
        owner = status.st_uid
        if is_new or (owner == 0 and not status.st_mode & stat.S_IWOTH and not any(folder.iterdir())):
            os.chown(folder, account.pw_uid, account.pw_gid, follow_symlinks=False)
        elif owner in _SYSTEM_ACCOUNTS and owner != account.pw_uid and (is_home or _is_labrigs_or_deleted(owner)):
            change = [f"--from={owner}", f"{account.pw_uid}:{account.pw_gid}", "--", str(folder)]
            subprocess.run(["chown", "--recursive", "--no-dereference", *change], check=False)

    def output(self) -> bytes:
        subprocess.run(["journalctl", "--sync"], check=False)
        command = ["journalctl", "--unit", self._unit.name, "--lines", "60", "--output", "cat", "--no-pager"]
        return subprocess.run(command, capture_output=True, check=False).stdout.rpartition(b"Started labrig-")[2]

    def run(
        self, command: Sequence[str], home: Path, env: Mapping[str, str], redact: Callable[[bytes], bytes]
    ) -> NoReturn:
        os.chdir(home)
        source, sink = os.pipe()
        if not os.fork():
            os.close(sink)
            _relay(source, redact)
        for stream in (sys.stdout, sys.stderr):
            os.dup2(sink, stream.fileno())
        os.execve(command[0], list(command), {"LANG": "C.UTF-8", "USER": self._name, **env})


def _relay(source: int, redact: Callable[[bytes], bytes]) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # end with the service, so that its last output is logged
    with os.fdopen(source, "rb") as lines:
        for line in lines:
            sys.stdout.buffer.write(redact(line))
            sys.stdout.buffer.flush()
    os._exit(0)


def _is_labrigs_or_deleted(user: int) -> bool:
    with suppress(KeyError):
        return pwd.getpwuid(user).pw_name.partition("-")[0] == linux.BUILD_ACCOUNT
    return True


def _quote(word: str) -> str:
    """Quote a word for ExecStart, whose `:` prefix leaves `$` alone."""
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n") + '"'
