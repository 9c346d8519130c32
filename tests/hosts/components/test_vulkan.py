"""Hosts with Intel Arc cards on a stand-in PCI bus."""

import json
import shutil
from pathlib import Path

import pytest

from tests.hosts.components.test_ollama import BASE, STAND_IN, pack
from tests.hosts.fake_hardware import add_pci_device
from tests.hosts.wine import from_conda_forge, made_once

A750, UHD_770 = "8086:56a1", "8086:4680"
FIRST, SECOND, INTEGRATED = "0000:03:00.0", "0000:07:00.0", "0000:00:02.0"
NAME = "Intel(R) Arc(tm) A750 Graphics (DG2)"
CARD_SOURCE = Path(__file__).parents[1] / "fake_vulkan/card.c"
LLAMA_CPP = "llama.cpp=9222=cpu*"  # conda-forge's build for the CPU has the Vulkan backend too


def bus(folder, cards):
    for address, pci in cards.items():
        (add_pci_device(folder, address, pci, "030000") / "driver").symlink_to("../../bus/pci/drivers/i915")
    return f"--bind-ro={folder / 'pci'}:/sys/bus/pci/devices"


def checks(site, name):
    return [check for check in site.json("verify")["ws"]["checks"] if check["name"] == name and check["passed"]]


def test_a_cpu_host_with_an_arc_moves_only_when_asked_and_is_proved_again_for_a_new_card(site, boot, tmp_path):
    host = boot(bus(tmp_path, {INTEGRATED: UHD_770, FIRST: A750}))
    host.run("groupadd -f render; touch /usr/lib/x86_64-linux-gnu/libvulkan_intel.so")
    site.hosts(ws=host.variables())
    site.write("fake/bin/ollama", f"#!/usr/bin/python3\n{STAND_IN}")
    pack(site.root / BASE, site.root / "fake", "bin")
    settings = {"stack": ["ollama"], "ollama_source": BASE, "python_packages": ["six"]}
    site.settings(**settings, gpu_vendor="cpu")  # which makes what labrig made before it knew the card
    site.deploy()
    on_the_cpu = host.live("ollama")

    site.settings(**settings)
    assert "set gpu_vendor: intel" in site.deploy()
    assert host.live("ollama") == on_the_cpu

    devices = [{"description": NAME, "pci_id": address} for address in (FIRST, SECOND)]
    settings["ollama_env"] = {"FAKE_VULKAN": json.dumps(devices)}
    site.settings(**settings, gpu_vendor="intel")
    site.deploy()
    assert "render" in host.run("id -nG student").split()
    assert "OLLAMA_VULKAN=1" in host.run(f"cat {host.live('ollama')}/enter.sh")

    site.settings(**settings)
    assert site.json("plan")["ws"]["steps"] == []
    assert site.json("status")["ws"]["problems"] == []

    bus(tmp_path, {"0000:09:00.0": A750})
    assert "nothing ran on the GPU at 0000:09:00.0" in " ".join(site.deploy(expect=1).split())
    shutil.rmtree(tmp_path / "pci/0000:09:00.0")
    bus(tmp_path, {SECOND: A750})
    site.deploy()
    assert [check["message"] for check in checks(site, "one device")] == [f"{NAME} {FIRST}", f"{NAME} {SECOND}"]


def add_vulkan_card(host, address, name=NAME, kind="DISCRETE"):
    number = int(address[5:7], 16)
    defines = f"-DNAME='\"{name}\"' -DTYPE=VK_PHYSICAL_DEVICE_TYPE_{kind}_GPU -DBUS={number}"
    host.run(f"gcc -shared -fPIC {defines} -x c - -o /usr/lib/card{number}.so", stdin=CARD_SOURCE.read_bytes())
    driver = {"library_path": f"/usr/lib/card{number}.so", "api_version": "1.3.0"}
    host.write(
        f"/usr/share/vulkan/icd.d/card{number}.json", json.dumps({"file_format_version": "1.0.0", "ICD": driver})
    )


@pytest.mark.slow
def test_a_real_llama_cpp_is_proved_on_each_card_and_on_nothing_else(site, boot, served, tmp_path):
    prefix = made_once("llama.cpp", lambda folder: from_conda_forge(folder / "prefix", LLAMA_CPP), LLAMA_CPP) / "prefix"
    host = boot(bus(tmp_path, {INTEGRATED: UHD_770, FIRST: A750, SECOND: A750}), f"--bind-ro={prefix}:/srv/llama")
    site.hosts(ws=host.variables())
    folder, url = served
    for program in ("llama-server", "llama-cli", "llama-bench", "llama-quantize"):
        site.write(f"archive/top/{program}", f'#!/bin/sh\nexec /srv/llama/bin/{program} "$@"\n').chmod(0o755)
    pack(folder / "llama.tar.zst", site.root / "archive", "top")
    row = {"version": "1.0.0-dev+f5e6915", "system": "linux", "backend": "vulkan", "files": ["llama.tar.zst"]}
    row |= {"url": url, "source": "conda-forge", "date": "2027-01-04", "evidence": "run"}
    site.write("catalogue/llama.yml", {"llama_cpp_archives": [row]})
    settings = {"stack": ["llama.cpp"], "build_policy": "prebuilt-only"}

    def failure():
        return " ".join(site.deploy(expect=1).split())

    # labrig installs Mesa, whose only device here is lavapipe. llama.cpp takes that device if it is named.
    site.settings(**settings, runtime_env={"GGML_VK_VISIBLE_DEVICES": "0"})
    assert "it offers llvmpipe" in failure()
    assert host.succeeds("ls /usr/lib/x86_64-linux-gnu/libvulkan_intel.so")

    site.settings(**settings)
    host.run("apt-get -qq install -y --no-install-recommends libvulkan-dev")
    add_vulkan_card(host, INTEGRATED, "Intel(R) UHD Graphics 770", "INTEGRATED")
    add_vulkan_card(host, FIRST)
    assert "Vulkan offers 1 of the 2 intel GPU(s) in use" in failure()
    assert not host.succeeds("ls /opt/labrig/bin/llama-server")

    add_vulkan_card(host, SECOND)
    site.deploy()

    (every_card,) = checks(site, "every card")
    assert sorted(every_card["message"].replace(",", "").split()[1::2]) == [FIRST, SECOND]
