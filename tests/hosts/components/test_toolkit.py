"""The component `toolkit` and torch.compile, with the real torch, as an ordinary user."""

import json

import pytest

from labrig.catalogue import Catalogue
from tests.hosts import images
from tests.hosts.fake_hardware import RTX_3090, add_cuda_library, add_running_driver, pci_tree
from tests.hosts.helpers import NO_NETWORK, download, prove

pytestmark = pytest.mark.xdist_group("stack")

PYTHON = "/opt/labrig/bin/python"

BUILD_ON_CPU = """
import shutil, torch
from torch.utils.cpp_extension import load_inline

source = "torch::Tensor twice(torch::Tensor x) { return x + x; }"
print(load_inline("mine", source, functions=["twice"]).twice(torch.tensor([21])).item(), shutil.which("python3"))
"""
# The test has no GPU, so the proofs that would use one pass without running.
WITHOUT_GPU = """import os, sys
if {"proofs.torch", "proofs.toolkit"} & set(sys.orig_argv):
    print('@@check {"name": "GPU", "passed": true, "message": "the test has none"}', flush=True)
    os._exit(0)
"""
# The proof's own source, built without the proof's last line, which would open the GPU.
BUILD_FOR_GPU = """
import os, sys, torch, zipfile
sys.path.insert(0, kit := os.path.join(sys.prefix, "kit.zip"))
os.environ["TORCH_CUDA_ARCH_LIST"] = "8.6"
exec(zipfile.ZipFile(kit).read("proofs/toolkit.py").decode().removesuffix("main()\\n"))
build("cuda")
print(torch.ops.labrig.square_plus_one)
"""
# Wine has no real compiler, so this task asks for commands as `toolkit` does, with cmd in place of nvcc.
WINDOWS_TASK = r"""
from labrig.api import Choice, Component, Index, Packages
from labrig.shared.requests import Commands


class Compilers(Component):
    name = "compilers"

    def choose(self, context):
        programs, toolset = {"nvcc": r"C:\windows\system32\cmd.exe"}, context.system.toolset(None)
        commands = Commands(programs=programs, from_packages=("ninja",), toolset=toolset)
        return Choice("install", "a test", install=Packages((Index("the index", ("ninja",)),)), commands=commands)
"""
FIND_ON_WINDOWS = """
import shutil, subprocess
print(subprocess.call("nvcc /c exit 7"), subprocess.call("ninja --version", stdout=subprocess.DEVNULL))
print(shutil.which("cl"))
"""
PLAIN_CUDA = '#include <cstdio>\n__global__ void kernel() {}\nint main() { kernel<<<1, 1>>>(); puts("linked"); }\n'


def test_a_layered_offline_host_passes_the_proof_and_finds_its_ninja(boot, site):
    """The host is like a vendor's image, whose Python has torch and Ninja."""
    host = boot(images.kept_cache("stack"))
    release = Catalogue.load(site.root).rows("torch")[0]["version"]
    uv = "UV_CACHE_DIR=/opt/labrig/cache/vendor UV_SYSTEM_CERTS=1 uv --quiet"
    install = f"{uv} pip install -p /opt/vendor --link-mode symlink torch=={release} numpy ninja"
    host.run(f"{uv} venv /opt/vendor && {install} && {uv} pip uninstall -p /opt/vendor setuptools")
    host.run(f"rm /usr/bin/ninja; {NO_NETWORK}")
    download(site.root / "wheels", "setuptools")
    site.hosts(ws=host.variables())
    layered = {"python_path": "/opt/vendor/bin/python", "torch_version": "existing"}
    site.settings(stack=["toolkit"], offline=True, wheelhouse="wheels", **layered)

    site.deploy()

    checks = json.loads(host.run(f"cat {host.live('python')}/generation.json"))["parts"]["toolkit"]["checks"]
    assert [(check["name"], check["passed"]) for check in checks] == [("torch.compile", True), ("extension", True)]
    assert all(check["relative_error"] < 1e-6 for check in checks)
    which = "import os, shutil; print(os.path.realpath(shutil.which('ninja')), shutil.which('python3'))"
    ninja, python = host.run(f'{PYTHON} -c "{which}"', "student").split()
    assert (ninja, python) == (host.run("realpath /opt/vendor/bin/ninja"), "/usr/bin/python3")
    assert site.json("plan")["ws"]["steps"] == []


