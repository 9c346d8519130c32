"""The connector for the controller itself."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from pyinfra.connectors import local

from labrig.transport import powershell, processes
from labrig.transport.connectors.base import Connector
from labrig.transport.interactive import InteractiveProcess, LocalProcess


class LocalConnector(Connector, local.LocalConnector):
    is_windows = os.name == "nt"

    def _start(self, command: str) -> InteractiveProcess:
        if self.is_windows:
            return LocalProcess([self._powershell, *powershell.arguments(command)], _powershell_env())
        return LocalProcess(command)

    def _execute(self, command: str, blocks: processes.Input, on_line: processes.OnLine, terminal: bool) -> int:
        return processes.run_locally(command, blocks, on_line)

    def _send_to_powershell(self, envelope: bytes, seconds: float | None) -> tuple[bytes, int]:
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen([self._powershell, *powershell.arguments()], env=_powershell_env(), **pipes) as process:
            try:
                return process.communicate(envelope, seconds)[0], process.returncode
            except subprocess.TimeoutExpired:
                raise TimeoutError from None
            finally:
                with suppress(OSError):
                    process.kill()

    def open(self, path: str) -> IO[bytes]:
        return Path(path).open("rb")

    def write(self, content: IO[bytes], path: str) -> None:
        with Path(path).open("wb") as file:
            shutil.copyfileobj(content, file)


def _powershell_env() -> dict[str, str]:
    """Return the environment without PSModulePath. PowerShell 7's value breaks Windows PowerShell's modules."""
    return {name: value for name, value in os.environ.items() if name.upper() != "PSMODULEPATH"}
