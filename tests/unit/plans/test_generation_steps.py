"""A step that makes a generation says what the generation changes."""

from dataclasses import replace
from unittest.mock import Mock

import pytest

from labrig.apply.described import describe
from labrig.component.context import RunState
from labrig.machine.installation import Generation, Installation
from labrig.plan.planner import Planner
from labrig.shared.requests import dump
from labrig.site.site import Site
from tests.compatibility.take_library_samples import record_of

SETTINGS = {"stack": ["torch", "llama.cpp"], "python_packages": ["numpy==2.5.4"]}
RTX_4090, RTX_3090 = "10de:2684", "10de:2204"


@pytest.fixture
def steps(folder):
    def steps(live=None, pci=RTX_4090, **settings):
        description = {"os": "ubuntu-24.04", "pci": [pci], "driver": "580.95.05", "vars": SETTINGS | settings}
        site = Site(folder.root)
        machine, values = describe(site, folder.write("ws.yml", description))
        machine = replace(machine, installations={"/opt/labrig": Installation(live=live)} if live else {})
        plan = Planner(site.root, site.catalogue, site.tasks, site.lock).plan(machine, values, {}, RunState())
        return [step for step in plan.steps if step.name.endswith(" environment")]

    return steps


@pytest.fixture
def live(steps):
    remote, generations = Mock(), {}
    for step in steps():
        step.run(remote)
    for (_, _, request), _ in remote.job.call_args_list:
        record = record_of(dump(request)) | {"env": request.env}
        empty = dict.fromkeys(("version", "variant", "asked", "proof")) | {"pin": {}}
        record["parts"] = {name: empty | part for name, part in record["parts"].items()}
        record["packages"] |= {"numpy": "2.5.4"} if request.slot == "python" else {}
        generations["default", request.slot] = Generation(f"default/{request.slot}-1", record, {})
    return generations


def test_a_first_install_lists_what_each_generation_has(steps):
    python, llama = (step.description for step in steps())

    assert python.startswith("Create the default environment: + python 3.12, + torch ")
    assert python.endswith(", + numpy 2.5.4")
    assert "llama" not in python
    assert llama.startswith("Add llama.cpp to the default environment: + llama.cpp ")


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"python_packages": ["peft==0.19.1", "numpy==2.5.5"]}, "numpy 2.5.4 -> 2.5.5, + peft 0.19.1"),
        ({"python_packages": ["numpy>=2"]}, "a package requirement, a package index or python_path has changed"),
        ({"runtime_env": {"COURSE": "private"}}, "the variable COURSE will change"),
        ({"pci": RTX_3090}, "the GPUs in use have changed"),
    ],
)
def test_an_update_names_its_changes_or_its_cause(steps, live, changes, why):
    assert not steps(live)
    assert steps(live, **changes)[0].description == f"Update the default environment: {why}"
