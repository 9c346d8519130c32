"""The four `_adopt` settings, on small trees of the applications' shape."""

import shutil

import pytest

from tests.hosts import adoptable, images
from tests.hosts.adoptable import contents
from tests.hosts.applications import HERE, torch_index, wheel
from tests.hosts.fake_bench import WITH_FAKE_BENCH, runs, set_speeds
from tests.hosts.fake_hardware import RTX_3090, add_cuda_library, add_running_driver, pci_tree
from tests.hosts.helpers import download, write_wheel
from tests.hosts.wine import from_conda_forge, made_once

TORCH = """-c "import torch; print(torch.__version__)" """
COMFYUI_NEEDS = ("humanize==4.9.0", "numpy==2.3.5", "safetensors==0.7.0", "pillow==12.0.0")


def download_for_comfyui(folder):
    download(folder, "--only-binary=:all:", "--python-version=3.13", *COMFYUI_NEEDS)
    write_wheel(folder, "requests", {"requests.py": ""})


@pytest.fixture
def old_torch(tmp_path):
    """Return an old torch wheel, in a folder that also has the install's other packages."""
    download_for_comfyui(tmp_path / "wheels")
    return wheel(tmp_path / "wheels", "torch", "2.1.2")


@pytest.fixture
def settings(served):
    torch_index(served[0], "2.14.1", "2.7.1", "2.9.1")
    return {"torch_index_url": served[1]}


def comfyui(folder):
    shutil.copytree(HERE / "comfyui", folder)
    adoptable.checkout(folder, {"user/.keep": ""})
    return folder


def webui(folder):
    shutil.copytree(HERE / "webui", folder)
    launcher_files = {"clip.py": "", "repositories/BLIP/name.txt": "", "config_states/.keep": ""}
    adoptable.checkout(folder, launcher_files)
    return folder


def install(host, tree, old_torch, python="python3"):
    """Install `tree` with a venv in the student's home. Unpacking the wheels is much quicker than running pip."""
    install_dir = f"/home/student/{tree.name}"
    shutil.copytree(old_torch.parent, tree / "wheels")
    adoptable.send(host, tree, install_dir, "student")
    unpack = "for wheel in wheels/*; do python3 -m zipfile -e $wheel venv/lib/*/site-packages; done"
    host.run(f"set -e; cd {install_dir}; {python} -m venv --without-pip venv; {unpack}", "student")
    return install_dir


def test_each_adopted_application_gets_the_torch_that_suits_the_application_and_its_python(
    site, boot, settings, old_torch, tmp_path
):
    older = made_once("python", lambda folder: from_conda_forge(folder / "it", "python=3.11")) / "it"
    host = boot(f"--bind-ro={older}:/opt/older")
    # Through a link, a Python that has been moved does not find its library from a venv.
    host.write("/usr/local/bin/python3.11", '#!/bin/sh\nexec /opt/older/bin/python3.11 "$@"\n')
    host.run("chmod 755 /usr/local/bin/python3.11")
    torch_versions = {"comfyui": "2.14.1", "automatic1111": "2.7.1", "forge": "2.7.1", "reforge": "2.9.1"}
    for name in torch_versions:
        tree = (comfyui if name == "comfyui" else webui)(tmp_path / name)
        python = "/opt/older/bin/python3.11" if name == "forge" else "python3"
        settings[f"{name}_adopt"] = install(host, tree, old_torch, python)
    before = contents(host, "/home/student", "venv")
    site.hosts(ws=host.variables())
    packages = ["markupsafe", "pillow>12.0.0"]  # the install's own pillow is for another Python
    site.settings(**settings, stack=list(torch_versions), environments={"forge": {"python_packages": packages}})

    site.deploy()

    for name, version in torch_versions.items():
        assert host.run(f"{name}/venv/bin/python {TORCH}", "student") == f"{version}+cpu"
    assert "cpython-311" in host.run("ls forge/venv/lib/*/site-packages/markupsafe", "student")
    assert contents(host, "/home/student", "venv") == before
    assert not host.succeeds("ls /opt/labrig/generations")
    assert site.json("verify")["ws"]["status"] == "ok"
    site.run("labrig", "lock")
    assert site.json("plan")["ws"]["components"]["comfyui"]["how"] == "keep"


