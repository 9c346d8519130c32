"""Wheels come from outside once for the fleet, and only when the disk has room for them."""

import os

import pytest

from tests.hosts.depot import depot_in
from tests.hosts.helpers import write_wheel

WHEEL = "large-1.0-py3-none-any.whl"
IMPORT = "/opt/labrig/bin/python -c 'import large'"


@pytest.fixture
def depot(tmp_path):
    with depot_in(tmp_path / "depot", login="lab:hunter2") as depot:
        write_wheel(depot.folder / "large", "large", {"large.py": "", "large.bin": os.urandom(10 << 20).hex()})
        depot.list_with_hashes("large")
        depot.url = depot.url.replace("//", "//lab:hunter2@")
        yield depot


def test_the_controller_downloads_a_wheel_once_for_all_hosts_and_later_runs(site, boot, depot):
    hosts = {name: boot() for name in ("a", "b", "c")}
    site.hosts(**{name: host.variables() for name, host in hosts.items()})
    site.settings(stack=[], python_packages=["large"], python_index_url=depot.url, python_packages_via="controller")

    output = site.deploy("-y", "--limit", "a", "--limit", "b") + site.deploy()

    assert depot.requests.count(f"GET {WHEEL}") == 1
    assert "hunter2" not in output
    assert all(host.succeeds(IMPORT, "student") for host in hosts.values())
    assert not hosts["a"].succeeds("ls /opt/labrig/cache/wheels")
    site.run("labrig", "remove", "-y")
    assert not hosts["a"].succeeds("ls /opt/labrig")


def test_a_host_downloads_a_wheel_that_the_controller_cannot_get(site, host, depot):
    site.hosts(ws=host.variables())
    site.settings(stack=[], python_packages=["large"], python_index_url=depot.url, python_packages_via="controller")
    site.build_cache.mkdir(parents=True)
    (site.build_cache / "wheels").write_text("not a folder")

    output = " ".join(site.deploy().split())

    assert f"the controller could not get {WHEEL}" in output
    assert host.succeeds(IMPORT, "student")


def test_a_disk_without_room_is_found_before_the_download_and_shared_packages_need_no_room(site, host, depot):
    host.run("mkdir /opt/labrig; mount -t tmpfs -o size=30m,mode=755 tmpfs /opt/labrig")
    site.hosts(ws=host.variables())
    site.settings(stack=[], python_packages=["large"], python_index_url=depot.url)

    assert "needs about 40 MB of disk" in site.deploy(expect=1)

    assert f"GET {WHEEL}" not in depot.requests
    host.run("mount -o remount,size=60m /opt/labrig")
    site.deploy()
    site.settings(stack=[], python_packages=["large"], python_index_url=depot.url, environments={"course": {}})
    site.deploy()
