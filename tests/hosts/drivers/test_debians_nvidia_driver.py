"""Debian's real NVIDIA packages, on a host whose PCI bus seems to hold a card."""

import pytest

from tests.hosts.fake_hardware import RTX_3090, claim_to_be, pci_tree
from tests.hosts.vendor_repository import STAND_INS

BOOT_ID = "cat /proc/sys/kernel/random/boot_id"


@pytest.fixture
def host(boot, site, tmp_path):
    host = boot(pci_tree(tmp_path, RTX_3090))
    # A container has no kernel of its own, and a fresh Debian no non-free components.
    host.run("sed -i 's/ main .*/ main/' /etc/apt/sources.list && apt-get -qq update")
    host.run("INITRD=No apt-get -qq install -y --no-install-recommends linux-image-amd64 tiny-initramfs")
    site.hosts(ws=host.variables())
    return host


@pytest.mark.slow
def test_debians_driver_packages_are_installed_and_held(host, site):
    # The real module takes minutes to compile, so a stand-in appears in its place.
    host.write("/usr/local/bin/build-module", (STAND_INS / "build-module").read_text(), "755")
    build = "/usr/local/bin/build-module $(ls /lib/modules) nvidia-current 550.163.01 NVIDIA"
    hook = f"[ ! -e /usr/bin/nvidia-smi ] || {build}"
    host.write("/etc/apt/apt.conf.d/stand-in", f'DPkg::Post-Invoke {{ "{hook}"; }};\n')
    host.write("/etc/dkms/no-autoinstall", "")
    site.settings(stack=[], driver_source="distribution")

    assert "a reboot is pending" in site.deploy(expect=3)

    held = host.run("apt-mark showhold").split()
    assert {"nvidia-driver", "nvidia-kernel-dkms", "libcuda1", "libnvidia-ml1"} <= set(held)
    before = host.sessions_of("admin")
    assert "a reboot is pending" in site.deploy(expect=3)
    assert host.sessions_of("admin") == before + 1


@pytest.mark.slow
def test_the_module_that_is_planned_for_debians_kernel_compiles(host, site):
    site.settings(stack=[], driver_source="distribution")

    assert "a reboot is pending" in site.deploy(expect=3)

    assert host.run("modinfo -k $(ls /lib/modules) -F license nvidia-current") == "NVIDIA"
    assert host.run("systemctl is-enabled nvidia-persistenced") == "enabled"


@pytest.mark.slow
def test_a_module_that_does_not_compile_ends_in_a_diagnosis_and_no_reboot(host, site):
    """This test relies on a bug: the open modules of Debian 13's driver 550 do not compile for Debian 13's kernels."""
    # The catalogue knows of that failure only for its own systems, so this site has a system and a route of its own.
    claim_to_be(host, "debian", "99")
    row = {"systems": ["debian-99"], "branches": ["550"], "before": ["non-free"]}
    row |= {"packages": {"open": ["nvidia-open-kernel-dkms"]}, "source": "a test", "date": "2026-12-31"}
    site.write("catalogue/own.yml", {"nvidia_drivers": [row | {"evidence": "resolved"}]})
    site.settings(stack=[], reboot="always")
    boot_id = host.run(BOOT_ID)

    output = site.deploy(expect=1)

    assert "the driver's module does not compile for kernel" in output
    assert "pci_resize_resource" in output
    assert host.run(BOOT_ID) == boot_id
