"""`labrig prune`, and the disk use that `labrig status` shows."""

import os

import pytest

from tests.hosts.helpers import compiles, write_wheel

LISTING = "find /opt/labrig -printf '%p %s %T@\\n' | sort | sha256sum"


def large_wheels(site, *names):
    for name in names:
        write_wheel(site.root / "wheels", name, {f"{name}.py": "", f"{name}.bin": os.urandom(4 << 20).hex()})


def megabytes(host, root="/opt/labrig"):
    return int(host.run(f"du -sk {root} | cut -f 1")) / 1024


def test_prune_frees_what_it_announced_and_keeps_what_is_live_in_use_or_the_rollback_target(small_site, host):
    large_wheels(small_site, "common", "first", "second", "third", "fourth")
    settings = {"stack": ["doubler"], "wheelhouse": "wheels", "keep_generations": 9}
    for name in ("first", "second", "third", "fourth"):
        small_site.settings(**settings, python_packages=["common", name])
        small_site.deploy()
        if name == "second":
            host.run("labrig-env new mine", "student")
    host.write("/opt/labrig/generations/default/python-1/notes", "mine")
    host.write("/opt/labrig/models/own.gguf", "mine")
    disk = small_site.json("status")["ws"]["disk"]
    assert sum(disk.values()) == pytest.approx(megabytes(host), abs=3)
    assert 3 * 8 < disk["earlier"] < 4 * 8
    assert "earlier" in small_site.run("labrig", "status").stdout

    listing, size = host.run(LISTING), megabytes(host)
    found = small_site.json("prune", "--dry")["ws"]
    assert "can be freed" in small_site.run("labrig", "prune", "--dry").stdout
    assert "pass -y" in small_site.run("labrig", "prune", expect=2).stderr
    assert host.run(LISTING) == listing
    # The first deploy made two generations, before and after the compile. Their shared files are freed with the last.
    generations = {item["name"]: item["mb"] for item in found["prune"] if item["part"] == "earlier"}
    assert generations == pytest.approx({"default/python-1": 1, "default/python-2": 9}, abs=1)

    assert small_site.json("prune", "-y")["ws"]["freed_mb"] == pytest.approx(found["prunable_mb"], abs=1)

    assert size - megabytes(host) == pytest.approx(found["prunable_mb"], abs=1)
    assert host.generations() == ["python-3", "python-4", "python-5"]
    assert host.run("cd /opt/labrig; cat generations/default/python-1/notes models/own.gguf") == "minemine"
    assert host.succeeds("/opt/labrig/generations/default/python-1/bin/python -c 'import fourth'", "student")
    assert host.succeeds("mine/bin/python -c 'import second, common'", "student")
    assert "nothing to free" in small_site.run("labrig", "prune").stdout
    assert small_site.json("plan")["ws"]["status"] == "ok"
    small_site.run("labrig", "verify")
    small_site.run("labrig", "rollback", "-y")
    small_site.settings(**settings, python_packages=["common", "first"])
    small_site.deploy()
    assert compiles(host) == ["doubler"]


def test_a_host_without_labrig_has_nothing_to_free_and_is_left_alone(small_site, host):
    assert "nothing to free" in small_site.run("labrig", "prune", "-y").stdout
    assert small_site.json("status", expect=3)["ws"]["disk"] == {}
    assert not host.succeeds("ls /opt/labrig")


@pytest.mark.slow
def test_windows_shares_files_and_counts_them_once(pc_site, pc):
    large_wheels(pc_site, "common", "first")
    for packages in (["first"], ["six"], ["idna"]):
        pc_site.settings(stack=[], wheelhouse="wheels", python_packages=["common", *packages], keep_generations=3)
        pc_site.deploy()
    assert pc.run("find /C:/labrig/generations -name common.bin -printf '%n '") == "3 3 3"
    disk = pc_site.json("status")["pc"]["disk"]
    assert 8 <= disk["earlier"] < 16

    pruned = pc_site.json("prune", "-y")["pc"]

    assert [item["mb"] for item in pruned["prune"] if item["part"] == "earlier"] == [pytest.approx(9, abs=2)]
    assert pc.run("find /C:/labrig/generations -name common.bin -printf '%n '") == "2 2"
    pc_site.run("labrig", "verify")


def test_prune_works_on_a_disk_that_is_completely_full(small_site, host):
    host.run("mkdir /opt/labrig; mount -t tmpfs -o size=100m,mode=755 tmpfs /opt/labrig")
    large_wheels(small_site, "first")
    for package in ("first", "six", "idna"):
        small_site.settings(stack=[], wheelhouse="wheels", python_packages=[package], keep_generations=3)
        small_site.deploy()
    assert not host.succeeds("cat /dev/zero >/opt/labrig/filler")

    assert small_site.json("prune", "-y")["ws"]["freed_mb"] >= 8

    assert host.generations() == ["python-2", "python-3"]
