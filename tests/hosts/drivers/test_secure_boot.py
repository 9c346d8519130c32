"""A DKMS driver in a virtual machine with Secure Boot.

The firmware, shim, MokManager, GRUB, the kernels, DKMS and its signing are real. The card, the module's source and
nvidia-smi are stand-ins.
"""

import subprocess

import pytest

from tests.hosts import guest, images
from tests.hosts.drivers.test_nvidia_under_apt import BOOT_ID, DEBIAN, NVIDIA_KEY
from tests.hosts.fake_hardware import RTX_3090, pci_tree
from tests.hosts.nspawn import free_port
from tests.hosts.vendor_repository import FOLDER, STAND_INS, VendorRepository

pytestmark = pytest.mark.slow

VERSION, PASSWORD = "595.10.01", "enrol-me"
SOURCE = f"/usr/src/nvidia-{VERSION}"
DKMS_PACKAGE = {
    f"{SOURCE}/nvidia.c": (guest.HERE / "nvidia.c").read_text(),
    f"{SOURCE}/Makefile": "obj-m := nvidia.o\n",
    f"{SOURCE}/dkms.conf": (
        f"PACKAGE_NAME=nvidia\nPACKAGE_VERSION={VERSION}\nAUTOINSTALL=yes\n"
        "BUILT_MODULE_NAME[0]=nvidia\nDEST_MODULE_LOCATION[0]=/updates/dkms\n"
    ),
    # The card is not on the real bus, so udev would not load the module.
    "/usr/lib/modules-load.d/nvidia.conf": "nvidia\n",
    "/DEBIAN/postinst": f'#!/bin/sh\nexec dkms install nvidia/{VERSION} -k "$(uname -r)"\n',
}


def publish_the_driver(repository):
    smi = (STAND_INS / "nvidia-smi").read_text().replace("/run/nvidia-loaded", "/sys/module/nvidia/version")
    module = "nvidia-kernel-open-dkms"
    repository.add_deb(DEBIAN, "nvidia-driver-pinning-595", "1")
    repository.add_deb(DEBIAN, module, f"{VERSION}-1", DKMS_PACKAGE, "dkms")
    repository.add_deb(DEBIAN, "nvidia-open", f"{VERSION}-1", {"/usr/bin/nvidia-smi": smi}, module)
    repository.publish_key(NVIDIA_KEY)
    repository.sign_debs(DEBIAN, "NVIDIA")


def add_card(host, folder):
    """Add a card that only sshd's children see, so that udev still finds the guest's real devices."""
    pci_tree(folder, RTX_3090)
    host.run("tar -x -C /srv", stdin=subprocess.check_output(["tar", "-c", "-C", folder, "pci"]))
    host.write(
        "/etc/systemd/system/ssh.service.d/card.conf", "[Service]\nBindReadOnlyPaths=/srv/pci:/sys/bus/pci/devices\n"
    )
    host.run("systemctl daemon-reload && systemctl restart ssh")


@pytest.fixture
def vm(boot, site, tmp_path):
    """Yield the guest, as the host `ws`, with one card and a copy of the driver's repository."""
    guest.install_qemu()
    # A container packs and signs the packages, which would take long under emulation.
    packer = boot(packages=images.WITH_PACKAGING)
    repository = VendorRepository(packer, free_port())
    publish_the_driver(repository)
    with guest.Guest(guest.image()) as vm:
        vm.run("tar -x -C /", stdin=subprocess.check_output([*packer.ssh("root"), f"tar -c {FOLDER}"]))
        add_card(vm, tmp_path)
        mirror = {"nvidia_repository_url": f"file://{FOLDER}", "nvidia_repository_fingerprint": repository.fingerprint}
        site.hosts(ws=vm.variables() | mirror)
        site.settings(stack=[], reboot="always")
        yield vm


def test_a_dkms_driver_loads_under_secure_boot_once_its_key_is_enrolled(vm, site):
    assert vm.run("mokutil --sb-state") == "SecureBoot enabled"
    first_boot, newest = vm.run(BOOT_ID), vm.run("uname -r")
    older, last = vm.run("ls /lib/modules | sort -V").split()
    assert last == newest

    # DKMS signs the module with a new key. The kernel rejects that key, and labrig does not reboot.
    assert "mokutil --import /var/lib/dkms/mok.pub" in site.deploy(expect=3)
    assert "Key was rejected by service" in vm.attempt("modprobe nvidia").stderr
    assert vm.run(BOOT_ID) == first_boot

    # A reboot with nobody at the console would drop the request.
    vm.run("mokutil --import /var/lib/dkms/mok.pub", stdin=f"{PASSWORD}\n{PASSWORD}\n".encode())
    output = site.deploy(expect=3)
    assert "its enrolment waits for the next boot" in output
    assert "mokutil --import" not in output
    assert vm.run(BOOT_ID) == first_boot

    # With the key enrolled, the module runs. It is told to fail, and only the kernel log has the reason.
    vm.write("/etc/modprobe.d/refuse.conf", "options nvidia refuse=1\n")
    vm.reboot_and_enrol_the_key(PASSWORD)
    second_boot = vm.run(BOOT_ID)
    assert "This PCI I/O region assigned to your NVIDIA device is invalid" in site.deploy(expect=1)
    assert "Above 4G Decoding" in site.run("labrig", "doctor", expect=1).stdout
    vm.run("rm /etc/modprobe.d/refuse.conf")

    # GRUB's default becomes the older kernel, which has no module. The first build for that kernel fails.
    vm.run(f"grub-set-default '1>Debian GNU/Linux, with Linux {older}'")
    vm.run(f"echo '#error this kernel is not supported' >>{SOURCE}/nvidia.c")
    output = site.deploy(expect=1)
    assert f"does not compile for kernel {older}" in output
    assert "#error this kernel is not supported" in output
    assert vm.run(BOOT_ID) == second_boot

    # One run builds the module, reboots, and goes on to find that the driver works.
    vm.run(f"sed -i '/^#error/d' {SOURCE}/nvidia.c")
    site.deploy()
    assert vm.run(BOOT_ID) != second_boot
    assert vm.run("uname -r") == older
    assert vm.run("cat /sys/module/nvidia/version") == VERSION
    planned = site.json("plan")["ws"]
    assert (planned["status"], planned["steps"], planned["driver"]["version"]) == ("ok", [], VERSION)
