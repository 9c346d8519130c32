"""A server on loopback for packages, archives and git repositories, with an optional login and injected faults."""

import base64
import functools
import http.server
import subprocess
import threading
import zipfile
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from labrig.shared.digest import sha256_of
from tests.hosts.helpers import commit_all
from tests.locking.index import Index


class _Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        depot, url = self.server.depot, urlsplit(self.path)
        if depot.login and self.headers["Authorization"] != f"Basic {base64.b64encode(depot.login.encode()).decode()}":
            return self._respond(401, b"", {"WWW-Authenticate": 'Basic realm="depot"'})
        if depot.fault == "down":
            return self._respond(503, b"")
        if ".git/" in url.path:
            return self._git(url)
        file = depot.folder / url.path[1:]
        if not file.is_file():
            return super().do_HEAD() if self.command == "HEAD" else super().do_GET()
        content = file.read_bytes()
        depot.requests.append(f"{self.command} {file.name}")
        fault = depot.fault if depot.faulty_name in file.name and self.command == "GET" else None
        if fault == "corrupt":
            middle = len(content) // 3
            content = (
                content[:middle] + bytes(255 - byte for byte in content[middle : middle + 9]) + content[middle + 9 :]
            )
        self._respond(200, content, fault=fault)
        return None

    do_HEAD = do_POST = do_GET

    def _git(self, url):
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        env = {"GIT_PROJECT_ROOT": str(self.server.depot.folder), "GIT_HTTP_EXPORT_ALL": "1", "PATH_INFO": url.path}
        env |= {"REQUEST_METHOD": self.command, "QUERY_STRING": url.query}
        for header, name in {"Content-Type": "CONTENT_TYPE", "Git-Protocol": "GIT_PROTOCOL"}.items():
            env[name] = self.headers.get(header, "")
        printed = subprocess.run(
            ["git", "http-backend"], input=request, env=env, capture_output=True, check=True
        ).stdout
        head, _, body = printed.partition(b"\r\n\r\n")
        self._respond(200, body, dict(line.split(": ", 1) for line in head.decode().splitlines()))

    def _respond(self, status, body, headers=(), fault=None):
        self.send_response(status)
        for name, value in {**dict(headers), "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "HEAD":
            return
        with suppress(ConnectionError):
            self.wfile.write(body[: len(body) // 2])
            if fault:
                self.server.depot.fault_sent.set()
            if fault == "stall":
                self.server.depot.fault_cleared.wait()
            if fault != "cut":
                self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *_):
        pass


class Depot(Index):
    def __init__(self, folder, server, login):
        server.depot, server.requests = self, []
        super().__init__(folder, server)
        self.login, self.fault, self.faulty_name = login, None, ""
        self.fault_sent, self.fault_cleared = threading.Event(), threading.Event()

    def publish_repository(self, tree, name):
        commit_all(tree)
        subprocess.run(["git", "clone", "--quiet", "--bare", tree, self.folder / f"{name}.git"], check=True)

    def list_with_hashes(self, name):
        """Give a package a page with hashes, sizes and metadata files, as the public indexes have."""
        links = []
        for wheel in (self.folder / name).glob("*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                (metadata,) = (member for member in archive.namelist() if member.endswith("/METADATA"))
                wheel.with_name(f"{wheel.name}.metadata").write_bytes(archive.read(metadata))
            attributes = f'data-core-metadata="true" data-size="{wheel.stat().st_size}"'
            links.append(f'<a href="{wheel.name}#sha256={sha256_of(wheel)}" {attributes}>{wheel.name}</a>')
        (self.folder / name / "index.html").write_text("\n".join(links))

    @contextmanager
    def with_fault(self, fault, faulty_name=""):
        """Inject a fault for the duration.

        `down` fails every request. `cut`, `corrupt` and `stall` hit each file whose name contains `faulty_name`.
        """
        self.fault_sent.clear()
        self.fault_cleared.clear()
        self.fault, self.faulty_name = fault, faulty_name
        try:
            yield
        finally:
            self.fault = None
            self.fault_cleared.set()


@contextmanager
def depot_in(folder, login=None):
    folder.mkdir()
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Handler, directory=folder)) as server:
        depot = Depot(folder, server, login)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield depot
        server.shutdown()
