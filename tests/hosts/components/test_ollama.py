"""A real Ollama, conda-forge's build for the processor, in archives of the shape of upstream's."""

import io
import shutil
import subprocess
import zipfile
from pathlib import Path

import distlib
import pytest

from tests.hosts.fake_hardware import kfd_tree, pci_tree
from tests.hosts.helpers import NO_NETWORK
from tests.hosts.nspawn import free_port
from tests.hosts.wine import from_conda_forge, made_once

VERSION = "0.24.0"
BASE, ROCM = "ollama-linux-amd64.tar.zst", "ollama-linux-amd64-rocm.tar.zst"
RX_6700_XT = "1002:73df"
STAND_IN = (Path(__file__).parents[1] / "fake_ollama.py").read_text()
# Without this variable, the service would contact Ollama's servers.
NO_CLOUD = {"OLLAMA_NO_CLOUD": "1"}


def pack(archive, folder, *names):
    archive.parent.mkdir(exist_ok=True)
    subprocess.run(["tar", "--zstd", "-cf", archive, "-C", folder, *names], check=True)


def as_exe(script):
    """Return an .exe that runs `script`, built as pip builds the launcher of a console script."""
    code = io.BytesIO()
    with zipfile.ZipFile(code, "w") as archive:
        archive.writestr("__main__.py", script)
    stub = Path(distlib.__file__).with_name("t64.exe").read_bytes()
    return stub + b"#!C:\\rig\\python\\python.exe -IS\n" + code.getvalue()


@pytest.fixture
def real_archive():
    def make(folder):
        from_conda_forge(folder / "prefix", f"ollama={VERSION}=cpu*")
        pack(folder / BASE, folder / "prefix", "bin/ollama", "lib/ollama")
        shutil.rmtree(folder / "prefix")

    return made_once("ollama", make, VERSION) / BASE


def proved_kernels(site, host="ws"):
    ollama_checks = [
        check
        for check in site.json("verify")[host]["checks"]
        if check["component"] == "ollama" and check["name"] != "files"
    ]
    return {check["kernel"] for check in ollama_checks if check["passed"]}


def test_ollama_is_installed_from_the_sites_archive_and_runs_as_a_service(site, host, real_archive):
    shutil.copy(real_archive, site.root)
    host.run(NO_NETWORK)
    site.hosts(ws=host.variables())
    settings = {"stack": ["ollama"], "ollama_source": BASE, "ollama_env": NO_CLOUD}
    port = free_port()
    site.settings(**settings, ollama_version=VERSION, ollama_service=True, ollama_port=port)

    site.deploy()

    assert host.run("/opt/labrig/bin/ollama --version", "student") == f"ollama version is {VERSION}"
    assert host.run("/opt/labrig/bin/ollama list", "student").split() == ["NAME", "ID", "SIZE", "MODIFIED"]
    assert host.run("ps -o user:20= -C ollama").split()[0] == "labrig-ollama"
    assert f"0100007F:{port:04X} 00000000:0000 0A" in host.run("cat /proc/net/tcp")
    assert proved_kernels(site) == {"cpu: cpu", "cpu"}
    assert "labrig-proof" not in host.run("/opt/labrig/bin/ollama list; /opt/labrig/bin/ollama ps", "student")
    sessions, first = host.sessions_of("admin"), host.live("ollama")
    site.deploy()
    assert host.sessions_of("admin") == sessions + 1

    site.settings(**settings, ollama_version="0.40.19")
    assert f"Ollama is version {VERSION}, not 0.40.19" in site.deploy(expect=1)
    assert host.live("ollama") == first

    host.write("/opt/labrig/data/ollama/models/mine", "a user's")
    site.settings(**settings, ollama_flash_attention=True)
    assert "Download" not in site.deploy()
    assert "OLLAMA_FLASH_ATTENTION=1" in host.run(f"cat {host.live('ollama')}/enter.sh")
    assert not host.succeeds("pgrep -x ollama")
    site.run("labrig", "rollback", "-y")
    assert (host.live("ollama"), host.run("cat /opt/labrig/data/ollama/models/mine")) == (first, "a user's")


def test_an_amd_host_gets_the_rocm_archive_and_a_cpu_fallback_fails_the_proof(
    site, boot, served, tmp_path, real_archive
):
    host = boot(pci_tree(tmp_path, RX_6700_XT), kfd_tree(tmp_path, RX_6700_XT, 100301))
    host.run("install -m 666 /dev/null /dev/kfd")
    site.hosts(ws=host.variables())
    settings = {"stack": ["ollama"], "driver_manage": False}
    site.settings(**settings, ollama_source=str(real_archive))
    assert "Ollama found no rocm device, and would compute on cpu" in site.deploy(expect=1)

    mirror, url = served
    site.write("fake/bin/ollama", f"#!/usr/bin/python3\n{STAND_IN}")
    site.write("fake/lib/ollama/rocm/libggml-hip.so", "")
    pack(mirror / BASE, site.root / "fake", "bin")
    pack(mirror / ROCM, site.root / "fake", "lib")
    site.settings(**settings, ollama_source=url, ollama_env={"FAKE_NEEDS_OVERRIDE": "10.3.0", "FAKE_FALLS_BACK": "1"})
    assert "Ollama found the GPU, but ran the model on the CPU" in site.deploy(expect=1)
    assert not host.succeeds("ls /opt/labrig/bin/ollama")

    site.settings(**settings, ollama_source=url, ollama_env={"FAKE_NEEDS_OVERRIDE": "10.3.0"})
    site.deploy()
    assert "library=ROCm" in host.run("/opt/labrig/bin/ollama", "student")
    assert host.run(". /opt/labrig/bin/activate; echo $HSA_OVERRIDE_GFX_VERSION", "student") == ""

    site.write("fake/lib/ollama/rocm/libggml-hip.so", "somebody changed the release")
    pack(mirror / ROCM, site.root / "fake", "lib")
    host.run("rm -r /opt/labrig")
    shutil.rmtree(site.build_cache)
    assert "not the expected" in site.deploy(expect=1)


@pytest.mark.slow
def test_ollama_is_installed_on_windows_from_the_base_and_rocm_zip_files(site, pc):
    pc.arrange("plug", "1002:744c", 3)
    pc.arrange("driver", "1002", "26.9.1")
    (site.root / "archives").mkdir()
    with zipfile.ZipFile(site.root / "archives/ollama-windows-amd64.zip", "w") as archive:
        archive.writestr("ollama.exe", as_exe(STAND_IN))
    with zipfile.ZipFile(site.root / "archives/ollama-windows-amd64-rocm.zip", "w") as archive:
        archive.writestr("lib/ollama/rocm/ggml-hip.dll", "")
    site.hosts(pc=pc.variables())
    site.settings(stack=["ollama"], ollama_source="archives", driver_manage=False)

    site.deploy()

    assert "library=ROCm" in pc.cmd(r"C:\labrig\bin\ollama")
    assert proved_kernels(site, "pc") == {"ROCm: A card", "ROCm"}
