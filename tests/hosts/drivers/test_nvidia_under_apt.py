"""NVIDIA's driver, through real apt and a real reboot. The cards, modules and nvidia-smi are stand-ins."""

import subprocess

import pytest

from tests.hosts.fake_hardware import KERNEL, RTX_3090, add_grub_menu, add_kernel, add_secure_boot
from tests.hosts.nspawn import wait_until
from tests.hosts.vendor_repository import FOLDER

BOOT_ID = "cat /proc/sys/kernel/random/boot_id"
DEBIAN, NVIDIA_KEY = "debian13/x86_64", "debian13/x86_64/8793F200.pub"


def publish_nvidia_debs(repository, *versions):
    rival = "Conflicts: nvidia-open-kernel-dkms\n"
    for version in versions:
        module, libraries = repository.nvidia_files(version)
        pin = f"Package: nvidia-*\nPin: version {version[:3]}.*\nPin-Priority: 1000\n"
        repository.add_deb(
            DEBIAN, f"nvidia-driver-pinning-{version[:3]}", "1", {f"/etc/apt/preferences.d/nvidia-{version[:3]}": pin}
        )
        repository.add_deb(DEBIAN, "nvidia-kernel-open-dkms", f"{version}-1", module, builds_module=True, control=rival)
        repository.add_deb(DEBIAN, "nvidia-open", f"{version}-1", libraries, f"nvidia-kernel-open-dkms (= {version}-1)")
    for kernel in (KERNEL, "7.0.0-test"):
        repository.add_deb(DEBIAN, f"linux-headers-{kernel}", "1")
    repository.publish_key(NVIDIA_KEY)
    repository.sign_debs(DEBIAN, "NVIDIA")


def test_a_repository_with_the_wrong_signing_key_is_refused(lab, site):
    host, repository = lab(RTX_3090, "nvidia")
    publish_nvidia_debs(repository, "595.10.01")
    other = repository.new_key("other")

    repository.publish_key(NVIDIA_KEY, "other")
    assert f"fingerprint is {other}, not the expected {repository.fingerprint}" in site.deploy(expect=1)

    repository.publish_key(NVIDIA_KEY)
    repository.sign_debs(DEBIAN, "NVIDIA", "other")
    output = site.deploy(expect=1)
    assert "`apt-get update` failed: E: The repository" in output
    assert "not signed" in output

    assert not host.succeeds("ls /usr/bin/nvidia-smi || ls /etc/apt/sources.list.d/labrig-*")


