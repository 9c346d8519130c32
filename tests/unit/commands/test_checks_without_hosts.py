"""What a site's own CI runs: `labrig plan --machine FILE --as HOST` and `labrig lock --check`."""

import textwrap

import pytest

from tests.locking.helpers import add_engine, lock_text
from tests.locking.index import serving
from tests.sites import REPOSITORY

AS_WS1 = ("--machine", "desk.yml", "--as", "ws1")


@pytest.fixture
def index(tmp_path):
    with serving(tmp_path / "index") as index:
        for name in ("gear", "app", "tool"):
            index.publish(name, "1.0")
        yield index


@pytest.fixture
def lab(folder, vendor, index):
    add_engine(folder, vendor, ("1.0", "new", "0"))
    folder.write("inventory/hosts.yml", {"desks": {"hosts": {"ws[1:2]": None}}, "all": {"hosts": {"other": None}}})
    folder.settings(stack=["engine"], python_index_url=index.url, python_packages=["app"])
    folder.write("desk.yml", {"os": "debian-13", "pci": ["10de:2204"], "driver": "580.95"})
    return folder


def test_a_described_machine_takes_the_variables_of_the_hosts_that_it_stands_for(lab):
    lab.write("group_vars/ampere.yml", {"runtime_env": {"FROM": "ampere"}})
    lab.write("host_vars/ws2.yml", {"runtime_env": {"FROM": "{{ inventory_hostname }}"}})
    lab.write("group_vars/desks.yml", {"python_packages_extra": ["tool==1.0"]})

    plans = lab.json("plan", "--machine", "desk.yml", "--as", "desks")

    assert {host: plan["env"]["FROM"] for host, plan in plans.items()} == {"ws1": "ampere", "ws2": "ws2"}
    added = {(change["kind"], change["name"]): change["to"] for change in plans["ws1"]["changes"]}
    assert {
        ("package", "app"): "*",
        ("package", "tool"): "1.0",
        ("variable", "FROM"): "ampere",
    }.items() <= added.items()
    assert "--as" in lab.run("labrig", "plan", "--machine", "desk.yml", "--as", "ws9", expect=2).stderr
    assert "one for each --machine" in lab.run("labrig", "plan", "--as", "ws1", expect=2).stderr


def test_lock_check_names_what_the_lock_lacks_and_asks_no_index(lab, index, vendor):
    assert "the lock lacks the version of engine" in lab.run("labrig", "lock", "--check", *AS_WS1, expect=3).stdout
    assert not (lab.root / "labrig.lock").exists()
    lab.run("labrig", "lock", *AS_WS1)
    text = lock_text(lab)
    index.requests.clear()
    vendor.requests.clear()

    lab.run("labrig", "lock", "--check", *AS_WS1)
    lab.write("group_vars/desks.yml", {"python_packages_extra": ["tool"]})
    (problem,) = lab.json("lock", "--check", *AS_WS1, expect=3)["ws1"]["problems"]
    lab.run("labrig", "lock", "--check", "--machine", "desk.yml", "--as", "other")

    assert problem["message"] == "the lock lacks the packages of the default environment"
    assert (lock_text(lab), index.requests, vendor.requests) == (text, [], [])

    lab.write("labrig.lock", text.partition("- name: hashes")[0])
    printed = lab.run("labrig", "lock", "--check", "--machine", "desk.yml", "--as", "other", expect=3).stdout
    assert "the lock lacks the hashes of app==1.0" in printed


def test_thirty_hosts_of_four_kinds_fit_on_two_screens(folder):
    kinds = {"rtx4090": 12, "rx9070": 8, "windows-rtx4070": 6, "gtx1080ti": 4}
    groups = {
        f"kind{at}": {"hosts": {f"{kind}-[01:{count:02}]": None}} for at, (kind, count) in enumerate(kinds.items())
    }
    folder.write("inventory/hosts.yml", groups)
    files = (REPOSITORY / f"examples/lab/machines/{kind}.yml" for kind in kinds)
    flags = [word for file, group in zip(files, groups, strict=True) for word in ("--machine", file, "--as", group)]

    brief = folder.run("labrig", "plan", *flags).stdout

    assert sum(len(textwrap.wrap(line, 100)) or 1 for line in brief.splitlines()) <= 2 * 24
    assert "+ torch 2.14.1 cu130" in brief
    assert "Summary: 30 hosts, 30 to change" in brief
    assert folder.run("labrig", "plan", "-v", *flags).stdout.count("the preferred build for") == len(kinds)
