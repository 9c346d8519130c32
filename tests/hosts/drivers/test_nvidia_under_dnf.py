"""NVIDIA's driver, through Debian's build of dnf 4 on a host that calls itself Rocky or Fedora."""

import pytest

from labrig.catalogue import Catalogue
from tests.hosts.fake_hardware import KERNEL, RTX_3090, claim_to_be
from tests.hosts.vendor_repository import FOLDER

STREAMS = """
document: modulemd
version: 2
data:
  name: nvidia-driver
  stream: 580-open
  version: 1
  context: a
  arch: x86_64
  summary: stand-in
  description: stand-in
  license: {module: [none]}
  artifacts:
    rpms: ["nvidia-open-0:580.10.01-1.noarch", "kmod-nvidia-open-dkms-0:580.10.01-1.noarch"]
"""


def turn_into(host, repository, name, version, headers="base"):
    """Make the host pose as a dnf distribution without curl, which labrig must install before fetching a key."""
    claim_to_be(host, name, version)
    host.run("mv /var/lib/dpkg/status /tmp; mv /usr/bin/curl /usr/lib/curl")
    host.write("/etc/dnf/plugins/local.conf", "[main]\nenabled=0\n")  # only Debian's dnf enables this plugin
    host.write("/etc/dnf/vars/releasever", version)
    host.write("/etc/yum.repos.d/base.repo", f"[base]\nname=base\nbaseurl={repository.url}/base\ngpgcheck=0\n")
    repository.add_rpm("base", "curl", "1", {"/usr/bin/curl": '#!/bin/sh\nexec /usr/lib/curl "$@"\n'})
    repository.add_rpm("base", "epel-release", "1")
    for package in (f"kernel-devel-matched-{KERNEL}", f"kernel-devel-{KERNEL}"):
        repository.add_rpm(headers, package, "1")


def publish(repository, folder, version, names=("kmod-nvidia-open-dkms", "nvidia-open"), key="vendor"):
    module, libraries = repository.nvidia_files(version)
    repository.add_rpm(folder, names[0], version, module, builds_module=True, key=key)
    repository.add_rpm(folder, names[1], version, libraries, f"{names[0]} = {version}", key=key)


def test_an_nvidia_driver_is_installed_held_and_upgraded_under_dnf(lab, site):
    host, repository = lab(RTX_3090, "nvidia")
    folder = "rhel10/x86_64"
    turn_into(host, repository, "rocky", "10.1")

    repository.new_key("other")
    repository.publish_key(f"{folder}/CDF6BA43.pub")
    publish(repository, folder, "580.10.01", key="other")
    site.settings(stack=[], reboot="always")
    assert "GPG" in site.deploy(expect=1)
    assert not host.succeeds("ls /usr/bin/nvidia-smi")

    for version in ("580.10.01", "595.10.01"):
        publish(repository, folder, version)
    host.run("dnf clean all")
    site.deploy()
    assert "580.10.01" in host.run("nvidia-smi")

    host.run("dnf -y --refresh upgrade")
    assert host.run("rpm -q --qf '%{VERSION}' nvidia-open") == "580.10.01"
    planned = site.json("plan")["ws"]
    assert planned["status"] == "ok"
    assert "595.10.01 is held back" in planned["problems"][0]["message"]

    site.settings(stack=[], reboot="always", driver_version="595")
    site.deploy()
    assert "595.10.01" in host.run("nvidia-smi")


def test_a_key_with_the_vendors_hash_is_accepted_if_the_catalogues_fingerprint_is_wrong(lab, site):
    host, repository = lab(RTX_3090, "nvidia")
    turn_into(host, repository, "rocky", "10.1")
    key = "rhel10/x86_64/CDF6BA43.pub"
    repository.publish_key(key)
    publish(repository, "rhel10/x86_64", "580.10.01")
    sha256 = host.run(f"sha256sum {FOLDER}/{key}").split()[0]
    host.run(f"sed -i '1a Version: GnuPG v2' {FOLDER}/{key}")
    mirror = host.variables() | {"nvidia_repository_url": repository.url}
    site.hosts(ws=mirror)
    assert f"the key's fingerprint is {repository.fingerprint}, not the expected 327FC5" in site.deploy(expect=1)

    (shipped,) = Catalogue.load(site.root).rows("repositories", name="nvidia", systems=["rhel-10"])
    site.write("catalogue/repositories.yml", {"repositories": [shipped | {"key_sha256": sha256}]})
    site.hosts(ws=mirror | {"nvidia_repository_fingerprint": "A" * 40})
    assert "not the expected AAAA" in site.deploy(expect=1), "a site's own fingerprint has no alternative"

    site.hosts(ws=mirror)
    assert "a reboot is pending" in site.deploy(expect=3)
    assert host.succeeds("rpm -q nvidia-open")


