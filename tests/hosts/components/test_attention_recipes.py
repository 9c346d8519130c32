"""The real recipes of flash-attn and xformers, as far as they go without a GPU: up to a proof that must wait."""

import tarfile
import zipfile
from pathlib import Path

import pytest

from labrig.catalogue import Catalogue
from tests.hosts import images
from tests.hosts.fake_hardware import RTX_3090, RX_6800, add_cuda_library, add_running_driver, kfd_tree, pci_tree
from worker.build import gpu_code

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("attention")]


BUSY = """import os, sys
if "proofs.torch" in sys.orig_argv:
    print('@@check {"name": "GPU", "passed": false, "deferred": true, "message": "the test has none"}', flush=True)
    os._exit(0)
"""


def fake_busy_gpu(site, host):
    """Deploy a first stack, and return settings under which torch's proof finds the GPU busy.

    labrig compiles nothing for a torch that fails on the card, but does compile for a host with a stack and a full GPU.
    """
    site.settings(stack=[], python_packages=["six"], driver_manage=False)
    site.deploy()
    host.write("/srv/busy/sitecustomize.py", BUSY)
    return {"runtime_env": {"PYTHONPATH": "/srv/busy"}, "driver_manage": False}


def built_wheel(site, name, folder):
    with tarfile.open(next(site.build_cache.glob(f"{name}-*"))) as entry:
        entry.extraction_filter = getattr(tarfile, "data_filter", None)
        entry.extractall(folder)
    return next(folder.glob("wheel/*.whl"))


@pytest.mark.parametrize(
    ("name", "module", "code"), [("flash-attn", "flash_attn", "sm_80"), ("xformers", "xformers.ops", "sm_86")]
)
def test_nvcc_compiles_an_attention_library_against_the_catalogues_torch(boot, site, tmp_path, name, module, code):
    host = boot(pci_tree(tmp_path, RTX_3090), images.kept_cache("attention"))
    host.run("rm -rf /opt/labrig/cache/builds")
    add_running_driver(host, "595.10.01")
    add_cuda_library(host)
    site.hosts(ws=host.variables())
    patch = str(Path(__file__).parents[1] / "four_kernels.diff")
    site.settings(stack=[name], flash_attn_patches=[patch], build_policy="source", **fake_busy_gpu(site, host))
    no_compiler = f"{name.replace('-', '_')}_build_env={{CC: /bin/false}}"
    assert "cannot compile even a small file" in site.deploy("-y", "--data", no_compiler, expect=1)

    output = site.deploy(expect=3)

    assert "applied the patch c++20" in output
    assert " objects, about " in output
    assert f"installed what {name} needs" in output
    assert "the proof of torch must wait" in output
    wheel = built_wheel(site, name, tmp_path / "built")
    assert gpu_code.targets_of(wheel.parent.rglob("*")) == {code}

    # Installed as a plain package beside a torch that is proved on the CPU, the wheel's native code can be loaded.
    site.settings(stack=["torch"], gpu_vendor="cpu", python_packages=[f"{name} @ file:///srv/{wheel.name}"])
    host.run(f"cat >/srv/{wheel.name}", stdin=wheel.read_bytes())
    site.deploy()
    loaded = host.attempt(f"/opt/labrig/bin/python -c 'import {module}'")
    assert (loaded.returncode, "can't load" in loaded.stderr) == (0, False), loaded.stderr


def test_flash_attn_with_the_triton_backend_builds_a_wheel_for_rocm(boot, site, tmp_path):
    """The default index has no ROCm torch, so a CUDA build is edited to report a HIP version."""
    host = boot(pci_tree(tmp_path, RX_6800), kfd_tree(tmp_path, RX_6800, 100300), images.kept_cache("attention"))
    release = Catalogue.load(site.root).rows("torch", default="cu130")[0]["version"]
    uv = "UV_CACHE_DIR=/opt/labrig/cache/uv UV_SYSTEM_CERTS=1 uv --quiet"
    host.run(f"{uv} venv /opt/vendor && {uv} pip install -p /opt/vendor --link-mode symlink torch=={release}")
    pretend = "s/^cuda:.*/cuda = None/; s/^hip:.*/hip = '7.15.0'/"
    host.run(f'sed -i "{pretend}" /opt/vendor/lib/*/site-packages/torch/version.py')
    host.run("chown root /opt/labrig/cache/uv; rm -rf /opt/labrig/cache/builds")
    site.hosts(ws=host.variables())
    host.run("install -m 666 /dev/null /dev/kfd")
    layered = {"torch_version": "existing", "python_path": "/opt/vendor/bin/python"}
    site.settings(stack=["flash-attn"], **layered, **fake_busy_gpu(site, host))

    output = site.deploy(expect=3)

    assert "installed what flash-attn needs" in output
    with zipfile.ZipFile(wheel := built_wheel(site, "flash-attn", tmp_path / "built")) as archive:
        assert "flash_attn/flash_attn_triton_amd/fwd_prefill.py" in archive.namelist()
    assert wheel.name.endswith("-py3-none-any.whl")
