"""An HTTP proxy on loopback that requires a password. Only the proxy resolves `.invalid` names, to this machine."""

import base64
import http.client
import http.server
import threading
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

PASSWORD = "pr0xyword"


class _Forwarding(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        if self.headers["Proxy-Authorization"] != f"Basic {base64.b64encode(f'lab:{PASSWORD}'.encode()).decode()}":
            return self._respond(407, [("Proxy-Authenticate", 'Basic realm="lab"')], b"")
        if not url.hostname.endswith(".invalid"):
            return self._respond(403, [], b"")
        self.server.seen.append(url.path)
        with closing(http.client.HTTPConnection("127.0.0.1", url.port)) as upstream:
            upstream.request(self.command, url.path)
            response = upstream.getresponse()
            kept = [(name, value) for name, value in response.getheaders() if name in ("Location", "Content-type")]
            return self._respond(response.status, kept, response.read())

    do_HEAD = do_GET

    def _respond(self, status, headers, body):
        self.send_response(status)
        for name, value in (*headers, ("Content-Length", str(len(body))), ("Connection", "close")):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def behind(url):
    """Return the URL with a host name that only the proxy can resolve."""
    return url.replace("127.0.0.1", "outside.invalid")


@contextmanager
def proxying():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Forwarding) as server:
        server.seen, server.url = [], f"http://lab:{PASSWORD}@127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()
