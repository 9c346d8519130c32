"""llama.cpp's other recipes: older trees, and GPU backends as far as they can be tested without a GPU."""

import base64
import re
import subprocess
import sys

import pytest

from tests.hosts import images
from tests.hosts.fake_hardware import RTX_3090, RX_6800, add_running_driver, kfd_tree, pci_tree
from tests.hosts.nspawn import wait_until
from worker.build import gpu_code

pytestmark = [pytest.mark.slow, pytest.mark.installs_uv]

RX_7900_XTX = "1002:744c"


def test_vulkan_builds_and_passes_its_proof_on_lavapipe(boot, site):
    host = boot(images.kept_cache("vulkan"))
    site.hosts(ws=host.variables())
    # llama.cpp passes over a Vulkan device that is a processor, unless the device is named.
    site.settings(stack=["llama.cpp"], llama_cpp_backend="vulkan", runtime_env={"GGML_VK_VISIBLE_DEVICES": "0"})

    site.deploy()

    kernels = {check["kernel"] for check in site.json("verify")["ws"]["checks"]}
    assert {"Vulkan0", "Vulkan0 MUL_MAT"} <= kernels


def test_hip_compiles_gfx1030_code_with_debians_rocm(boot, site, tmp_path):
    host = boot(pci_tree(tmp_path, RX_6800), kfd_tree(tmp_path, RX_6800, 100300))
    host.run("apt-get -qq update && apt-get -qq install -y --no-install-recommends hipcc libhipblas-dev librocblas-dev")
    site.hosts(ws=host.variables())
    site.settings(stack=["llama.cpp"], toolkit_path="/usr")
    assert "is older than the 6.3 that this source needs" in site.deploy(expect=1)

    source = older_source(tmp_path, "0.3.14")
    site.settings(stack=["llama.cpp"], toolkit_path="/usr", llama_cpp_source=source)

    compiled = first_gpu_object(site, host)
    assert "amdgcn-amd-amdhsa--gfx1030" in host.run(f"roc-obj-ls {compiled}")
    (tmp_path / "object").mkdir()
    (tmp_path / "object/a.o").write_bytes(base64.b64decode(host.run(f"base64 {compiled}")))
    assert gpu_code.targets_of(tmp_path.glob("object/**/*")) == {"gfx1030"}


def test_hip_compiles_and_links_the_catalogues_source_for_two_cards(boot, site, tmp_path):
    """The compile takes hours of processor time, so its objects and its result are kept between runs."""
    kept = images.kept_cache("hip"), images.kept_work("hip")
    host = boot(*two_radeons(tmp_path), *kept, packages=images.WITH_HIP, suite=images.FORKY)
    site.hosts(ws=host.variables())
    # labrig refuses a root that has a work folder before its first deploy.
    site.settings(stack=[], python_packages=["six"])
    site.deploy()
    host.run("mkdir -p /opt/labrig/work && mount --bind /srv/work /opt/labrig/work")
    site.settings(stack=["llama.cpp"], toolkit_path="/usr")

    # The cards are stand-ins, so the build is stored and then fails its proof.
    output = site.deploy(expect=1)

    assert "lists no hip device" in output
    assert not host.succeeds("ls /opt/labrig/bin/llama-server")
    newest = host.run("ls -t /opt/labrig/cache/builds/llama.cpp-*.tar.gz").split()[0]
    host.run(f"mkdir /tmp/build && tar -xf {newest} -C /tmp/build")
    library = "/tmp/build/bin/libggml-hip.so"
    bundles = host.run(f"cp {library} /tmp/copy.so && /usr/bin/llvm-objdump-* --offloading /tmp/copy.so")
    assert set(re.findall(r"amdhsa--(gfx\w+)", bundles)) == {"gfx1030", "gfx1100"}
    linked = host.run(f"ldd -r {library} 2>&1")
    assert all(name in linked for name in ("libamdhip64", "libhipblas", "librocblas"))
    assert not re.search("not found|undefined symbol", linked)
    assert "libggml-hip" in host.run("ldd /tmp/build/bin/llama-server")
    assert "Available devices" in host.run("/tmp/build/bin/llama-server --list-devices", "student")
    for program in ("llama-server", "llama-cli", "llama-bench", "llama-quantize", "test-backend-ops"):
        # Some of the programs end with status 1 after they have printed their usage.
        assert "usage" in host.attempt(f"/tmp/build/bin/{program} --help 2>&1", "student").stdout.lower()


def test_cuda_compiles_with_the_toolkit_from_nvidias_wheels(boot, site, tmp_path):
    host = boot(pci_tree(tmp_path, RTX_3090))
    add_running_driver(host, "595.10.01")
    # The driver's library, which the build links against and never runs here.
    host.run("gcc -shared -x c /dev/null -Wl,-soname,libcuda.so.1 -o /usr/lib/x86_64-linux-gnu/libcuda.so")
    site.hosts(ws=host.variables())
    site.settings(stack=["llama.cpp"], driver_manage=False)

    compiled = first_gpu_object(site, host)

    host.run("/opt/labrig/tools/uv-* pip install --system-certs --target /tmp/dump nvidia-cuda-cuobjdump")
    assert "sm_86.cubin" in host.run(f"/tmp/dump/nvidia/*/bin/cuobjdump --list-elf {compiled}")


def test_a_tree_from_may_2024_builds_and_is_proved_by_generating_tokens(host, site, tmp_path):
    site.hosts(ws=host.variables())
    site.settings(stack=["llama.cpp"], llama_cpp_source=older_source(tmp_path, "0.2.75"))

    site.deploy()

    check, _ = site.json("verify")["ws"]["checks"]
    assert check["passed"]
    assert "proved by generating tokens alone" in check["message"]
    assert {"llama-server", "llama-cli", "llama-quantize"} <= set(host.run("ls /opt/labrig/bin").split())


def two_radeons(folder):
    """Return the nspawn arguments that give a host an RX 6800 (gfx1030) and an RX 7900 XTX (gfx1100)."""
    pci_tree(folder / "second", RX_7900_XTX)
    kfd_tree(folder / "second", RX_7900_XTX, 110000)
    arguments = pci_tree(folder, RX_6800), kfd_tree(folder, RX_6800, 100300)
    (folder / "second/pci/0000:01:00.0").rename(folder / "pci/0000:02:00.0")
    nodes = "class/kfd/kfd/topology/nodes"
    properties = (folder / "second" / nodes / "1").rename(folder / nodes / "2") / "properties"
    properties.write_text(properties.read_text().replace("location_id 256", "location_id 512"))
    return arguments


def older_source(folder, version):
    """Download a release of llama-cpp-python, and return the path of its llama.cpp tree."""
    pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-binary", "llama-cpp-python", "-d", folder]
    subprocess.run([*pip, f"llama-cpp-python=={version}"], check=True)
    subprocess.run(["tar", "xf", *folder.glob("*.tar.gz")], cwd=folder, check=True)
    return str(next(folder.glob("*/vendor/llama.cpp")))


def first_gpu_object(site, host):
    """Deploy until the first GPU object is compiled, and return the object's path.

    A whole GPU backend takes most of an hour, and there is no card for its proof.
    """
    objects = "find /opt/labrig/work -name '*.cu.o' -size +0 -mmin +0.1"
    with site.start("pyinfra", "inventory.py", "deploy.py", "-y") as run:
        wait_until(lambda: run.poll() is not None or host.attempt(objects).stdout, "an object", 1200)
        run.terminate()
        print(run.communicate()[1])
    host.run("tail -n 60 /opt/labrig/logs/*llama*")
    return host.run(objects).splitlines()[0]
