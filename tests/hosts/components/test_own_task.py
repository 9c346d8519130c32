"""examples/own-task, as it is, adds a component with no change to labrig."""

import shutil

from tests.sites import REPOSITORY

VERSION = "/opt/labrig/bin/python -c 'import faiss; print(faiss.__version__)'"


def test_the_example_task_goes_live_only_if_its_proof_passes(site, host):
    shutil.copytree(REPOSITORY / "examples/own-task", site.root, dirs_exist_ok=True)
    site.hosts(ws=host.variables())

    site.deploy()

    (check,) = (check for check in site.json("verify")["ws"]["checks"] if check["component"] == "faiss")
    assert check["passed"]
    assert check["kernel"] == "IndexHNSWFlat"
    version = host.run(VERSION, "student")
    assert version == site.json("status")["ws"]["components"]["faiss"]["version"]

    # One bit for each dimension loses most neighbours, so the other release stays out.
    live = host.live("python")
    output = site.deploy("-y", "--data", "faiss_version=1.15.1", "--data", "faiss_index=LSH", expect=1)
    assert "above the limit of 0.05" in output
    assert host.live("python") == live
    assert host.run(VERSION, "student") == version != "1.15.1"


def test_a_task_with_a_file_and_a_unit_converges_shows_drift_and_is_removed(site, host):
    shutil.copytree(REPOSITORY / "examples/own-task", site.root, dirs_exist_ok=True)
    site.hosts(ws=host.variables())
    site.settings(stack=["scratch"])
    unit = "/etc/systemd/system/scratch.service"

    site.deploy()

    assert host.run("systemctl is-active scratch; stat -c %a /scratch").split() == ["active", "1777"]
    assert site.json("plan")["ws"]["status"] == "ok"
    original = host.run(f"cat {unit}")
    for change in (f"echo '# edited' >>{unit}", "systemctl stop scratch", "systemctl disable scratch"):
        host.run(change)
        (drift,) = site.json("status", expect=3)["ws"]["drift"]
        assert "scratch.service" in drift["message"]
        site.deploy()
    assert host.run(f"cat {unit}") == original

    site.run("labrig", "remove", "-y")

    assert not host.succeeds(f"ls {unit} || ls /etc/systemd/system/*.wants/scratch.service")
    assert not host.succeeds("systemctl is-active scratch || systemctl cat scratch")
