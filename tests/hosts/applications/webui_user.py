"""What an ordinary user does with a deployed WebUI. The stand-in and the real WebUIs go through the same steps."""

import http.client
import re
from contextlib import contextmanager, suppress
from urllib.parse import urljoin

from proofs.web import LOOPBACK, ask, request
from tests.hosts.helpers import write_wheel
from tests.hosts.nspawn import free_port, wait_until

INSTALLER = """
import launch
from modules import paths_internal

launch.run_pip("install --no-index {wheel}")
with open(paths_internal.models_path + "/installs.txt", "a") as file:
    print("installed", file=file)
"""
SCRIPT = """
import os

import greeting
from modules import script_callbacks

open("greeting.txt", "w").close()
answer = {"text": greeting.TEXT, "has_restarted": "SD_WEBUI_RESTARTING" in os.environ}
script_callbacks.on_app_started(lambda _, app: app.add_api_route("/greeting", lambda: answer))
"""


@contextmanager
def running(host, name, user, *arguments):
    """Run the WebUI's command for the length of the block, and yield its port."""
    port = free_port()
    command = f"/opt/labrig/bin/{name} --port {port} --api --api-server-stop {' '.join(arguments)}"
    process = host.run(f"PYTHONUNBUFFERED=1 nohup {command} >{name}.log 2>&1 </dev/null & echo $!", user)

    def has_started():
        assert host.succeeds(f"kill -0 {process}"), "it has ended"
        return host.succeeds(f"grep -q 'Startup time' {name}.log", user)

    try:
        wait_until(has_started, name, 600)
        yield port
    finally:
        host.run(f"kill {process}; cat {name}.log", user)


def use(host, name, user, scratch):
    """Start the WebUI with damaged settings, make a picture, add an extension and restart. Return the data folder."""
    data = f"/home/{user}/labrig-data/{name}"
    checkpoint = f"{data}/models/Stable-diffusion/small.safetensors"
    write = f"import pathlib, proofs.webui_model as model; model.write(pathlib.Path('{checkpoint}'))"
    host.run(f'PYTHONPATH={host.live("python", name)}/kit.zip python3 -c "{write}"', user)
    host.run(f"echo damaged >{data}/config.json; echo secret >secret.txt", user)

    with running(host, name, user, "--ckpt", checkpoint) as port:
        assert host.run(f"cat {data}/tmp/config.json", user) == "damaged"
        assert _statuses_of_the_style_sheets_files(port) == {200}
        assert request(LOOPBACK, port, f"/file=/home/{user}/secret.txt")[0] == 403

        job = {"prompt": "a cat", "steps": 2, "width": 64, "height": 64, "save_images": True}
        assert request(LOOPBACK, port, "/sdapi/v1/txt2img", job, seconds=600)[0] == 200
        assert host.run(f"find {data}/outputs -name '*.png'", user)

        assert ask(LOOPBACK, port, "/greeting") is None
        _add_extension(host, user, f"{data}/extensions/greeting", scratch)
        with suppress(OSError, http.client.HTTPException):  # it restarts without an answer
            request(LOOPBACK, port, "/sdapi/v1/server-restart", {})
        wait_until(lambda: ask(LOOPBACK, port, "/greeting"), "the restart", 600)
        assert ask(LOOPBACK, port, "/greeting") == {"text": f"hello {user}", "has_restarted": True}

    assert host.run(f"cat {data}/models/installs.txt {data}/greeting.txt", user) == "installed"
    assert not host.succeeds(f"grep -E 'Permission denied|Error loading' {name}.log", user)
    assert not host.succeeds(f"/opt/labrig/envs/{name}/bin/python -c 'import greeting'", user)
    return data


def _statuses_of_the_style_sheets_files(port):
    page = request(LOOPBACK, port, "/")[1].decode()
    sheet = "/" + re.search(r'href="(file=[^"]*/app/style\.css)', page)[1]
    named = re.findall(r"url\('(?!data:)(.*?)'\)", request(LOOPBACK, port, sheet)[1].decode())
    return {request(LOOPBACK, port, urljoin(sheet, address))[0] for address in named}


def _add_extension(host, user, folder, scratch):
    write_wheel(scratch, "greeting", {"greeting.py": f"TEXT = 'hello {user}'"})
    wheel = "greeting-1.0-py3-none-any.whl"
    files = {
        wheel: (scratch / wheel).read_bytes(),
        "install.py": INSTALLER.format(wheel=f"{folder}/{wheel}").encode(),
        "scripts/greet.py": SCRIPT.encode(),
    }
    for name, content in files.items():
        host.run(f"install -D -m 644 /dev/stdin {folder}/{name}", user, content)
