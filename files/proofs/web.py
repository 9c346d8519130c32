"""Helpers for the proofs of web applications: starting an application as a user would, and querying it."""

import http.client
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proofs.harness import Busy, Wrong, check, expect, options

LOOPBACK = "127.0.0.1"


def ask(host: str, port: int, path: str) -> Any:
    """Return the JSON at `path`, bypassing proxies, or None if not ready. A server can listen before it has routes."""
    with (
        suppress(OSError, ValueError, http.client.HTTPException),
        closing(http.client.HTTPConnection(host, port, timeout=10)) as connection,
    ):
        connection.request("GET", path)
        response = connection.getresponse()
        return json.load(response) if response.status == 200 else None
    return None


def expect_device(found: str, wanted: str) -> None:
    expect(found == wanted, f"it works on the device {found}, not {wanted}")


@dataclass
class Started:
    """A started application. `answer` is from its API, and `report` is what the proof's plug-in saw from inside."""

    answer: Any
    report: dict[str, Any]
    log: str


def start(script: str, data_flag: str, address_flag: str, path: str, plug_in: tuple[str, str], *more: str) -> Started:
    """Run the application until `path` answers. `plug_in` is a file of the proofs, and its path among the user's."""
    data, report, log = (Path.cwd() / name for name in ("data", "report.json", "application.log"))
    (data / plug_in[1]).parent.mkdir(parents=True)
    shutil.copyfile(Path(__file__).with_name(plug_in[0]), data / plug_in[1])
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    command = [*_command(script, data_flag, data), address_flag, LOOPBACK, "--port", str(port), *more]
    env = {"LABRIG_APP_DATA": str(data), "LABRIG_REPORT": str(report), "PYTHONUNBUFFERED": "1"}

    with check("start"), _running(command, env, log) as process:
        while (answer := ask(LOOPBACK, port, path)) is None and process.poll() is None:
            time.sleep(0.2)
        output = log.read_text(encoding="utf-8", errors="replace")
        if answer is None or not report.exists():
            reason = "it did not run the proof's plug-in" if answer is not None else "it ended before it answered"
            is_full = options()["backend"] != "cpu" and "out of memory" in output
            raise (Busy if is_full else Wrong)("\n".join([reason, *output.splitlines()[-12:]]))
    return Started(answer, json.loads(report.read_text(encoding="utf-8")), output)


def _command(script: str, data_flag: str, data: Path) -> list[str]:
    """Return the launcher's command. An install with the option `checkout` has no launcher, and takes `arguments`."""
    if checkout := options().get("checkout"):
        return [sys.executable, "-B", str(Path(checkout, script)), data_flag, str(data), *options()["arguments"]]
    return [str(Path(sys.executable).with_name(options()["name"]))]


@contextmanager
def _running(command: Sequence[str], env: dict[str, str], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Run the command for the length of the block. Any processes that it has started end with the proof."""
    with log.open("wb") as output:
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        with subprocess.Popen(command, cwd=options().get("checkout"), env=os.environ | env, **streams) as process:
            try:
                yield process
            finally:
                process.kill()
