"""Properties that are true of every inventory, setting and lock."""

import json
import re
import shlex
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from labrig.errors import InputError, Origin
from labrig.inputs import schema
from labrig.inputs.inventory import ranges, sources
from labrig.inputs.lock import Lock, Pin, in_order
from labrig.inputs.reading import parse_yaml
from labrig.inputs.vault import Vault
from labrig.inputs.warnings import Warnings
from labrig.site.site import Site
from tests.properties import seeded

LOCATED = re.compile(r"(hosts\.\w+|labrig\.lock):\d+: ")
ODD = ["\t", "\r", "\\", "'", '"', "#", ",", "-", "é", "\xa0", "\ufeff", "\x85", "\x1b", "1e999", "0x", "9" * 30]
VALUES = ["1", "3.10", "no", "~", "auto", "[]", "{}", "[a, 1]", "{a: 1}", "b'x'", "2026-01-01", "{{ a }}", ".inf"]
INI = [
    "[a]",
    "[b:children]",
    "[a:children]",
    "[a:vars]",
    "[all:vars]",
    "a",
    "b",
    "all",
    "ungrouped",
    "ws[1:3]",
    "[",
    "]",
]
INI += ["x=", "ansible_group_priority=", ":", ":22", "=", " ", " ", "\n", "\n", "\n"]
YAML = ["all: ", "a: ", "hosts: ", "vars: ", "children: ", "ansible_group_priority: ", "ws[1:3]", "&a ", "*a", "<<: "]
YAML += ["!!int ", "!!set ", "!vault ", "? ", "{", "}", "[", "]", "- ", "---", "\n", "\n  ", "\n    ", "\n      "]

names = st.text("abcd", min_size=1, max_size=2)
variables = st.dictionaries(names, st.integers(0, 99) | st.text(st.characters(categories=["L", "P", "S"])), max_size=2)


def random_text(fragments):
    return st.lists(st.sampled_from([*fragments, *fragments, *VALUES, *ODD]), max_size=14).map("".join)


def listing(name, text):
    Path(name).write_text(text, encoding="utf-8")
    inventory = sources.read_inventory([Path(name)], Vault(), Warnings())
    return json.loads(json.dumps(inventory.ansible_listing(inventory.hosts), default=str))


@pytest.mark.parametrize(("name", "fragments"), [("hosts.ini", INI), ("hosts.yml", YAML)], ids=["INI", "YAML"])
@seeded(400)
@given(data=st.data())
def test_any_text_is_a_valid_inventory_or_gives_an_error_with_a_line_number(folder, name, fragments, data):
    try:
        outcome = listing(name, data.draw(random_text(fragments)))
    except InputError as error:
        outcome = str(error)
    assert LOCATED.match(outcome) if isinstance(outcome, str) else "ungrouped" in outcome["all"]["children"]


@seeded(60)
@given(groups=st.dictionaries(names, st.tuples(st.dictionaries(names, variables, max_size=3), variables), max_size=4))
def test_ini_and_yaml_give_the_same_inventory(folder, groups):
    # Each group is a child of the previous group.
    lines, tree, order = [], {}, list(groups)
    for index, (group, (hosts, group_vars)) in enumerate(groups.items()):
        children = order[index + 1 : index + 2]
        lines += [f"[{group}]"]
        lines += [shlex.join([host, *(f"{key}={value!r}" for key, value in hosts[host].items())]) for host in hosts]
        lines += [
            f"[{group}:children]",
            *children,
            f"[{group}:vars]",
            *(f"{key}={value!r}" for key, value in group_vars.items()),
        ]
        tree[group] = {"hosts": hosts, "children": dict.fromkeys(children), "vars": group_vars}

    assert listing("hosts.ini", "\n".join(lines)) == listing("hosts.yml", yaml.safe_dump(tree, sort_keys=False))


@seeded(100)
@given(st.integers(0, 500), st.integers(0, 400), st.integers(1, 9), st.sampled_from([0, 3, 5]))
def test_a_host_range_expands_to_its_numbers(first, span, step, width):
    ends = [str(end).zfill(width) for end in (first, first + span)]
    hosts, port = ranges.expand(f"ws[{ends[0]}:{ends[1]}:{step}].lab:2222", Origin("test"))
    assert hosts == [f"ws{number:0{width}}.lab" for number in range(first, first + span + 1, step)]
    assert port["ansible_port"].value == 2222


def test_any_value_of_a_setting_fits_the_schema_or_is_refused(folder):
    rules = Site(folder.root).schema["properties"]
    words = st.sampled_from([*VALUES, *ODD, "Torch", "8.9", "10DE:2204", "stack", "src", "torch,", "", None])
    values = st.recursive(words, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2))

    @seeded(400)
    @given(st.sampled_from(sorted(rules)), values)
    def check(name, value):
        typed = parse_yaml(yaml.safe_dump(value, sort_keys=False), lambda line: Origin("hosts.yml", line), print)
        try:
            Draft202012Validator(rules[name]).validate(schema.convert(name, typed, rules[name], Origin("hosts.yml", 1)))
            messages = ()
        except InputError as error:
            messages = error.messages
        assert all(map(LOCATED.match, messages))

    check()


scalars = st.sampled_from([*VALUES, *ODD, "<<", "=", None, True, 7]) | st.text(st.characters(codec="utf-8"), max_size=5)
entries = st.dictionaries(st.sampled_from(["version", "a", "3.10", "no"]), scalars | st.lists(scalars, max_size=2))


@seeded(60)
@given(pins=st.lists(st.builds(Pin, names, entries, entries), max_size=3))
def test_a_lock_reads_back_the_pins_that_were_written(folder, pins):
    path = folder.root / "labrig.lock"
    path.unlink(missing_ok=True)
    Lock(path).rewrite(pins)
    assert Lock(path).pins == in_order(pins)
