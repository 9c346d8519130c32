"""Windows: a service is a start-up task, whose process starts the service's program again if that ends."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NoReturn

from worker.system import windows_ports, windows_processes, windows_tasks

assert sys.platform == "win32"

_PAUSE_SECONDS = 5
_LONGEST_LOG = 8 << 20


class Supervisor(windows_tasks.StartupTask):
    """A service's task. `running_marker` lists its processes while it runs, and `port_marker` marks a kept port."""

    def __init__(self, name: str, folder: Path) -> None:
        super().__init__(name, folder)
        self.port = windows_ports.KeptPort(name, folder / "port", self.running_marker)
        self.port_marker = self.port.running_marker

    def keep_port(self, host: str, port: int, worker: Sequence[str]) -> tuple[tuple[str, int], list[Path]]:
        """Return the address on which the service is to listen instead, and the files that keep the public port."""
        private_port, files = self.port.keep(host, port, worker)
        return ("127.0.0.1", private_port), files

    def unregister(self) -> None:
        super().unregister()
        self.port.release()

    def run(
        self, command: Sequence[str], home: Path, env: Mapping[str, str], redact: Callable[[bytes], bytes]
    ) -> NoReturn:
        """Run the service's program, and restart it whenever it ends, which Task Scheduler does not do."""
        processes = windows_processes.kill_children_on_exit()
        (scratch := self.log.parent / "temp").mkdir(exist_ok=True)
        env = {
            "USERPROFILE": str(home),
            **dict.fromkeys(("LOCALAPPDATA", "APPDATA", "TEMP", "TMP"), str(scratch)),
            **env,
        }
        while True:
            with self.marked_running() as listing, self.log.open("ab", buffering=0) as log:
                try:
                    child = subprocess.Popen(
                        command,
                        cwd=home,
                        env=env,
                        stdin=subprocess.DEVNULL,
                        stdout=subprocess.PIPE,
                        stderr=subprocess.STDOUT,
                    )
                except OSError as error:
                    log.write(f"error: {command[0]}: {error}\n".encode())
                else:
                    relay = threading.Thread(target=_relay, args=(child.stdout, log, redact), daemon=True)
                    relay.start()
                    listed: set[int] = set()
                    while child.poll() is None:
                        started = processes() - listed
                        listing.writelines(f"{process}\n" for process in started)
                        listing.flush()
                        listed |= started
                        with suppress(subprocess.TimeoutExpired):
                            child.wait(1)
                    relay.join(_PAUSE_SECONDS)
            time.sleep(_PAUSE_SECONDS)


def _relay(lines: IO[bytes], log: IO[bytes], redact: Callable[[bytes], bytes]) -> None:
    for line in lines:
        with suppress(OSError):  # a full disk must not block the service
            if log.seek(0, os.SEEK_END) > _LONGEST_LOG:
                log.seek(log.truncate(0))
            log.write(redact(line))
