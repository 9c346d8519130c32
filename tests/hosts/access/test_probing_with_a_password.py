"""The probe reads the boot loader's menu through a sudo that wants a password."""

from tests.hosts.fake_hardware import KERNEL, RTX_3090, add_grub_menu, add_kernel, add_running_driver
from tests.hosts.images import PASSWORD


def test_the_probe_reads_the_boot_menu_through_sudo_and_tries_a_wrong_password_only_once(lab, site):
    host, _ = lab(RTX_3090, "nvidia")
    add_running_driver(host, "580.10.01")
    add_kernel(host, "7.0.0-test")
    host.run("build-module 7.0.0-test nvidia 580.10.01 GPL")
    host.run(f"build-module {KERNEL} nvidia 570.10.01 GPL")
    add_grub_menu(host, "7.0.0-test", KERNEL, default=1)

    site.hosts(ws=host.variables("careful") | {"ansible_become_password": PASSWORD})
    assert "570.10.01 is the module for the next boot" in str(site.json("plan")["ws"]["problems"])

    site.hosts(ws=host.variables("careful") | {"ansible_become_password": "wrong"})
    site.settings(stack=[], python_packages=["six"])
    assert "sudo refused" in site.deploy(expect=1)
    assert host.run("journalctl --sync; journalctl -t sudo -o cat").count("incorrect password attempt") == 1
