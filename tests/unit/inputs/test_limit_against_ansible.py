"""`ansible --list-hosts` is the oracle for `--limit`."""

import json
import random
import subprocess
import sys

import pytest

from labrig.errors import InputError
from labrig.site.site import Site

INVENTORY = """
lone
fe80::1
[desks]
ws[01:07]
[servers]
gpu2.lab.example
gpu1.lab.example
ws03
[empty]
[lone]
ws02
[lab:children]
servers
rooms
[rooms:children]
desks
empty
[lab]
printer
"""
WORDS = ["all", "*", "desks", "servers", "lab", "rooms", "empty", "lone", "ungrouped", "ws02", "gpu1.lab.example"]
WORDS += ["ws*", "*s", "gpu?.lab.*", "ws0[!1-3]", "~ws0[1-5]", "~(desks|gpu2)", "~s", "nosuch", "ws0[1:5]", "ws0[15]"]
WORDS += ["lab[0]", "lab[1:3]", "lab[-1]", "lab[-99]", "desks[2:]", "desks[1-2]", "desks[5:99]", "all[0:4]", "ws*[1]"]
# Ansible takes a second to start, so one process answers for all patterns, with the command's own code.
ORACLE = """
import json, sys
from ansible.cli import CLI
from ansible.errors import AnsibleError
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader

init_plugin_loader()
inventory, answers = InventoryManager(DataLoader(), ["inventory"]), []
for limit in json.load(sys.stdin):
    inventory.subset(None)
    try:
        answers.append(sorted(host.name for host in CLI.get_host_list(inventory, limit)))
    except AnsibleError:
        answers.append(None)
print(json.dumps(answers))
"""


@pytest.fixture
def site(folder):
    (folder.root / "inventory/hosts.yml").unlink()
    folder.write("inventory/hosts", INVENTORY)
    folder.write("retry", "ws01\nservers\n\n!ws03\n")
    return Site(folder.root)


def chosen(site, limit):
    try:
        return sorted(site.select([limit]))
    except InputError:
        return None


def test_patterns_select_the_same_hosts_as_ansible(site, folder):
    rng = random.Random(0)
    limits = [*WORDS, "fe80::1", "fe80::1,ws01", "@retry", "@retry,&desks", "@nosuch", "desks servers", " ws01 , ws02"]
    for _ in range(400):
        words = [rng.choice(["", "", "!", "&"]) + word for word in rng.sample(WORDS, rng.randint(1, 3))]
        limits.append(rng.choice(",:").join(words))
    env = folder.env | {"ANSIBLE_HOST_PATTERN_MISMATCH": "error", "LC_ALL": "C.UTF-8"}
    answers = subprocess.check_output([sys.executable, "-c", ORACLE], input=json.dumps(limits), env=env, text=True)

    ansible_hosts = dict(zip(limits, json.loads(answers), strict=True))

    assert {limit: chosen(site, limit) for limit in limits} == ansible_hosts
    assert sum(map(bool, ansible_hosts.values())) > 150


def test_the_ansible_command_selects_the_same_hosts(site, folder):
    folder.env["LC_ALL"] = "C.UTF-8"
    listed = folder.run("ansible", "all", "-i", "inventory", "--list-hosts", "--limit", "lab[1:5]:!ws03").stdout
    assert sorted(listed.split()[2:]) == chosen(site, "lab[1:5]:!ws03")


def test_a_range_in_a_name_is_explained(site):
    with pytest.raises(InputError, match=r"positions among the 0 hosts that 'ws0' matches.*'~ws0\[1-5\]\$'"):
        site.select(["ws0[1:5]"])


@pytest.mark.parametrize("limit", ["@retry", "desks[0],servers,!ws03", "~(ws01|gpu)"])
def test_pyinfra_gets_the_same_hosts(site, folder, limit):
    done = folder.run("pyinfra", "inventory.py", "debug-inventory", "--limit", limit)
    shown = done.stdout + done.stderr
    assert [host for host in site.inventory.hosts if f"[{host}]" in shown] == [
        "ws01",
        "gpu2.lab.example",
        "gpu1.lab.example",
    ]


def test_a_limit_together_with_a_described_machine_is_refused(folder):
    folder.write("m.yml", "os: debian-13")
    for command in (["plan"], ["lock"], ["doctor"], ["bundle", "wheels"]):
        assert "--limit" in folder.run("labrig", *command, "--machine", "m.yml", "-l", "nosuch", expect=2).stderr
