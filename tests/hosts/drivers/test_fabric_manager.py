"""Fabric Manager, through real apt and systemd. The switches, the driver and Fabric Manager itself are stand-ins."""

import pytest

from tests.hosts.drivers.test_nvidia_under_apt import DEBIAN, publish_nvidia_debs
from tests.hosts.fake_hardware import RTX_3090, add_pci_device, add_running_driver

# Like the real Fabric Manager, this script refuses to start beside any other version of the driver.
PROGRAM = """#!/bin/sh
[ "$1" != --version ] || exec echo "Fabric Manager version is : VERSION"
read -r loaded _ </run/nvidia-loaded
[ "$loaded" = VERSION ] && [ ! -e /run/broken-switch ] || { echo "the fabric could not be set up"; sleep 1; exit 1; }
"""
UNIT = "[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart={}\n[Install]\nWantedBy=multi-user.target\n"


def publish_fabric_manager(repository, version, name="nvidia-fabricmanager", control=""):
    files = {
        "/usr/bin/nv-fabricmanager": PROGRAM.replace("VERSION", version),
        "/usr/lib/systemd/system/nvidia-fabricmanager.service": UNIT.format("/usr/bin/nv-fabricmanager"),
    }
    repository.add_deb(DEBIAN, name, f"{version}-1", files, control=control)
    repository.sign_debs(DEBIAN, "NVIDIA")


@pytest.mark.slow
def test_a_host_with_nvswitch_gets_the_newest_driver_that_has_a_fabric_manager(lab, site, tmp_path):
    add_pci_device(tmp_path, "0000:02:00.0", "10de:22a3", "068000")
    host, repository = lab(RTX_3090, "nvidia")
    host.write("/usr/lib/systemd/system/nvidia-persistenced.service", UNIT.format("/usr/bin/true"))
    pin = "Package: nvidia-*\nPin: version 620.10.01*\nPin-Priority: 1000\n"
    repository.add_deb(DEBIAN, "nvidia-driver-pinning-620.10.01", "1", {"/etc/apt/preferences.d/nvidia": pin})
    # The catalogue prefers branch 595, which this repository lacks.
    publish_nvidia_debs(repository, "620.10.01", "620.20.02")
    publish_fabric_manager(repository, "620.10.01")
    site.settings(stack=[], reboot="always")

    assert "does not have nvidia-open with nvidia-fabricmanager in version 595" in site.deploy()

    assert "620.10.01" in host.run("nvidia-smi")
    assert host.run("systemctl is-active nvidia-fabricmanager nvidia-persistenced").split() == ["active"] * 2
    assert "nvidia-fabricmanager" in host.run("apt-mark showhold").split()
    assert site.json("plan")["ws"]["steps"] == []


@pytest.mark.slow
def test_an_existing_driver_gets_the_matching_fabric_manager_or_the_deploy_fails(lab, site, tmp_path):
    bridge = add_pci_device(tmp_path, "0000:02:00.0", "15b3:1021", "020700")
    (bridge / "vpd").write_bytes(b"\x82\0SMDL=SW_MNG\0")
    (bridge / "vpd").chmod(0o600)
    host, repository = lab("10de:2901", "nvidia")
    add_running_driver(host, "580.10.01")
    host.run("build-module $(ls /lib/modules) nvidia 580.10.01 GPL")
    host.write("/usr/local/bin/modprobe", "#!/bin/sh\n", "755")
    publish_nvidia_debs(repository, "595.10.01")
    publish_fabric_manager(repository, "580.20.02")
    publish_fabric_manager(repository, "580.10.01", "nvidia-fabricmanager-580", control="Conflicts: gcc\n")
    site.settings(stack=[], python_packages=["six"])

    output = site.deploy(expect=1)
    assert "no repository has a Fabric Manager that goes with driver 580.10.01" in output
    assert "would remove gcc" in output
    assert not host.succeeds("ls /opt/labrig/generations")

    for name in ("nvlsm", "infiniband-diags"):
        repository.add_deb(DEBIAN, name, "9999")
    publish_fabric_manager(repository, "580.10.01")
    host.run("touch /run/broken-switch")
    site.settings(stack=[])
    assert "did not start, so CUDA cannot run: the fabric could not be set up" in site.deploy(expect=1)

    host.run("rm /run/broken-switch")
    site.deploy()
    assert host.run("systemctl is-enabled nvidia-fabricmanager; nv-fabricmanager --version").split()[::6] == [
        "enabled",
        "580.10.01",
    ]
    assert host.succeeds("dpkg -s nvlsm && grep -x ib_umad /etc/modules-load.d/labrig-nvlsm.conf")
    assert site.json("plan")["ws"]["steps"] == []
