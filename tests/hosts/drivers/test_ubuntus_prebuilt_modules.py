"""Ubuntu's prebuilt modules, through real apt. The packages are stand-ins that depend on each other as Ubuntu's do."""

import pytest

from tests.hosts.fake_hardware import RTX_3090, claim_to_be

MODULES = "linux-modules-nvidia-580-open"


def publish_kernel(repository, abi, driver):
    kernel, version = f"6.99.{abi}-generic", f"6.99.{abi}"
    image = {f"/boot/vmlinuz-{kernel}": "", f"/usr/lib/modules/{kernel}/kernel/present": ""}
    repository.add_deb("ubuntu", f"linux-image-{kernel}", version, image)
    repository.add_deb("ubuntu", f"linux-modules-extra-{kernel}", version)
    repository.add_deb(
        "ubuntu", "linux-image-generic", version, depends=f"linux-image-{kernel}, linux-modules-extra-{kernel}"
    )
    module = {"/DEBIAN/postinst": f"#!/bin/sh\n/usr/local/bin/build-module {kernel} nvidia {driver} GPL\n"}
    needs = f"linux-image-{kernel}, nvidia-kernel-common-580 (= {driver}-1)"
    repository.add_deb("ubuntu", f"{MODULES}-{kernel}", version, module, needs)
    repository.add_deb("ubuntu", f"{MODULES}-generic", version, depends=f"{MODULES}-{kernel}")
    common, libraries = repository.nvidia_files(driver)
    repository.add_deb("ubuntu", "nvidia-kernel-common-580", f"{driver}-1", common)
    repository.add_deb(
        "ubuntu", "nvidia-driver-580-open", f"{driver}-1", libraries, f"nvidia-kernel-common-580 (= {driver}-1)"
    )
    repository.sign_debs("ubuntu", "Ubuntu")


@pytest.mark.slow
def test_no_kernel_is_installed_without_its_network_drivers_and_its_nvidia_module(lab, site):
    host, repository = lab(RTX_3090, "nvidia")
    claim_to_be(host, "ubuntu", "24.04")
    host.write("/etc/apt/sources.list", f"deb [trusted=yes] {repository.url}/ubuntu /\n")
    publish_kernel(repository, 1, "580.10.01")
    host.run("apt-get update && apt-get install -y linux-image-generic")
    publish_kernel(repository, 2, "580.20.02")
    site.settings(stack=[], reboot="always")

    site.deploy()
    assert host.succeeds("dpkg -s linux-modules-extra-6.99.2-generic")

    publish_kernel(repository, 3, "580.30.03")
    host.run("apt-get update && apt-get -y dist-upgrade")
    assert not host.succeeds("ls /boot/vmlinuz-6.99.3-generic")
    assert "linux-image-generic 6.99.3 is held back" in str(site.json("plan")["ws"]["problems"])

    site.settings(stack=[], reboot="always", driver_version="580.30.03")
    site.deploy()
    assert host.succeeds("dpkg -s linux-modules-extra-6.99.3-generic && modinfo -k 6.99.3-generic nvidia")
    assert "linux-image-generic" in host.run("apt-mark showhold").split()
