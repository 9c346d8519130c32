"""The real ComfyUI on the real torch, from the sources that these variables name.

LABRIG_TEST_COMFYUI: a folder, a URL or an archive, as `comfyui_source` takes
LABRIG_TEST_COMFYUI_NODES: the sources of custom nodes, with spaces between
"""

import http.client
import os
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from proofs.web import LOOPBACK, ask, request
from tests.hosts import images
from tests.hosts.helpers import commit_all
from tests.hosts.nspawn import free_port, wait_until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("stack"),
    pytest.mark.skipif("LABRIG_TEST_COMFYUI" not in os.environ, reason="set LABRIG_TEST_COMFYUI to ComfyUI's source"),
]

DATA = "labrig-data/comfyui"
MANAGER_SETTINGS = b"[default]\nnetwork_mode = offline\nallow_git_url_install = true\nuse_uv = true\n"
OWN_NODE = """
import humanize
import torch

class Own:
    CATEGORY, FUNCTION, RETURN_TYPES, DESCRIPTION = "own", "run", (), torch.__file__
    INPUT_TYPES = classmethod(lambda _: {"required": {}})

NODE_CLASS_MAPPINGS = {"Own": Own}
"""


def source(text):
    return str(Path(text).resolve()) if Path(text).exists() else text


@pytest.fixture
def settings():
    nodes = os.environ.get("LABRIG_TEST_COMFYUI_NODES", "").split()
    sources = {"comfyui_source": source(os.environ["LABRIG_TEST_COMFYUI"]), "comfyui_nodes": list(map(source, nodes))}
    return sources | {"stack": ["comfyui"], "comfyui_port": free_port()}


@pytest.fixture
def own_node(served):
    """Return the git URL of a node that asks for a package, for another torch, and for a build for another torch."""
    folder = served[0] / "own"
    folder.mkdir()
    (folder / "__init__.py").write_text(OWN_NODE)
    (folder / "requirements.txt").write_text("humanize\ntorch==2.7.1\nxformers==0.0.31\n")
    commit_all(folder)
    subprocess.run(["git", "clone", "--quiet", "--bare", folder, f"{folder}.git"], check=True)
    subprocess.run(["git", "-C", f"{folder}.git", "update-server-info"], check=True)
    return f"{served[1]}/own.git"


@contextmanager
def running(host, user, flags=""):
    port = free_port()
    pid = host.run(f"/opt/labrig/bin/comfyui --port {port} {flags} >log 2>&1 </dev/null & echo $!", user)
    try:
        wait_until(lambda: ask(LOOPBACK, port, "/system_stats"), "ComfyUI", 300)
        yield port
    finally:
        host.run(f"cat log; kill {pid}; while kill -0 {pid} 2>/dev/null; do sleep 0.2; done", user)


def own_nodes_torch(port):
    return (ask(LOOPBACK, port, "/object_info/Own") or {}).get("Own", {}).get("description")


def install_with_manager(host, url):
    host.run(f"install -D /dev/stdin {DATA}/user/__manager/config.ini", "student", MANAGER_SETTINGS)
    with running(host, "student", "--enable-manager --enable-manager-legacy-ui") as port:
        with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=300)) as connection:
            connection.request("POST", "/v2/customnode/install/git_url", url)
            assert connection.getresponse().status == 200
        with pytest.raises(ConnectionError):  # the process is replaced before it answers
            request(LOOPBACK, port, "/v2/manager/reboot", {})
        wait_until(lambda: own_nodes_torch(port), "the restart", 300)


def test_the_real_comfyui_serves_two_users_through_an_update_a_rollback_and_removal(site, boot, settings, own_node):
    host = boot(images.kept_cache("stack"))
    site.hosts(ws=host.variables())
    site.settings(**settings)

    def expect_own_files():
        with running(host, "student") as port:
            assert own_nodes_torch(port).startswith(host.live("python", "comfyui"))
            assert ask(LOOPBACK, port, "/settings/Comfy.ColorPalette") == "light"
            assert ask(LOOPBACK, port, "/userdata/workflows%2Fmine.json") == {"nodes": []}

    site.deploy()

    first = host.live("python", "comfyui")
    assert "ok      comfyui: picture" in host.run("labrig-env check -e comfyui comfyui", "student")
    with running(host, "student") as port:
        assert request(LOOPBACK, port, "/settings/Comfy.ColorPalette", "light")[0] == 200
        assert request(LOOPBACK, port, "/userdata/workflows%2Fmine.json", {"nodes": []})[0] == 200
    if host.succeeds(f"test -s {first}/app/manager_requirements.txt"):
        install_with_manager(host, own_node)
    else:
        host.run(f"cd {DATA}; git clone {own_node} custom_nodes/own; venv/bin/pip install humanize", "student")
    expect_own_files()
    with running(host, "careful") as port:
        assert not own_nodes_torch(port)
        assert ask(LOOPBACK, port, "/settings/Comfy.ColorPalette") is None

    site.settings(**settings, comfyui_args=["--preview-method", "latent2rgb"], comfyui_service=True)
    site.deploy()
    assert host.live("python", "comfyui") != first
    assert ask(LOOPBACK, settings["comfyui_port"], "/system_stats")
    expect_own_files()

    site.run("labrig", "rollback", "-y")
    assert host.live("python", "comfyui") == first
    expect_own_files()

    site.settings(stack=[])
    site.deploy()
    assert not host.succeeds("ls /opt/labrig/bin/comfyui")
    host.run(f"ls {DATA}/user/default/workflows/mine.json {DATA}/custom_nodes/own", "student")
