"""The controller locks and bundles a prebuilt wheel. A library that `auto` adds or skips changes no other version."""

import shutil

import pytest

from labrig.inputs.lock import PACKAGES, Lock, Pin
from labrig.plan.packages.locked import versions_beside
from tests.locking.helpers import pins, sha256
from tests.locking.index import serving
from tests.sites import REPOSITORY

MACHINE = ("--machine", "ws.yml")


@pytest.fixture
def index(folder, tmp_path):
    with serving(tmp_path / "index") as index:
        shutil.copytree(REPOSITORY / "tests/hosts/small_stack", folder.root, dirs_exist_ok=True)
        folder.write("ws.yml", {"os": "debian-13"})
        folder.settings(stack=["doubler"], doubler_index=index.url, python_index_url=index.url)
        for name, version in (("humanize", "4.11.0"), ("setuptools", "80"), ("wheel", "1")):
            index.publish(name, version)
        uv = {"version": "9.9", "oldest_usable": "9", "platform": "manylinux2014_x86_64"}
        uv |= {"sha256": sha256(index.publish("uv", "9.9")), "source": "a test", "date": "2026", "evidence": "run"}
        folder.write("catalogue/uv.yml", {"uv": [uv]})
        index.publish("doubler", "1.0", tag="cp312-cp312-linux_x86_64")
        yield index


def test_the_wheel_for_the_hosts_python_is_locked_bundled_and_upgraded_only_by_name(folder, index):
    def key():
        return folder.json("plan", *MACHINE)["ws"]["components"]["doubler"]["build"]

    wheel = index.publish("doubler", "1.0", "humanize", tag="cp313-cp313-linux_x86_64")

    folder.run("labrig", "bundle", "wheels", *MACHINE, expect=3)  # a described machine lacks system packages

    assert pins(folder, "source") == [{"sha256": sha256(wheel)}]
    (copy,) = folder.root.glob("wheels/sources/*/*.whl")
    assert (copy.name, sha256(copy)) == (wheel.name, sha256(wheel))

    before, first = key(), sha256(wheel)
    index.publish("doubler", "1.0", "humanize", text=", built again", tag="cp313-cp313-linux_x86_64")
    folder.run("labrig", "lock", *MACHINE)
    assert pins(folder, "source") == [{"sha256": first}]
    folder.run("labrig", "lock", "--upgrade", "doubler", *MACHINE)
    assert pins(folder, "source") == [{"sha256": sha256(wheel), "moved": True}]
    assert key() != before


def test_a_missing_wheel_does_not_stop_the_lock(folder, index):
    (problem,) = folder.json("lock", *MACHINE)["ws"]["problems"]

    assert problem["code"] == "no-hash"


def test_a_host_that_skips_a_library_gets_the_same_versions_as_hosts_with_the_library(tmp_path):
    def asked(torch="2.14.1", requirements=("peft",), **libraries):
        return {"system": "linux", "parts": {"torch": torch, **libraries}, "requirements": list(requirements)}

    pin = Pin(PACKAGES, asked(requirements=("xformers==0.0.35", "peft"), xformers="0.0.35"), {"numpy": "2.5"})
    lock = Lock(tmp_path / "labrig.lock").draft([pin])

    assert versions_beside(lock, asked(), {"xformers"}) == {"numpy": "2.5"}
    assert versions_beside(lock, asked(xformers="0.0.35"), (), built={"xformers"}) == {"numpy": "2.5"}
    assert versions_beside(lock, asked(torch="2.15.0"), {"xformers"}) == {}
    assert versions_beside(lock, asked(requirements=("peft", "vllm")), {"xformers"}) == {}
