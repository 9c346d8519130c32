"""The attention that ComfyUI gets, on a stand-in GPU."""

import json

import pytest

from tests.hosts.applications import comfyui_settings, stub_opencv_libraries, torch_index, wheel
from tests.hosts.fake_hardware import RTX_3090, add_cuda_library, add_running_driver, pci_tree


@pytest.fixture
def comfyui(site, served):
    return comfyui_settings(site, served)


def state(host):
    return json.loads(host.run("/opt/labrig/bin/comfyui --quick-test-for-ci", "student"))


def test_comfyui_never_uses_an_attention_backend_that_falls_back_to_torch(site, boot, served, comfyui, tmp_path):
    host = stub_opencv_libraries(boot(pci_tree(tmp_path, RTX_3090)))
    add_running_driver(host, "580.95.05")
    add_cuda_library(host)
    torch_index(served[0], "2.14.1", variant="cu130")
    # This flash_attn passes its own proof, but lacks an argument that ComfyUI gives.
    older = {"flash_attn.py": "def flash_attn_func(q, k, v, causal=False):\n    return q\n"}
    site.hosts(ws=host.variables())
    comfyui |= {"driver_manage": False, "environments": {"comfyui": {"stack_extra": ["flash-attn"]}}}
    comfyui["flash_attn_source"] = wheel(site.root, "flash_attn", "2.8.2", older).name

    def attention():
        return site.json("plan")["ws"]["components"]["comfyui"]["variant"]

    site.settings(**comfyui, comfyui_attention="flash")
    output = site.deploy(expect=1)
    assert "flash attention fell back to torch's" in output
    assert "Flash Attention failed" in output
    assert not host.succeeds("ls /opt/labrig/bin/comfyui")

    site.settings(**comfyui)
    assert "comfyui does without flash" in site.deploy()
    assert attention() == "pytorch"

    site.settings(**comfyui | {"flash_attn_source": wheel(site.root, "flash_attn", "2.8.3").name})
    site.deploy()
    assert (attention(), state(host)["devices"][0]["type"]) == ("flash", "cuda")
