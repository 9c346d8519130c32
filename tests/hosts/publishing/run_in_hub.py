"""Usage: URL TOKEN USER KERNEL CODE. Starts a user's server in JupyterHub, and prints what the code prints there."""

import asyncio
import json
import sys
import time
from urllib.request import Request, urlopen

from tornado.httpclient import HTTPRequest
from tornado.websocket import websocket_connect

url, token, user, kernel, code = sys.argv[1:]
HEADERS = {"Authorization": f"token {token}"}


def call(path, body=None):
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(url + path, data, HEADERS), timeout=120) as answer:
        return json.loads(answer.read() or "{}")


async def execute(kernel_id):
    address = f"{url.replace('http', 'ws')}/user/{user}/api/kernels/{kernel_id}/channels"
    socket = await websocket_connect(HTTPRequest(address, headers=HEADERS, request_timeout=120))
    header = {"msg_id": "1", "msg_type": "execute_request", "session": "test", "username": user, "version": "5.3"}
    request = {"header": header, "parent_header": {}, "metadata": {}, "channel": "shell"}
    await socket.write_message(json.dumps(request | {"content": {"code": code, "silent": False}}))
    while (message := json.loads(await socket.read_message()))["msg_type"] not in ("stream", "error"):
        pass
    print(message["content"]["text"])


call(f"/hub/api/users/{user}/server", {})
while not call(f"/hub/api/users/{user}")["server"]:
    time.sleep(0.5)
print(call(f"/user/{user}/api/kernelspecs")["kernelspecs"][kernel]["spec"]["display_name"])
asyncio.run(execute(call(f"/user/{user}/api/kernels", {"name": kernel})["id"]))