def test_a_module_stream_is_enabled_on_rhel_9(lab, site):
    host, repository = lab(RTX_3090, "nvidia")
    turn_into(host, repository, "almalinux", "9.6")
    repository.publish_key("rhel9/x86_64/D42D0685.pub")
    publish(repository, "rhel9/x86_64", "580.10.01")
    host.write("/tmp/modules.yaml", STREAMS)
    host.run("modifyrepo_c --mdtype modules /tmp/modules.yaml /srv/repository/rhel9/x86_64/repodata")
    assert not host.succeeds("dnf --repofrompath n,/srv/repository/rhel9/x86_64 list nvidia-open")

    assert "a reboot is pending" in site.deploy(expect=3)

    assert host.succeeds("rpm -q nvidia-open")


def test_fedora_gets_the_newest_driver_from_rpm_fusion(lab, site):
    host, repository = lab(RTX_3090, "rpmfusion")
    turn_into(host, repository, "fedora", "44")
    repository.publish_key("nonfree/fedora/RPM-GPG-KEY-rpmfusion-nonfree-fedora-2020")
    names = ("akmod-nvidia", "xorg-x11-drv-nvidia-cuda")
    publish(repository, "nonfree/fedora/releases/44/Everything/x86_64/os", "595.10.01", names)
    # The catalogue expects branch 620.
    publish(repository, "nonfree/fedora/updates/44/x86_64", "630.10.01", names)

    assert "driver 630.10.01 is installed" in site.deploy(expect=3)


@pytest.mark.slow
@pytest.mark.parametrize("vault", ["vault/10.1", "elsewhere"])
def test_withdrawn_kernel_headers_come_from_the_vault_or_with_a_new_kernel(lab, site, vault):
    """The driver also needs a package from CRB, a repository that must stay disabled."""
    host, repository = lab(RTX_3090, "nvidia")
    turn_into(host, repository, "rocky", "10.1", headers=vault)
    row = {"distribution": "rocky", "url": f"{repository.url}/vault/{{release}}"}
    site.write("catalogue/own.yml", {"vaults": [row | {"source": "a test", "date": "2026-12-31", "evidence": "run"}]})
    for version in ("1", "2"):
        repository.add_rpm("base", "kernel-core", version)
        repository.add_rpm("base", "kernel-modules", version)
    repository.add_rpm("base", "kernel-devel-matched", "2", requires="kernel-core = 2")
    repository.add_rpm("crb", "from-crb", "1")
    host.write("/etc/yum.repos.d/crb.repo", f"[crb]\nname=crb\nbaseurl={repository.url}/crb\ngpgcheck=0\nenabled=0\n")
    module, libraries = repository.nvidia_files("580.10.01")
    repository.add_rpm("rhel10/x86_64", "kmod-nvidia-open-dkms", "580.10.01", module, "from-crb", builds_module=True)
    repository.add_rpm("rhel10/x86_64", "nvidia-open", "580.10.01", libraries, "kmod-nvidia-open-dkms")
    repository.publish_key("rhel10/x86_64/CDF6BA43.pub")
    host.run(f"rpm --import {FOLDER}/rhel10/x86_64/CDF6BA43.pub && dnf -y install kernel-core-1 kernel-modules-1")

    assert "a reboot is pending" in site.deploy(expect=3)

    is_kept = vault != "elsewhere"
    assert host.succeeds(f"rpm -q kernel-devel-{KERNEL}") == is_kept
    assert [host.succeeds(f"rpm -q kernel-{part}-2") for part in ("core", "modules")] == [not is_kept] * 2
    assert "enabled=0" in host.run("cat /etc/yum.repos.d/crb.repo")
