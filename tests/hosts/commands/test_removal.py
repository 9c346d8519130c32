"""`labrig remove`, by comparing a host before and after."""

import subprocess

import pytest

from tests.hosts.drivers.test_nvidia_under_apt import publish_nvidia_debs
from tests.hosts.drivers.test_nvidia_under_dnf import publish, turn_into
from tests.hosts.fake_hardware import RTX_3090
from tests.hosts.nspawn import wait_until

pytestmark = pytest.mark.installs_uv

BOUND = "/opt/labrig/cache/uv/archive-v0/bound"
RECORD = "/var/lib/labrig/added"
# What any use of the system or its package manager leaves behind.
TRACES = "/var/(log|cache|tmp|lib/(apt|dnf|rpm|systemd))/|/tmp/|/root/|/etc/[a-z]+-$|.*(__pycache__|/.sudo_as_admin)"


def snapshot(host):
    files = f"find / -xdev | grep -vE '^({TRACES})'"
    return set(host.attempt(f"{files}; dpkg --get-selections; cat /etc/passwd /etc/group").stdout.splitlines())


def names(host_report, category):
    return {row["name"] for row in host_report[category]}


def test_removal_restores_the_host_and_keeps_users_files(small_site, host):
    host.run("dpkg --purge cmake cmake-data librhash1")
    host.run("mkdir /srv/outside && echo precious >/srv/outside/file")
    before = snapshot(host)
    small_site.deploy()
    user_paths = ["models", "models/tiny.gguf", "bin/mine", "cache/huggingface", "python"]
    host.run("cd /opt/labrig && mkdir models cache/huggingface && touch models/tiny.gguf bin/mine")
    host.run("cd /opt/labrig && ln -s /srv/outside python && touch python/.lock && ln -s /srv/outside cache/home/.out")
    deployed = snapshot(host)

    listed = small_site.json("remove", "--dry")["ws"]
    assert {"cmake", "cmake-data", "labrig", "/opt/labrig/generations"} < names(listed, "remove")
    assert "no answer was given" in small_site.run("labrig", "remove", expect=2).stderr
    job = [*host.ssh("student"), "/opt/labrig/bin/python -c 'print(flush=True); input()'"]
    with subprocess.Popen(job, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
        running.stdout.readline()
        assert "is in use" in small_site.run("labrig", "remove", "-y", expect=3).stdout
        assert snapshot(host) == deployed

        # A mount stops the removal with half of the install root gone.
        host.run(f"mkdir {BOUND} && mount --bind /srv/outside {BOUND}")
        assert "is mounted" in small_site.run("labrig", "remove", "-y", "--force", expect=1).stdout
    host.run(f"umount {BOUND}")
    assert small_site.json("remove", "-y")["ws"]["status"] == "removed"

    kept = {"/opt/labrig", "/srv/outside/.lock", *(f"/opt/labrig/{path}" for path in ("bin", "cache", *user_paths))}
    assert snapshot(host) ^ before == kept
    assert small_site.json("remove")["ws"]["status"] == "ok"


def test_an_ordinary_account_removes_its_install_root_and_force_ends_a_running_job(small_site, host):
    small_site.hosts(ws=host.variables("student"))
    small_site.settings(stack=["units"])
    host.run("mkdir -p ~/.local/share", "student")
    host.write(RECORD, "format 1\nfile /etc/hostname\n")
    before = snapshot(host)
    small_site.deploy()
    lock = "~/.local/share/labrig/jobs/slow/lock"
    host.run(f"mkdir $(dirname {lock}); setsid flock {lock} sleep 600 >/dev/null 2>&1 &", "student")
    wait_until(lambda: host.succeeds("pgrep -x sleep"), "the job")
    host.run("cd ~/.local/share/labrig && mkdir -p holds && touch holds/default+python-1+0123456789abcdef", "student")

    busy = small_site.json("remove", "-y", expect=3)["ws"]["busy"]
    assert busy == ["the job slow is running", "a personal environment is built on default/python-1"]
    small_site.run("labrig", "remove", "-y", "--force")

    assert snapshot(host) ^ before == set()
    assert not host.succeeds("pgrep -x sleep")


def test_the_driver_is_removed_only_with_the_driver_option(lab, site):
    host, repository = lab(RTX_3090, "nvidia")
    publish_nvidia_debs(repository, "595.10.01")
    repository.add_deb("own", "theirs", "1", depends="nvidia-open")
    before = snapshot(host)
    site.deploy(expect=3)

    kept = names(site.json("remove", "-y")["ws"], "keep")
    assert {
        "nvidia-open",
        "/etc/apt/sources.list.d/labrig-nvidia.sources",
        "/etc/apt/keyrings/labrig-nvidia.asc",
    } < kept
    assert host.run("apt-mark showhold").split() == ["nvidia-kernel-open-dkms", "nvidia-open"]

    # An older record does not say what was there before.
    exact = host.run(f"cat {RECORD}")
    host.run(f"sed -i '/^installed /d' {RECORD}")
    old = site.json("remove", "--driver", "--dry")["ws"]
    assert (old["remove"], "nvidia-open" in names(old, "by_hand")) == ([], True)
    host.write(RECORD, "format 2\n")
    assert "has format 2" in site.run("labrig", "remove", "-y", expect=1).stdout
    host.write(RECORD, exact + "\n")

    host.run("dpkg --install /srv/repository/own/*.deb")
    needed = site.json("remove", "--driver", "--dry")["ws"]
    assert {"nvidia-open", "nvidia-kernel-open-dkms", "/etc/modprobe.d/labrig-nouveau.conf"} < names(needed, "keep")
    host.run("dpkg --purge theirs")

    assert names(site.json("remove", "--driver", "-y", expect=3)["ws"], "by_hand") == {"the host"}
    # The stand-in for DKMS does not take its modules away.
    assert {line for line in snapshot(host) ^ before if "/lib/modules/" not in line} == set()


def test_under_dnf_a_package_that_another_package_needs_is_kept(lab, site):
    host, repository = lab(RTX_3090, "nvidia")
    turn_into(host, repository, "rocky", "10.1")
    repository.publish_key("rhel10/x86_64/CDF6BA43.pub")
    publish(repository, "rhel10/x86_64", "580.10.01")
    repository.add_rpm("own", "theirs", "1", requires="/usr/bin/curl")
    site.deploy(expect=3)
    host.run("rpm --install --nosignature /srv/repository/own/noarch/*.rpm")

    assert names(site.json("remove", "--driver", "-y", expect=3)["ws"], "keep") == {"curl.noarch"}

    assert sorted(host.run("rpm -qa --qf '%{NAME} '").split()) == ["curl", "theirs"]
    assert not host.succeeds("grep nvidia /etc/dnf/plugins/versionlock.list || ls /etc/yum.repos.d/labrig-*")
