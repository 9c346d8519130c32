"""The WebUIs, as a small repository of their shape."""

import json
import shutil

import pytest

from tests.hosts.applications import HERE, stub_opencv_libraries, torch_index
from tests.hosts.applications.webuis import webui_settings
from tests.hosts.helpers import NO_NETWORK


@pytest.fixture
def host(boot):
    return stub_opencv_libraries(boot())


def test_each_webui_gets_a_separate_torch_and_installs_offline_from_a_bundle(site, host, served):
    folder, url = served
    torch_index(folder, "2.14.1", "2.7.1")
    shutil.make_archive(folder / "forge", "zip", HERE, "webui")
    automatic1111, forge = webui_settings(site, "automatic1111"), webui_settings(site, "forge")
    settings = automatic1111 | forge | {"environments": automatic1111["environments"] | forge["environments"]}
    settings |= {"stack": ["torch", "automatic1111", "forge"], "torch_index_url": url, "forge_args": ["--api"]}
    settings["forge_source"] = f"{url}/forge.zip"
    site.hosts(ws=host.variables())
    site.settings(**settings)
    site.run("labrig", "bundle", "wheels")
    shutil.rmtree(folder)
    host.run(f"{NO_NETWORK}; mkdir -p /opt/labrig/models/diffusion/checkpoints")
    site.settings(**settings, offline=True, wheelhouse="wheels")

    site.deploy()

    assert host.run("/opt/labrig/bin/python -c 'import torch; print(torch.__version__)'") == "2.14.1+cpu"
    first, second = (
        json.loads(host.run(f"/opt/labrig/bin/{name} --dump-sysinfo", "student")) for name in ("automatic1111", "forge")
    )
    assert (first["torch"], first["use_cpu"], first["api"]) == ("2.7.1+cpu", ["all"], False)
    assert (second["always_cpu"], second["api"]) == (True, True)
    assert second["data_dir"] == "/home/student/labrig-data/forge"
    assert second["uploads"] == "/home/student/labrig-data/forge/tmp"
    assert (second["ckpt_dir"], second["lora_dir"]) == ("/opt/labrig/models/diffusion/checkpoints", None)
    assert site.json("verify")["ws"]["status"] == "ok"
