"""What was locked and installed while the catalogue named every version of the torch family stays as it is."""

import json
from dataclasses import replace

import pytest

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
def test_the_lock_and_the_key_of_each_kind_of_machine_hold(folder, sample, name):
    path = folder.write("ws.yml", MACHINES[name] | {"vars": {"stack": ["torch", "triton"]}})
    site = Site(folder.root)
    (target,) = Targets.of_described(site, [path]).targets
    planning = TargetPlanner(site, site.lock, Resolver(site, network=False))
    (stack,) = planning.plan(target).stacks
    environment = Environment(site, stack)
    (entry,) = (pin for pin in site.lock.pins if pin.answers(PACKAGES, environment.asked))
    assert environment.locked["torchvision"] == ("0.28.0" if name == "radeon" else "0.29.2")

    versions = {part: (release.split() or [None])[0] for part, release in entry.asked["parts"].items()}
    parts = {
        part: {"version": versions[part], "variant": about.variant, "pin": about.pin, "asked": about.asked}
        for part, about in environment.parts.items()
    }
    key = json.loads((sample / "keys.json").read_text())[name]
    live = Generation("default/python-1", {"key": key, "parts": parts, "packages": entry.chosen, "files": {}}, {})
    installed = {stack.context.root: Installation(live={("default", "python"): live})}
    assert not environment_steps(
        planning.plan(replace(target, machine=replace(target.machine, installations=installed)))
    )