def test_an_owners_newer_torch_is_kept_unless_the_site_pins_an_older_version(site, boot, served, tmp_path):
    host = boot()
    torch_index(served[0], "2.14.1", "2.15.0")
    download_for_comfyui(tmp_path / "wheels")
    install_dir = install(host, comfyui(tmp_path / "comfyui"), wheel(tmp_path / "wheels", "torch", "2.15.0+cpu"))
    # An error that the owner lives with does not stop the adoption.
    host.run("sed -i 's/create table/make table/' comfyui/main.py", "student")
    settings = {"torch_index_url": served[1], "stack": ["comfyui"], "comfyui_adopt": install_dir}
    site.hosts(ws=host.variables())
    site.settings(**settings)

    assert "downgraded" not in site.deploy()
    assert host.run(f"comfyui/venv/bin/python {TORCH}", "student") == "2.15.0+cpu"
    assert site.json("plan")["ws"]["steps"] == []
    assert "labrig" not in host.attempt("uv pip check --python comfyui/venv", "student").stderr

    site.settings(**settings, torch_version="2.14.1")
    assert [problem["code"] for problem in site.json("plan")["ws"]["problems"]] == ["adopt-downgrade"]
    assert "torch 2.15.0+cpu is downgraded to 2.14.1" in site.deploy()
    assert site.json("plan")["ws"]["problems"] == []


@pytest.mark.slow
def test_an_adopted_application_goes_without_libraries_that_fail_on_the_gpu(
    site, boot, served, settings, old_torch, tmp_path
):
    host = boot(pci_tree(tmp_path, RTX_3090))
    add_running_driver(host, "580.95.05")
    add_cuda_library(host)
    torch_index(served[0], "2.14.1", variant="cu130")
    settings |= WITH_FAKE_BENCH
    set_speeds(host, {"flash-attn": 2})
    # This flash_attn passes its own proof, but lacks an argument that ComfyUI gives.
    older = {"flash_attn.py": "def flash_attn_func(q, k, v, causal=False):\n    return q\n"}
    settings |= {"comfyui_adopt": install(host, comfyui(tmp_path / "comfyui"), old_torch), "driver_manage": False}
    settings |= {"flash_attn_source": wheel(site.root, "flash_attn", "2.8.2", older).name}
    site.hosts(ws=host.variables())
    # The stand-in for torch brings no Triton.
    settings["environments"] = {
        "comfyui": {"stack": "auto", "stack_exclude": ["xformers", "sageattention", "flash-attn-3"]}
    }
    site.settings(**settings, stack=["comfyui"], stack_extra=["comfyui"])

    output = site.deploy(expect=3)

    assert "leaving out triton" in output
    assert "comfyui will run without flash" in output
    assert runs(host) == ["student"]
    assert host.run(f"comfyui/venv/bin/python {TORCH}", "student") == "2.14.1+cu130"
    assert "--use-pytorch-cross-attention" in site.json("plan")["ws"]["components"]["comfyui"]["why"]


@pytest.mark.slow
@pytest.mark.xdist_group("stack")
def test_an_adopted_comfyui_gets_the_real_torch_and_can_be_restored(site, boot, old_torch, tmp_path):
    host = boot(images.kept_cache("stack"))
    install_dir = install(host, comfyui(tmp_path / "comfyui"), old_torch)
    before = contents(host, install_dir)
    site.hosts(ws=host.variables())
    site.settings(stack=["comfyui"], comfyui_adopt=install_dir)

    site.deploy()

    assert host.run(f"comfyui/venv/bin/python {TORCH}", "student").startswith("2.14.1")
    assert "usage: torchrun" in host.run("comfyui/venv/bin/torchrun --help", "student")
    host.run("comfyui/venv/bin/python comfyui/venv/labrig-backup/restore.py", "student")
    assert contents(host, install_dir) == before


@pytest.mark.slow
def test_portable_one_click_and_cloned_installs_are_adopted_on_windows(site, pc, settings, old_torch, tmp_path):
    top = tmp_path / "installs"
    comfyui(top / "portable/ComfyUI")
    adoptable.embedded_python(top / "portable/python_embeded", "../ComfyUI", *COMFYUI_NEEDS, "requests", old_torch)
    webui(top / "one-click/webui")
    adoptable.embedded_python(top / "one-click/system/python", "../../webui", old_torch)
    webui(top / "clone")
    adoptable.send(pc, top, "/C:/ai", "admin")
    pc.cmd(r"C:\rig\python\python.exe -m venv --without-pip C:\ai\clone\venv")
    before = contents(pc, "/C:/ai", "python_embeded", "system", "venv")
    settings |= {"comfyui_adopt": r"C:\ai\portable", "forge_adopt": "C:/ai/one-click/", "reforge_adopt": r"C:\ai\clone"}
    site.hosts(pc=pc.variables())
    environments = {name: {"python_packages": ["pillow"]} for name in ("forge", "reforge")}
    site.settings(**settings, stack=["comfyui", "forge", "reforge"], environments=environments)

    site.deploy()

    pythons = {
        r"portable\python_embeded": "2.14.1",
        r"one-click\system\python": "2.7.1",
        r"clone\venv\Scripts": "2.9.1",
    }
    for folder, version in pythons.items():
        assert pc.cmd(rf"C:\ai\{folder}\python.exe {TORCH}") == f"{version}+cpu"
    assert contents(pc, "/C:/ai", "python_embeded", "system", "venv") == before
