"""Locks and installs from when the catalogue named every version of the torch family stay unchanged."""

import json
from dataclasses import replace

import pytest

from labrig.apply.described import Described
from labrig.fetch.resolving import Resolver
from labrig.inputs.lock import PACKAGES, merged
from labrig.locking.environments import Environment
from labrig.locking.targets import TargetPlanner, Targets
from labrig.machine.installation import Generation, Installation
from labrig.site.site import Site
from tests.compatibility.stored import HERE, probed
from tests.compatibility.take_torch_samples import MACHINES
from tests.compatibility.test_stored_data import planned


@pytest.fixture
def sample():
    return HERE / "torch/8a777e4"


def environment_steps(plan):
    return [step for step in plan.steps if step.key.startswith("default-python-")]


@pytest.mark.parametrize("has_lock", [True, False])
def test_a_deployed_host_keeps_its_generation(folder, sample, has_lock):
    if not has_lock:
        (folder.root / "labrig.lock").unlink()

    plan, _ = planned(folder, probed(sample))

    assert plan.environments["default"].components["torch"]["how"] == "keep"
    assert not environment_steps(plan)
    locked = Site(folder.root).lock.pins
    assert (merged(locked, plan.pins) == locked) == has_lock


def test_a_changed_setting_still_replaces_the_generation(folder, sample):
    assert environment_steps(planned(folder, probed(sample), "python_packages=other")[0])


@pytest.mark.parametrize("name", MACHINES)
def test_each_machine_keeps_its_locked_versions_and_its_generation_key(folder, sample, name):
    path = folder.write("ws.yml", MACHINES[name] | {"vars": {"stack": ["torch", "triton"]}})
    site = Site(folder.root)
    (target,) = Targets.of_described(site, [Described(path)]).targets
    planner = TargetPlanner(site, site.lock, Resolver(site, network=False))
    (stack,) = planner.plan(target).stacks
    environment = Environment(site, stack)
    (packages_pin,) = (pin for pin in site.lock.pins if pin.answers(PACKAGES, environment.asked))
    assert environment.locked["torchvision"] == ("0.28.0" if name == "radeon" else "0.29.2")

    versions = {part: (release.split() or [None])[0] for part, release in packages_pin.asked["parts"].items()}
    parts = {
        part: {
            "version": versions[part],
            "variant": locked_part.variant,
            "pin": locked_part.pin,
            "asked": locked_part.asked,
        }
        for part, locked_part in environment.parts.items()
    }
    key = json.loads((sample / "keys.json").read_text())[name]
    live = Generation(
        "default/python-1", {"key": key, "parts": parts, "packages": packages_pin.chosen, "files": {}}, {}
    )
    installed = {stack.context.root: Installation(live={("default", "python"): live})}
    assert not environment_steps(
        planner.plan(replace(target, machine=replace(target.machine, installations=installed)))
    )
