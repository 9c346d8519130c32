"""A fake Hugging Face hub on loopback, with a second server as the file store that the hub redirects to."""

import hashlib
import http.server
import json
import re
import struct
import threading
from contextlib import ExitStack
from dataclasses import dataclass, field
from urllib.parse import parse_qs, unquote, urlsplit

REPO = "lab/tiny"
_LARGE = (".gguf", ".safetensors", ".bin")
_FILES_PER_PAGE = 3


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def git_hash(content):
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


def _commit_of(files):
    return hashlib.sha1(repr(files).encode()).hexdigest()


def gguf(metadata=(), tensors=()):
    """Return a GGUF file. `metadata` holds text, numbers and lists of numbers; `tensors` maps names to bytes."""

    def text(value):
        return struct.pack("<Q", len(value)) + value.encode()

    def typed(value):
        if isinstance(value, list):
            return struct.pack(f"<IIQ{len(value)}I", 9, 4, len(value), *value)
        return struct.pack("<I", 8) + text(value) if isinstance(value, str) else struct.pack("<II", 4, value)

    header, data = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata)), b""
    header += b"".join(text(key) + typed(value) for key, value in dict(metadata).items())
    for name, content in dict(tensors).items():
        header += text(name) + struct.pack("<IQIQ", 1, len(content) // 4, 0, len(data))
        data += content
    return header + bytes(-len(header) % 32) + data


def model(seed, kilobytes=64):
    return gguf(
        {"general.architecture": "llama"}, {"weights": hashlib.shake_128(seed.encode()).digest(kilobytes << 10)}
    )


@dataclass
class Request:
    server: str
    path: str
    authorization: str | None
    range: str | None


@dataclass
class Hub:
    """A fake hub and its store. The store also serves the files of `main` at /plain/NAME, like any web server.

    cuts: for each of the next transfers, the number of bytes after which the transfer is cut off
    wrong_content: by file name, the bytes that the store sends in place of the file
    refusals: the status and headers with which each of the next requests is refused, once no cuts remain
    max_response_bytes: the store refuses a request for more bytes than this
    """

    token: str | None = None
    cuts: list = field(default_factory=list)
    wrong_content: dict = field(default_factory=dict)
    refusals: list = field(default_factory=list)
    max_response_bytes: int | None = None
    sends_etags: bool = True
    honours_ranges: bool = True
    sends_lengths: bool = True
    requests: list = field(default_factory=list)
    commits: dict = field(default_factory=dict)

    def __enter__(self):
        self._servers = ExitStack()
        self.url, self.store = self._serve("hub"), self._serve("store")
        return self

    def __exit__(self, *_):
        self._servers.close()

    def commit(self, files):
        name = _commit_of(files)
        self.commits |= {name: files, "main": files}
        return name

    def transfers(self):
        """Return the Range header of each request to the store, except the requests for only a file's first byte."""
        return [
            request.range for request in self.requests if request.server == "store" and request.range != "bytes=0-0"
        ]

    def _serve(self, role):
        handler = type("Handler", (_Handler,), {"hub": self, "role": role})
        server = self._servers.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        self._servers.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"


def _tree_entry(path, content):
    entry = {"type": "file", "path": path, "size": len(content), "oid": git_hash(content)}
    large = {"oid": git_hash(b"pointer"), "lfs": {"oid": sha256(content), "size": len(content)}}
    return entry | large if path.endswith(_LARGE) else entry


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.hub, unquote(urlsplit(self.path).path)
        hub.requests.append(Request(self.role, self.path, self.headers["Authorization"], self.headers["Range"]))
        match = re.fullmatch(f"/(?:{REPO}/resolve/|small/)?([^/]+)/(.+)", path)
        revision, name = match.groups() if match else ("", "")
        files = hub.commits.get("main" if revision == "plain" else revision, {})
        if hub.refusals and not (hub.cuts and self.role == "store"):
            self._respond(*hub.refusals.pop(0))
        elif self.role == "hub" and hub.token and self.headers["Authorization"] != f"Bearer {hub.token}":
            self._respond(401)
        elif api := re.fullmatch(f"/api/models/{REPO}/(revision|tree)/(.+)", path):
            self._answer_api(*api.groups())
        elif name not in files:
            self._respond(404)
        elif "/resolve/" in path:
            self._redirect(files, name)
        elif self.command == "HEAD":
            self._respond(403 if self.role == "store" else 200)
        else:
            self._send(hub.wrong_content.get(name, files[name]))

    do_HEAD = do_GET

    def _answer_api(self, kind, revision):
        if (files := self.hub.commits.get(revision)) is None:
            self._respond(404)
            return
        answer, headers = {"id": REPO, "sha": _commit_of(files)}, {}
        if kind == "tree":
            start = int(parse_qs(urlsplit(self.path).query).get("cursor", [0])[0])
            answer = [_tree_entry(*file) for file in list(files.items())[start : start + _FILES_PER_PAGE]]
            if start + _FILES_PER_PAGE < len(files):
                # As on a mirror, the link names another server than the one that was asked.
                page = f"{self.hub.store}/api/models/{REPO}/tree/{revision}"
                headers["Link"] = f'<{page}?recursive=true&cursor={start + _FILES_PER_PAGE}>; rel="next"'
        self._respond(200, headers)
        self.wfile.write(json.dumps(answer).encode())

    def _redirect(self, files, name):
        commit, content = _commit_of(files), files[name]
        location, etag = f"{self.hub.store}/{commit}/{name}?signature=1", sha256(content)
        if not name.endswith(_LARGE):
            location = f"/small/{commit}/{name}"
            etag = git_hash(content)
        # A cache in front of the hub may forward these headers only for HEAD.
        link_headers = {"X-Repo-Commit": commit, "X-Linked-Etag": f'"{etag}"'} if self.command == "HEAD" else {}
        self._respond(302, {"Location": location, **link_headers})

    def _send(self, content):
        hub, byte_range = self.hub, re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "")
        # As on the real store, the ETag looks like a SHA-256 but is not the file's hash.
        status, headers, body = 200, {"ETag": f'"{sha256(content[::-1])}"'}, content
        if not hub.sends_etags:
            headers = {}
        if byte_range and hub.honours_ranges:
            start, end = int(byte_range[1]), int(byte_range[2] or len(content) - 1)
            if start >= len(content):
                self._respond(416)
                return
            status, body = 206, content[start : end + 1]
            headers["Content-Range"] = f"bytes {start}-{end}/{len(content)}"
        if len(body) > (hub.max_response_bytes or len(body)):
            self._respond(400)
            return
        self._respond(status, headers | ({"Content-Length": len(body)} if hub.sends_lengths else {}))
        is_cut = hub.cuts and self.headers["Range"] != "bytes=0-0"
        self.wfile.write(body[: hub.cuts.pop(0)] if is_cut else body)

    def _respond(self, status, headers=()):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass
