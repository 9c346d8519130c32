"""labrig's dnf routes through Debian forky's build of dnf 5, on a host that calls itself Fedora or Rocky."""

import pytest

from tests.hosts import images
from tests.hosts.access.test_secrets import DEPOT_PASSWORD, assert_no_secret_leaks, record_commands, with_login
from tests.hosts.commands import test_removal
from tests.hosts.depot import depot_in
from tests.hosts.drivers import test_nvidia_under_dnf
from tests.hosts.drivers.test_amd_and_toolkits import HIPCONFIG, add_toolkit_user
from tests.hosts.drivers.test_nvidia_under_dnf import publish, turn_into
from tests.hosts.fake_hardware import RTX_3090, RX_6800, kfd_tree

pytestmark = pytest.mark.slow

RELEASE, UPDATES = "nonfree/fedora/releases/44/Everything/x86_64/os", "nonfree/fedora/updates/44/x86_64"
DRIVER = ("akmod-nvidia", "xorg-x11-drv-nvidia-cuda")
INSTALLED_VERSION = "rpm -q --qf '%{VERSION}' akmod-nvidia"


@pytest.fixture
def lab_image():
    return {"packages": images.WITH_DNF_5, "suite": images.FORKY}


@pytest.fixture
def lab(lab):
    def with_dnf_5(*arguments):
        host, repository = lab(*arguments)
        # Fedora has this link, and lacks the plugin that keeps a copy of every package.
        host.run("ln -s dnf5 /usr/bin/dnf && sed -i 's/host-only/0/' /etc/dnf/libdnf5-plugins/local.conf")
        assert host.run("dnf --version").startswith("dnf5 version 5.")
        return host, repository

    return with_dnf_5


@pytest.fixture
def fedora(lab):
    return as_fedora(*lab(RTX_3090, "rpmfusion"))


def as_fedora(host, repository):
    turn_into(host, repository, "fedora", "44")
    repository.publish_key("nonfree/fedora/RPM-GPG-KEY-rpmfusion-nonfree-fedora-2020")
    repository.add_rpm(UPDATES, "unrelated", "1")
    return host, repository


def test_a_driver_on_fedora_is_installed_held_upgraded_and_downgraded(fedora, site):
    host, repository = fedora
    publish(repository, RELEASE, "620.10.01", DRIVER)
    site.settings(stack=[], reboot="always")
    site.deploy()
    assert "620.10.01" in host.run("nvidia-smi")

    publish(repository, UPDATES, "620.20.02", DRIVER)
    host.run("dnf -y --refresh upgrade")
    assert host.run(INSTALLED_VERSION) == "620.10.01"
    planned = site.json("plan")["ws"]
    assert (planned["status"], planned["steps"]) == ("ok", [])
    assert "620.20.02 is held back" in planned["problems"][0]["message"]

    for version in ("620.20.02", "620.10.01"):
        site.settings(stack=[], reboot="always", driver_version=version)
        site.deploy()
        assert version in host.run("nvidia-smi")
        assert host.run("dnf versionlock list").count(f"evr = {version}-1") == len(DRIVER)

    site.settings(stack=[], driver_hold=False)
    site.deploy()
    host.run("dnf -y upgrade")
    assert host.run(INSTALLED_VERSION) == "620.20.02"


def test_a_missing_package_and_a_wrong_signature_are_explained(fedora, site):
    host, repository = fedora
    host.run("cd /srv/repository/base && mv noarch/curl-*.rpm /tmp && createrepo_c --quiet .")
    output = site.deploy(expect=1)
    assert "failed: No match for argument: curl" in output
    assert "the host's package repositories lack a package" in output

    repository.new_key("other")
    publish(repository, RELEASE, "620.10.01", DRIVER, key="other")
    host.run("cd /srv/repository/base && mv /tmp/curl-*.rpm noarch && createrepo_c --quiet . && dnf clean all")
    assert "OpenPGP check for package" in site.deploy(expect=1)
    assert not host.succeeds("ls /usr/bin/nvidia-smi")


def test_a_mirror_with_a_login_leaves_dnf_usable_for_everyone(lab, site, tmp_path):
    with depot_in(tmp_path / "depot", f"lab:{DEPOT_PASSWORD}") as depot:
        host, repository = as_fedora(*lab(RTX_3090, "rpmfusion", f"--bind={depot.folder}:/srv/repository"))
        publish(repository, RELEASE, "620.10.01", DRIVER)
        record_commands(host)

        output = site.deploy("-y", "-vvv", "--data", f"rpmfusion_repository_url={with_login(depot.url)}", expect=3)

        assert_no_secret_leaks(host, site, output, "labrig_rpmfusion_password")
        assert host.run("stat -c '%a %U' /etc/dnf/vars/labrig_rpmfusion_password") == "600 root"
        assert "epel-release" in host.run("dnf --refresh repoquery", "student")
        site.json("remove", "-y")
        assert "akmod-nvidia" in host.run("dnf --refresh repoquery")
    site.json("remove", "--driver", "-y", expect=3)
    assert host.run("ls /etc/dnf/vars") == "releasever"


def test_removing_the_driver_leaves_no_package_versionlock_key_or_repository(fedora, site):
    host, repository = fedora
    publish(repository, RELEASE, "620.10.01", DRIVER)
    site.deploy(expect=3)

    site.json("remove", "-y")
    assert "akmod-nvidia" in host.run("dnf versionlock list")
    site.json("remove", "--driver", "-y", expect=3)

    assert host.run("rpm -qa; rpmkeys --list; dnf versionlock list; ls /etc/yum.repos.d") == "base.repo"


def test_amd_firmware_is_installed_on_fedora(lab, site):
    host, repository = lab(RX_6800, "rocm")
    turn_into(host, repository, "fedora", "44")
    repository.add_rpm("base", "amd-gpu-firmware", "1")

    # The stand-in for the card has no amdgpu behind it, whatever is installed.
    assert "the amdgpu driver has not made" in site.deploy(expect=1)

    assert host.succeeds("rpm -q amd-gpu-firmware")


def test_rocm_is_installed_from_system_packages(lab, site, tmp_path):
    host, repository = lab(RX_6800, "rocm", kfd_tree(tmp_path, RX_6800, 100300))
    turn_into(host, repository, "rocky", "10.1")
    files = {"/opt/rocm/core-10.0/bin/hipconfig": HIPCONFIG, "/opt/rocm/core-10.0/lib/llvm/bin/clang++": ""}
    repository.add_rpm("core/packages/rhel10/x86_64", "amdrocm-core-sdk10.0-gfx1030", "1", files)
    repository.publish_key("gpg/packages.gpg")
    add_toolkit_user(site, rocm_install="system")

    site.deploy()

    assert site.json("plan")["ws"]["components"]["toolkit-user"]["why"] == "HIP 7.15 from /opt/rocm/core-10.0"


test_a_module_stream_is_enabled = test_nvidia_under_dnf.test_a_module_stream_is_enabled_on_rhel_9
test_a_package_that_another_package_needs_is_kept = (
    test_removal.test_under_dnf_a_package_that_another_package_needs_is_kept
)