@pytest.mark.slow
def test_a_student_builds_an_extension_on_a_host_that_had_no_compiler(boot, site):
    host = boot(images.kept_cache("stack"), packages=images.WITH_PYTHON)
    site.hosts(ws=host.variables())
    site.settings(stack=["torch"], stack_extra=["toolkit"])

    site.deploy()

    assert host.run(f"{PYTHON} -", "student", BUILD_ON_CPU.encode()) == "42 /usr/bin/python3"
    assert not host.succeeds("ls /opt/labrig/bin/nvcc")

    host.run("echo 'exit 1' >$(realpath /usr/bin/c++)")
    assert not prove(host, host.live("python"), "toolkit")[-1]["passed"]


@pytest.mark.slow
def test_a_student_compiles_cuda_with_nvidias_wheels_and_a_deleted_toolkit_is_restored(boot, site, tmp_path):
    host = boot(pci_tree(tmp_path, RTX_3090), images.kept_cache("stack"))
    add_running_driver(host, "595.10.01")
    add_cuda_library(host)
    host.write("/srv/no-gpu/sitecustomize.py", WITHOUT_GPU)
    host.write("/srv/plain.cu", PLAIN_CUDA)
    site.hosts(ws=host.variables())
    settings = {"stack": ["toolkit"], "driver_manage": False, "runtime_env": {"PYTHONPATH": "/srv/no-gpu"}}
    site.settings(**settings, torch_version=Catalogue.load(site.root).rows("torch", default="cu130")[0]["version"])
    plain = "/opt/labrig/bin/nvcc /srv/plain.cu -o plain && ./plain"

    site.deploy()

    home = host.run(". /opt/labrig/bin/activate && echo $CUDA_HOME", "student")
    assert home == "/opt/labrig/toolkits/cuda-13.0/root"
    assert host.run("find /opt/labrig/toolkits ! -readable -o -writable", "student") == ""
    assert host.run(f"{PYTHON} -", "student", BUILD_FOR_GPU.encode()) == "labrig.square_plus_one"
    site.run("labrig", "prune", "-y")
    assert host.run(plain, "student") == "linked"
    assert site.json("verify")["ws"]["status"] == "ok"

    generation = host.live("python")
    host.run(f"rm {home}/bin/nvcc")
    assert "Ask the administrator to deploy again" in host.attempt(plain, "student").stderr
    assert "bin/nvcc is missing" in site.deploy()
    assert host.run(plain, "student") == "linked"
    host.run("rm -r /opt/labrig/toolkits")
    site.deploy()
    assert host.run(plain, "student") == "linked"
    assert host.live("python") == generation

    # A toolkit that the host has already is used as it is.
    site.deploy("-y", "--data", "stack=[torch]")
    assert not host.succeeds("ls /opt/labrig/bin/nvcc")
    host.run(f"mv $(realpath {home}) /usr/local/cuda && rm -r /opt/labrig/toolkits")
    assert "Install cuda-toolkit" not in site.deploy()
    assert host.run(f"""{PYTHON} -c 'import os; print(os.environ["CUDA_HOME"])'""", "student") == "/usr/local/cuda"
    assert host.run(plain, "student") == "linked"


@pytest.mark.slow
def test_python_on_windows_finds_the_commands_and_msvc_without_activation(pc, site):
    pc.arrange("studio", 2022, "14.44.35207")
    pc.put(r"C:\rig\find.py", FIND_ON_WINDOWS)
    site.hosts(pc=pc.variables())
    site.write("tasks/compilers.py", WINDOWS_TASK)
    site.settings(stack=["compilers"])

    site.deploy()

    statuses, compiler = pc.cmd(r"C:\labrig\bin\python C:\rig\find.py").splitlines()
    assert statuses == "7 0"
    assert r"MSVC\14.44.35207\bin" in compiler
    assert pc.cmd(r"C:\labrig\bin\nvcc /c echo hello") == "hello"
    assert site.json("plan")["pc"]["steps"] == []
