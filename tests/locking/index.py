"""A package index on loopback that lists no hashes, like some vendors' indexes, and small wheels to publish there."""

import functools
import http.server
import threading
import zipfile
from contextlib import contextmanager


class _Files(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        byte_range = self.headers.get("Range", "")
        self.server.requests.append(f"{self.path} {byte_range}".strip())
        del self.headers["If-Modified-Since"]  # a test may change a file within the same second
        if not byte_range.endswith("-"):
            return super().do_GET()
        rest = (self.server.folder / self.path[1:]).read_bytes()[int(byte_range[6:-1]) :]
        self.send_response(206)
        self.send_header("Content-Length", str(len(rest)))
        self.end_headers()
        return self.wfile.write(rest)

    def log_message(self, *_):
        pass


class Index:
    def __init__(self, folder, server):
        self.folder, self.requests, self.url = folder, server.requests, f"http://127.0.0.1:{server.server_port}"

    def publish(self, name, version, *requires, text="", tag="py3-none-any"):
        """Write a wheel to the index and return its path. The module's `says` is the version followed by `text`."""
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        path, info = self.folder / name / f"{name}-{version}-{tag}.whl", f"{name}-{version}.dist-info"
        needs = "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
        files = {
            f"{name}.py": f"says = {version + text!r}\n",
            f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
            f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        }
        files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in (*files, f"{info}/RECORD"))
        with zipfile.ZipFile(path, "w") as wheel:
            for file, content in files.items():
                wheel.writestr(zipfile.ZipInfo(file), content)
        return path


@contextmanager
def serving(folder):
    folder.mkdir()
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Files, directory=folder)) as server:
        server.folder, server.requests = folder, []
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield Index(folder, server)
        server.shutdown()