def test_an_nvidia_driver_is_installed_held_rebuilt_and_upgraded_under_apt(lab, site):
    host, repository = lab(RTX_3090, "nvidia")
    publish_nvidia_debs(repository, "595.10.01", "620.10.01")
    first_boot = host.run(BOOT_ID)

    # By default the reboot is left to a person.
    assert "a reboot is pending" in site.deploy(expect=3)
    assert host.run("apt-mark showhold").split() == ["nvidia-kernel-open-dkms", "nvidia-open"]
    assert "blacklist nouveau" in host.run("cat /etc/modprobe.d/labrig-nouveau.conf")

    site.settings(stack=[], python_packages=["six"], reboot="when-idle")
    with subprocess.Popen(
        [*host.ssh("student"), "echo in; cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as login:
        login.stdout.readline()
        assert "student is logged in" in site.deploy(expect=3)
    wait_until(lambda: "student" not in host.run("loginctl list-sessions"), "the logout")
    assert host.run(BOOT_ID) == first_boot

    # The run carries on after the reboot.
    site.deploy()
    assert host.run(BOOT_ID) != first_boot
    assert host.succeeds("/opt/labrig/bin/python -c 'import six'", "student")
    before = host.sessions_of("admin")
    assert site.json("plan")["ws"]["driver"] | {"why": ""} == {
        "action": "keep",
        "version": "595.10.01",
        "modules": None,
        "why": "",
    }
    assert host.sessions_of("admin") == before + 1

    # An upgrade leaves the driver alone, and is reported. A new kernel has no module, which is drift.
    publish_nvidia_debs(repository, "595.20.02")
    host.run("apt-get -qq update -o Dir::Etc::SourceList=/dev/null && apt-get -y dist-upgrade")
    add_kernel(host, "7.0.0-test")
    add_grub_menu(host, "7.0.0-test", KERNEL, default=1)
    assert site.json("plan")["ws"]["steps"] == []  # the boot loader passes the new kernel over
    add_grub_menu(host, "7.0.0-test", KERNEL)
    planned = site.json("plan")["ws"]
    assert [step["name"] for step in planned["steps"]] == ["Build the driver's module for 7.0.0-test"]
    assert "595.20.02-1 is held back" in planned["problems"][0]["message"]
    site.deploy()
    assert host.run("modinfo -k 7.0.0-test -F version nvidia") == "595.10.01"

    # A change of branch starts only when its reboot can follow.
    site.settings(stack=[], driver_version="620", reboot="when-idle")
    host.run("echo 4242 >/run/gpu-jobs")
    assert "a job is running on the GPU" in site.deploy(expect=3)
    assert host.run("dpkg-query -W -f '${Version}' nvidia-open") == "595.10.01-1"
    host.run("rm /run/gpu-jobs")
    site.deploy()
    assert "620.10.01" in host.run("nvidia-smi")
    assert host.run("apt-mark showhold").split() == ["nvidia-kernel-open-dkms", "nvidia-open"]

    site.settings(stack=[], driver_hold=False)
    site.deploy()
    assert host.run("apt-mark showhold") == ""
    assert "package nvidia-open" in host.run("cat /var/lib/labrig/added")


def test_there_is_no_reboot_into_a_module_that_secure_boot_would_reject(lab, site):
    host, repository = lab(RTX_3090, "nvidia")
    repository.add_deb(DEBIAN, "mokutil", "99")
    publish_nvidia_debs(repository, "595.10.01")
    host.run("echo 0A:1B:2C:3D:4E >/etc/signing-key; mkdir -p /var/lib/dkms; touch /var/lib/dkms/mok.pub")
    add_secure_boot(host, "99:88:77:66:55")
    site.settings(stack=[], reboot="always")
    first_boot = host.run(BOOT_ID)

    assert "mokutil --import /var/lib/dkms/mok.pub" in site.deploy(expect=3)
    add_secure_boot(host, "99:88:77:66:55", waiting=["0a:1b:2c:3d:4e"])
    assert "its enrolment waits for the next boot" in site.deploy(expect=3)
    assert host.run(BOOT_ID) == first_boot

    add_secure_boot(host, "99:88:77:66:55", "0a:1b:2c:3d:4e")
    site.deploy()
    assert host.run(BOOT_ID) != first_boot


@pytest.mark.slow
def test_a_half_installed_driver_that_cannot_compile_is_replaced(lab, site):
    host, repository = lab(RTX_3090, "nvidia")
    publish_nvidia_debs(repository, "595.10.01")
    repository.add_deb("own", "nvidia-open-kernel-dkms", "550.163.01-2", {"/DEBIAN/postinst": "#!/bin/sh\nexit 1\n"})
    assert not host.succeeds(f"dpkg --install {FOLDER}/own/*.deb")

    assert "driver 595.10.01 is installed" in site.deploy(expect=3)

    assert host.run("dpkg --audit") == ""


@pytest.mark.slow
def test_only_a_dkms_log_from_this_run_is_used_to_explain_a_failure(lab, site):
    host, repository = lab(RTX_3090, "nvidia")
    publish_nvidia_debs(repository, "595.10.01")
    log = "/var/lib/dkms/nvidia/595.10.01/build/make.log"
    host.write(log, "nv.c:1:1: error: no such function\n")
    host.run(f"touch -d yesterday {log}")
    host.write("/usr/local/bin/dkms", "#!/bin/sh\necho 'Error! No signing tool' >&2; exit 1\n", "755")
    assert "failed: Error! No signing tool" in site.deploy(expect=1)

    host.write("/usr/local/bin/dkms", f"#!/bin/sh\ntouch {log}; exit 1\n", "755")
    assert "the driver's module does not compile for kernel" in site.deploy(expect=1)
