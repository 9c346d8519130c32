"""`ansible-inventory --list` is the oracle for our reading of an inventory."""

import json
import os
import random
import subprocess
from pathlib import Path

import pytest
import yaml

from labrig.site.site import Site
from tests.sites import SCRIPTS

CASES = yaml.safe_load((Path(__file__).parents[1] / "inventories.yml").read_text())
VALUES = ["1", "12.10", "True", "true", "no", "0755", "word", "[1,2]", "None", "1e3", "-4", "a=b", "1_000"]


def assert_same_as_ansible(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    env = os.environ | {
        "ANSIBLE_INVENTORY_UNPARSED_FAILED": "1",
        "ANSIBLE_HOME": str(root / ".ansible"),
        "LC_ALL": "C.UTF-8",
    }
    # Ansible would pass over .ini files in a folder, which nobody expects.
    env["ANSIBLE_INVENTORY_IGNORE"] = ".md,.bak,~"
    command = [SCRIPTS / "ansible-inventory", "--list", "-i", "inventory", "--playbook-dir", "."]
    done = subprocess.run(command, cwd=root, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    ansible_listing = json.loads(done.stdout)
    inventory = Site(root).inventory
    labrig_listing = json.loads(json.dumps(inventory.ansible_listing(inventory.hosts), default=str))

    assert labrig_listing.pop("_meta")["hostvars"] == ansible_listing.pop("_meta")["hostvars"]
    assert membership(labrig_listing) == membership(ansible_listing)


def membership(listing):
    return {group: {kind: sorted(names) for kind, names in members.items()} for group, members in listing.items()}


@pytest.mark.parametrize("name", CASES)
def test_listed_inventories_are_read_as_ansible_reads_them(tmp_path, name):
    assert_same_as_ansible(tmp_path, CASES[name])


def generated_site(rng, prefix):
    """Return the files of a random tree of groups, whose few variable names collide at every level."""

    def variables():
        return {name: rng.choice(VALUES) for name in rng.sample("abcd", rng.randint(0, 3))}

    def as_yaml(mapping):
        return "{" + ", ".join(f"{name}: {value}" for name, value in mapping.items()) + "}"

    groups = [f"{prefix}g{number}" for number in rng.sample(range(20), 6)]
    host_patterns = [f"{prefix}{name}" for name in ("a", "b", "c[1:3]", "c2", "d[08:10]:2222", "e[a:e:2][0:1]")]
    ini, tree = [], {}
    for index, group in enumerate(groups):
        hosts = {pattern: variables() for pattern in rng.sample(host_patterns, rng.randint(0, 3))}
        children = [child for child in groups[index + 1 :] if rng.random() < 0.3]
        group_vars = variables() | ({"ansible_group_priority": rng.choice("059")} if rng.random() < 0.3 else {})
        ini += [f"[{group}]", *(" ".join([host, *map("=".join, values.items())]) for host, values in hosts.items())]
        ini += [f"[{group}:children]", *children, f"[{group}:vars]", *map("=".join, group_vars.items())]
        listed = as_yaml({json.dumps(host): as_yaml(values) for host, values in hosts.items()})
        tree[group] = as_yaml(
            {"hosts": listed, "children": as_yaml(dict.fromkeys(children, "")), "vars": as_yaml(group_vars)}
        )
    files = rng.choice([{f"inventory/{prefix}.ini": "\n".join(ini)}, {f"inventory/{prefix}.yml": as_yaml(tree)}])
    owners = [
        *(f"group_vars/{name}" for name in ("all", *groups)),
        *(f"host_vars/{prefix}{host}" for host in ("a", "c2", "d09")),
    ]
    for owner in [*owners, *(f"inventory/{owner}" for owner in owners)]:
        for ending in rng.choice([[], [], [".yml"], [""], ["/2.yml", "/1.yaml"]]) if "/all" not in owner else [".yml"]:
            files[owner + ending] = as_yaml(variables())
    return files


@pytest.mark.parametrize("seed", range(8))
def test_random_inventories_are_read_as_ansible_reads_them(tmp_path, seed):
    rng = random.Random(seed)
    # Ansible takes a second to start, so each case holds many unrelated inventories.
    sites = [generated_site(rng, f"s{number}") for number in range(12)]
    assert_same_as_ansible(tmp_path, {name: text for site in sites for name, text in site.items()})
