"""The attention that ComfyUI gets, and `labrig bench attention`, on stand-in GPUs with a stand-in benchmark."""

import json
import re

import pytest

from tests.hosts.applications import comfyui_settings, stub_opencv_libraries, torch_index, wheel
from tests.hosts.fake_bench import WITH_FAKE_BENCH, runs, set_speeds
from tests.hosts.fake_hardware import RTX_3090, add_cuda_library, add_running_driver, pci_tree
from tests.hosts.helpers import read_until


@pytest.fixture
def gpu_host(boot, tmp_path):
    """Return a function that starts a host with a stand-in GPU, on which flash-attn has the given speed."""
    cards = pci_tree(tmp_path, RTX_3090)

    def gpu_host(speed):
        host = stub_opencv_libraries(boot(cards))
        add_running_driver(host, "580.95.05")
        add_cuda_library(host)
        set_speeds(host, {"flash-attn": speed})
        return host

    return gpu_host


@pytest.fixture
def comfyui(site, served):
    settings = comfyui_settings(site, served) | WITH_FAKE_BENCH | {"comfyui_nodes": [], "driver_manage": False}
    torch_index(served[0], "2.14.1", variant="cu130")
    flash_attn = wheel(site.root, "flash_attn", "2.8.3").name
    return settings | {"environments": {"comfyui": {"stack_extra": ["flash-attn"]}}, "flash_attn_source": flash_attn}


def planned(site, host="ws"):
    return site.json("plan")[host]["components"]["comfyui"]


def launch_flags(host):
    return host.run(f"cat {host.live('python', 'comfyui')}/lib/*/site-packages/labrig_launch.json")


def test_comfyui_never_uses_an_attention_backend_that_falls_back_to_torch(site, gpu_host, comfyui):
    host = gpu_host(2)
    site.hosts(ws=host.variables())
    # This flash_attn passes its own proof, but lacks an argument that ComfyUI gives.
    older = {"flash_attn.py": "def flash_attn_func(q, k, v, causal=False):\n    return q\n"}
    with_older = comfyui | {"flash_attn_source": wheel(site.root, "flash_attn", "2.8.2", older).name}

    site.settings(**with_older, comfyui_attention="flash")
    output = site.deploy(expect=1)
    assert "flash attention fell back to torch's" in output
    assert "Flash Attention failed" in output
    assert not host.succeeds("ls /opt/labrig/bin/comfyui")

    site.settings(**with_older)
    assert "comfyui will run without flash" in site.deploy()
    assert planned(site)["variant"] == "pytorch"
    assert "flash 2.00x but failed ComfyUI's proof" in planned(site)["why"]

    site.settings(**comfyui)
    site.deploy()
    assert planned(site)["variant"] == "flash"
    assert runs(host) == ["labrig"] * 2  # once for each build
    assert re.search(r"comfyui/flash-attn +gradients .* ok ", site.run("labrig", "verify").stdout)


@pytest.mark.slow
def test_like_hosts_share_one_measurement_and_only_a_real_difference_changes_the_choice(site, gpu_host, comfyui):
    first, second = gpu_host(1.5), gpu_host(1.5)
    site.hosts(ws=first.variables(), ws2=second.variables())
    site.settings(**comfyui)

    site.deploy()

    assert runs(first) + runs(second) == ["labrig"]
    for name, host in (("ws", first), ("ws2", second)):
        assert "with flash attention" in planned(site, name)["why"]
        assert "measured at 1.50x the speed of torch's own" in planned(site, name)["why"]
        assert "--use-flash-attention" in launch_flags(host)
    sessions = first.sessions_of("admin")
    assert "2 up to date" in site.deploy()
    assert first.sessions_of("admin") == sessions + 1

    def bench(speed):
        for host in (first, second):
            set_speeds(host, {"flash-attn": speed})
        return site.json("bench", "attention")

    hosts = bench(1.02)
    assert len(runs(first) + runs(second)) == 2
    assert hosts["ws"] == hosts["ws2"]
    (result,) = hosts["ws"]["attention"]
    assert (result["environment"], result["chosen"], hosts["ws"]["pending"]) == ("comfyui", "flash-attn", [])
    assert [round(timing["speed"], 2) for timing in result["shapes"][0]["timings"]] == [1, 1.02]
    site.run("labrig", "report")
    page = (site.root / ".labrig/report.html").read_text()
    assert (page.count("Attention: ws, ws2"), page.count("1.02x")) == (1, len(result["shapes"]))

    assert bench(0.8)["ws"]["pending"]
    site.deploy("-y", "--limit", "ws")
    assert "--use-pytorch-cross-attention" in launch_flags(first)
    assert "no usable library is more than 5% faster (flash 0.80x)" in planned(site)["why"]


@pytest.mark.slow
def test_a_busy_gpu_or_a_failing_benchmark_never_stops_a_deploy(site, gpu_host, comfyui):
    host = gpu_host(1.5)
    site.hosts(ws=host.variables())
    site.settings(**comfyui)
    assert "not installed yet" in site.run("labrig", "bench", "attention", expect=3).stdout

    host.write("/run/gpu-jobs", "1\n")
    site.deploy()
    assert "a later deploy measures flash, because a job is running on the GPU" in planned(site)["why"]
    assert "needs an idle GPU" in site.run("labrig", "bench", "attention", "--wait", "0", expect=3).stdout
    assert runs(host) == []

    host.run("rm /run/gpu-jobs")
    set_speeds(host, {"full": True})
    assert "left to a later deploy: the GPU has only 9 MB free" in site.deploy()
    assert "1 up to date" in site.deploy()
    set_speeds(host, {"spread": 0.4})
    assert "the timings vary by 40%" in site.run("labrig", "bench", "attention", "--wait", "0", expect=3).stdout

    host.run("rm /opt/labrig/state/attention-comfyui.*")
    set_speeds(host, {"torch": "crash"})
    assert "the benchmark failed: the process crashed" in site.deploy()
    assert "1 up to date" in site.deploy()
    assert site.json("bench", "attention", expect=1)["ws"]["problems"][0]["code"] == "bench-failed"

    set_speeds(host, {"flash-attn": "crash"})
    host.write("/run/gpu-jobs", "1\n")
    with site.start("labrig", "bench", "attention", "--json") as waiting:
        read_until(waiting, "for an idle GPU")
        host.run("rm /run/gpu-jobs")
        (result,) = json.loads(waiting.communicate()[0])["hosts"]["ws"]["attention"]
    torch, flash = result["shapes"][0]["timings"]
    assert (torch["speed"], flash["speed"], result["chosen"]) == (1, None, "torch")
    assert "it stopped the benchmark" in flash["message"]

    # A crash in training, or a wild result, costs a library only that shape.
    set_speeds(host, {"flash-attn": 2, "LLM training": {"flash-attn": "crash"}, "Flux": {"error": 1e30}})
    (result,) = site.json("bench", "attention")["ws"]["attention"]
    assert [shape["timings"][1]["speed"] for shape in result["shapes"]] == [2, None, 2, None]
    assert result["chosen"] == "flash-attn"
