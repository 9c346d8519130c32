"""Helpers for the proofs of web applications: starting an application as a user would, and querying it."""

import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proofs.harness import Busy, Wrong, check, expect, options

LOOPBACK = "127.0.0.1"
DATA = Path("data").resolve()
"""The data folder that the application gets. A proof puts its plug-ins and models there before the start."""

_REPORT, _LOG = Path("report.json").resolve(), Path("application.log").resolve()


def request(host: str, port: int, path: str, body: Any = None, seconds: float = 10) -> tuple[int, bytes]:
    """Return the status and content of a GET, or of a POST of `body` as JSON. No proxy is used."""
    with closing(http.client.HTTPConnection(host, port, timeout=seconds)) as connection:
        if body is None:
            connection.request("GET", path)
        else:
            connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
        response = connection.getresponse()
        return response.status, response.read()


def ask(host: str, port: int, path: str) -> Any:
    """Return the JSON at `path`, or None if the server is not ready. A server can listen before it has routes."""
    with suppress(OSError, ValueError, http.client.HTTPException):
        status, content = request(host, port, path)
        return json.loads(content) if status == 200 else None
    return None


def expect_device(found: str, wanted: str) -> None:
    expect(found == wanted, f"the application uses the device {found}, not {wanted}")


def add_plug_in(file: str, path: str) -> None:
    """Copy a file of the proofs to `path` in the data folder."""
    (DATA / path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(Path(__file__).with_name(file), DATA / path)


@dataclass
class Server:
    """A running application."""

    port: int

    @property
    def log(self) -> str:
        return _LOG.read_text(encoding="utf-8", errors="replace")

    @property
    def report(self) -> Any:
        """Return what the proof's plug-in has seen inside the application, and written to LABRIG_REPORT."""
        return json.loads(_REPORT.read_text(encoding="utf-8"))

    def request(self, path: str, body: Any = None) -> tuple[int, bytes]:
        return request(LOOPBACK, self.port, path, body, seconds=300)

    def content(self, path: str, body: Any = None) -> bytes:
        status, content = self.request(path, body)
        if status != 200:
            self.fail(f"{path} answers with status {status}: {content[:500].decode(errors='replace')}")
        return content

    def json(self, path: str, body: Any = None) -> Any:
        return json.loads(self.content(path, body))

    def fail(self, reason: str) -> None:
        """End the check with the end of the log. If the GPU's memory ran out, the proof is tried again later."""
        is_full = options()["backend"] != "cpu" and re.search("out of memory|OutOfMemoryError", self.log)
        raise (Busy if is_full else Wrong)("\n".join([reason, *self.log.splitlines()[-12:]]))


@contextmanager
def running(
    script: str, data_flag: str, address_flag: str, status_path: str, *more: str, after: str = ""
) -> Iterator[Server]:
    """Run the application for the length of the block, which starts when `status_path` answers.

    No request is sent until the log has the text `after`.
    """
    with socket.create_server((LOOPBACK, 0)) as free:
        server = Server(free.getsockname()[1])
    command = [*_command(script, data_flag), address_flag, LOOPBACK, "--port", str(server.port), *more]
    with ExitStack() as stack:
        with check("start"):
            process = stack.enter_context(_process(command))
            while after not in server.log or ask(LOOPBACK, server.port, status_path) is None:
                if process.poll() is not None:
                    server.fail("the application exited before it answered")
                time.sleep(0.2)
            if not _REPORT.exists():
                server.fail("the application did not run the proof's plug-in")
        yield server


def _command(script: str, data_flag: str) -> list[str]:
    """Return the launcher's command. An install with the option `checkout` has no launcher, and takes `arguments`."""
    if checkout := options().get("checkout"):
        return [sys.executable, "-B", str(Path(checkout, script)), data_flag, str(DATA), *options()["arguments"]]
    return [str(Path(sys.executable).with_name(options()["name"]))]


@contextmanager
def _process(command: Sequence[str]) -> Iterator[subprocess.Popen[bytes]]:
    """Run the command for the length of the block. Any processes that it has started end with the proof."""
    env = os.environ | {"LABRIG_APP_DATA": str(DATA), "LABRIG_REPORT": str(_REPORT), "PYTHONUNBUFFERED": "1"}
    with _LOG.open("wb") as output:
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        with subprocess.Popen(command, cwd=options().get("checkout"), env=env, **streams) as process:
            try:
                yield process
            finally:
                process.kill()
