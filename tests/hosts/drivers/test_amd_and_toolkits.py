"""AMD's driver and the toolkits that come as system packages, through real apt."""

import shutil
from pathlib import Path

from tests.hosts.fake_hardware import KERNEL, RTX_3090, RX_6800, add_running_driver, claim_to_be, kfd_tree

HIPCONFIG = """#!/bin/sh
case $1 in --version) echo 7.15.0 ;; *) echo /opt/rocm/core-10.0/lib/llvm/bin ;; esac
"""


def test_an_amd_host_gets_device_access_and_the_dkms_driver(lab, site, tmp_path):
    host, repository = lab(RX_6800, "amdgpu", kfd_tree(tmp_path, RX_6800, 100300))
    host.run("groupadd --force --system render")
    site.deploy()
    assert "render" in host.run("id -Gn", "student").split()

    site.settings(stack=[], amd_device_access="everyone")
    site.deploy()
    assert 'KERNEL=="kfd"' in host.run("cat /etc/udev/rules.d/70-labrig-amdgpu.rules")
    host.run("udevadm verify /etc/udev/rules.d/70-labrig-amdgpu.rules")

    claim_to_be(host, "ubuntu", "24.04")
    folder = "amdgpu/31.60/ubuntu"
    repository.add_deb(folder, "amdgpu-dkms", "1", {"/usr/share/fake-modules/amdgpu": "6.19.4 GPL"}, builds_module=True)
    repository.add_deb(folder, f"linux-headers-{KERNEL}", "1")
    repository.sign_debs(folder, "repo.radeon.com", suite="noble")
    repository.publish_key("rocm/rocm.gpg.key")
    site.settings(stack=[], amdgpu_dkms=True)
    assert "amdgpu 6.19.4 is installed, but not loaded" in site.deploy(expect=3)
    assert not host.succeeds("ls /etc/udev/rules.d/70-labrig-amdgpu.rules")
    assert site.json("plan")["ws"]["steps"] == []


def add_toolkit_user(site, **settings):
    shutil.copytree(Path(__file__).parents[1] / "toolkit_user", site.root, dirs_exist_ok=True)
    site.settings(stack=["toolkit-user"], driver_manage=False, **settings)


def test_rocm_is_installed_from_system_packages(lab, site, tmp_path):
    _, repository = lab(RX_6800, "rocm", kfd_tree(tmp_path, RX_6800, 100300))
    files = {"/opt/rocm/core-10.0/bin/hipconfig": HIPCONFIG, "/opt/rocm/core-10.0/lib/llvm/bin/clang++": ""}
    repository.add_deb("core/packages/debian13", "amdrocm-core-sdk10.0-gfx1030", "1", files)
    repository.sign_debs("core/packages/debian13", "AMD", suite="stable")
    repository.publish_key("gpg/packages.gpg")
    add_toolkit_user(site, rocm_install="system")

    site.deploy()

    assert site.json("plan")["ws"]["components"]["toolkit-user"]["why"] == "HIP 7.15 from /opt/rocm/core-10.0"


def test_a_cuda_toolkit_is_installed_beside_another_and_nvidias_repository_upgrades_no_system_package(lab, site):
    host, repository = lab(RTX_3090, "nvidia")
    claim_to_be(host, "debian", "12")
    add_running_driver(host, "550.163.01")
    # CUDA 12 does not accept the C library that the host really has.
    host.write("/usr/local/bin/getconf", "#!/bin/sh\necho glibc 2.36\n", "755")
    host.write("/usr/local/cuda-13.0/bin/nvcc", "#!/bin/sh\necho release 13.0\n", "755")
    folder = "debian12/x86_64"
    repository.add_deb(
        folder, "cuda-toolkit-12-9", "1", {"/usr/local/cuda-12.9/bin/nvcc": "#!/bin/sh\necho release 12.9"}
    )
    repository.add_deb(folder, "kmod", "999")
    repository.sign_debs(folder, "NVIDIA")
    repository.publish_key(f"{folder}/3bf863cc.pub")
    add_toolkit_user(site)

    site.deploy()

    assert host.run("ls /usr/local/cuda-*/bin/nvcc | wc -l") == "2"
    assert "Candidate: 999" not in host.run("apt-cache policy kmod")
    assert "999 50" in host.run("apt-cache policy kmod")
