"""Windows: a service is a start-up task. It runs as LOCAL SERVICE, and its rights are given to the task's own SID."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NoReturn
from xml.sax.saxutils import escape

from worker.storage import template
from worker.system import windows_files, windows_processes

assert sys.platform == "win32"

_PAUSE_SECONDS = 5
_PATIENCE_SECONDS = 60
_LONGEST_LOG = 8 << 20


class Supervisor:
    """`sign_of_life` exists for as long as the service runs, and lists its processes."""

    def __init__(self, name: str, folder: Path) -> None:
        self._name, self._folder = f"labrig-{name}", folder
        self._system32 = Path(os.environ["SYSTEMROOT"], "System32")
        self._task = self._system32 / "Tasks" / self._name
        self._log, self.sign_of_life = folder / "run" / "output.log", folder / "run" / "running"

    def has_port(self, address: Sequence[object] | None) -> bool:
        return False

    def keep_port(self, host: str, port: int) -> tuple[int, list[Path]]:
        raise OSError("Windows has no port that is closed to its users")

    def register(self, command: Sequence[str]) -> list[Path]:
        """Returns the files that make it start at boot."""
        values = {"program": f'"{command[0]}"', "arguments": subprocess.list2cmdline(command[1:])}
        definition = self._folder / "task.xml"
        text = template("service.xml").format_map({name: escape(value) for name, value in values.items()})
        definition.write_text(text, encoding="utf-16")
        self._schtasks("/create", "/f", "/xml", str(definition))
        self.let_write(self._log.parent)
        return [self._task]

    def unregister(self) -> None:
        if self._task.exists():
            self.stop()
            self._schtasks("/delete", "/f")

    def start(self) -> None:
        self._log.unlink(missing_ok=True)
        self._schtasks("/run")
        _wait_until(self._log.exists, "Task Scheduler did not start it; its history has the reason")

    def stop(self) -> None:
        if self._task.exists():
            with suppress(OSError):  # it may not be running
                self._schtasks("/end")
            _wait_until(self._has_let_go, "it did not stop")

    def _has_let_go(self) -> bool:
        """It has the log open, and an open file cannot be renamed."""
        with suppress(PermissionError):
            with suppress(FileNotFoundError):
                self._log.replace(self._log.with_suffix(".old"))
            self.sign_of_life.unlink(missing_ok=True)
            return True
        return False

    def let_read(self, folder: Path) -> None:
        windows_files.icacls(folder, "/grant", f"*{self._sid()}:(OI)(CI)RX")

    def let_write(self, folder: Path, *, is_home: bool = False) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        windows_files.icacls(folder, "/grant", f"*{self._sid()}:(OI)(CI)M", "/L")

    def output(self) -> bytes:
        return self._log.read_bytes()[-20000:] if self._log.exists() else b""

    def run(
        self, command: Sequence[str], home: Path, env: Mapping[str, str], censor: Callable[[bytes], bytes]
    ) -> NoReturn:
        """Task Scheduler does not start a program again that has failed, so this does."""
        processes = windows_processes.end_children_with_me()
        (scratch := self._log.parent / "temp").mkdir(exist_ok=True)
        env = {
            "USERPROFILE": str(home),
            **dict.fromkeys(("LOCALAPPDATA", "APPDATA", "TEMP", "TMP"), str(scratch)),
            **env,
        }
        while True:
            # It is deleted when it is closed, even if this process is killed.
            sign = os.open(self.sign_of_life, os.O_CREAT | os.O_TRUNC | os.O_WRONLY | os.O_TEMPORARY | os.O_NOINHERIT)
            with os.fdopen(sign, "w") as listing, self._log.open("ab", buffering=0) as log:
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
                    relay = threading.Thread(target=_relay, args=(child.stdout, log, censor), daemon=True)
                    relay.start()
                    listed: set[int] = set()
                    while child.poll() is None:
                        listing.writelines(f"{process}\n" for process in processes() - listed)
                        listing.flush()
                        listed |= processes()
                        with suppress(subprocess.TimeoutExpired):
                            child.wait(1)
                    relay.join(_PAUSE_SECONDS)
            time.sleep(_PAUSE_SECONDS)

    def _sid(self) -> str:
        if not (found := re.search(r"S-1-5-87(-\d+)+", self._schtasks("/showsid"))):
            raise OSError(f"schtasks gave no SID for {self._name}")
        return found[0]

    def _schtasks(self, verb: str, *arguments: str) -> str:
        command = [str(self._system32 / "schtasks.exe"), verb, "/tn", self._name, *arguments]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if done.returncode:
            raise OSError(f"schtasks {verb}: {(done.stderr or done.stdout).decode('oem', 'replace').strip()}")
        return done.stdout.decode("oem", "replace")


def _relay(lines: IO[bytes], log: IO[bytes], censor: Callable[[bytes], bytes]) -> None:
    for line in lines:
        with suppress(OSError):  # a full disk must not block the service
            if log.seek(0, os.SEEK_END) > _LONGEST_LOG:
                log.seek(log.truncate(0))
            log.write(censor(line))


def _wait_until(condition: Callable[[], bool], failure: str) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise OSError(failure)
        time.sleep(0.2)
