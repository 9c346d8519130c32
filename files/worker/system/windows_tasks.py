"""Windows: start-up tasks. Each runs as LOCAL SERVICE, and its rights are given to the task's own SID."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TextIO
from xml.sax.saxutils import escape

from worker.resources import template
from worker.system import windows_files

assert sys.platform == "win32"

_TIMEOUT_SECONDS = 60


class StartupTask:
    """A scheduled task that starts at boot. Its program keeps `log` open while it runs."""

    def __init__(self, name: str, folder: Path) -> None:
        self._name, self._folder = f"labrig-{name}", folder
        self._system32 = Path(os.environ["SYSTEMROOT"], "System32")
        self._task = self._system32 / "Tasks" / self._name
        self.log, self.running_marker = folder / "run" / "output.log", folder / "run" / "running"

    def register(self, command: Sequence[str]) -> list[Path]:
        """Create the task, and return the files that make it start at boot."""
        values = {"program": f'"{command[0]}"', "arguments": subprocess.list2cmdline(command[1:])}
        self._folder.mkdir(parents=True, exist_ok=True)
        definition = self._folder / "task.xml"
        text = template("service.xml").format_map({name: escape(value) for name, value in values.items()})
        definition.write_text(text, encoding="utf-16")
        self._schtasks("/create", "/f", "/xml", str(definition))
        self.let_write(self.log.parent)
        return [self._task]

    def unregister(self) -> None:
        if self._task.exists():
            self.stop()
            self._schtasks("/delete", "/f")

    def start(self) -> None:
        self.log.unlink(missing_ok=True)
        self._schtasks("/run")
        _wait_until(self.log.exists, "Task Scheduler did not start the task; see the task's history for the reason")

    def stop(self) -> None:
        if self._task.exists():
            with suppress(OSError):  # it may not be running
                self._schtasks("/end")
            _wait_until(self._has_stopped, "the scheduled task did not stop")

    def _has_stopped(self) -> bool:
        """Return whether the program has ended. It keeps the log open, and an open file cannot be renamed."""
        with suppress(PermissionError):
            with suppress(FileNotFoundError):
                self.log.replace(self.log.with_suffix(".old"))
            self.running_marker.unlink(missing_ok=True)
            return True
        return False

    def marked_running(self) -> TextIO:
        """Open `running_marker`, which is deleted when it is closed, even if this process is killed."""
        flags = os.O_CREAT | os.O_TRUNC | os.O_WRONLY | os.O_TEMPORARY | os.O_NOINHERIT
        return os.fdopen(os.open(self.running_marker, flags), "w")

    def let_read(self, folder: Path) -> None:
        windows_files.icacls(folder, "/grant", f"*{self._sid()}:(OI)(CI)RX")

    def let_write(self, folder: Path, *, is_home: bool = False) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        windows_files.icacls(folder, "/grant", f"*{self._sid()}:(OI)(CI)M", "/L")

    def output(self) -> bytes:
        return self.log.read_bytes()[-20000:] if self.log.exists() else b""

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


def _wait_until(condition: Callable[[], bool], failure: str) -> None:
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise OSError(failure)
        time.sleep(0.2)
