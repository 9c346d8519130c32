"""A server that reports its account, process, environment and argument to clients that send the right key."""

import getpass
import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

_, host, _, port, word = sys.argv[1:]
if word == "crash":
    sys.exit(f"error: {os.environ['ECHO_KEY']} is no good")
Path(os.environ["HOME"], "output.txt").write_text("a user's work")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.headers["Key"] == os.environ["ECHO_KEY"] else 401)
        self.end_headers()
        user = getpass.getuser() if os.name == "posix" else None
        self.wfile.write(json.dumps({"word": word, "process": os.getpid(), "user": user, "in": sys.prefix}).encode())


HTTPServer((host, int(port)), Handler).serve_forever()
