"""What a plan and the lock's check say about an environment that is layered on another interpreter's packages."""

from dataclasses import replace

from labrig.apply.described import describe
from labrig.component.context import RunState
from labrig.inputs.lock import PACKAGES, Pin
from labrig.locking.check import check_lock
from labrig.locking.environments import Environment
from labrig.locking.targets import Target, Targets
from labrig.machine.model import Interpreter
from labrig.plan.changes import changes_of
from labrig.plan.planner import Planner
from labrig.schedule.outcome import Outcome
from labrig.site.site import Site

BASE = Interpreter("/opt/vendor/python", "3.12.3", True, ("/opt/vendor/lib",), {"torch": "2.11.0", "einops": "0.8.1"})


def layered(folder, *packages):
    folder.settings(stack=["torch"], torch_version="existing", python_path=BASE.path, python_packages=list(packages))
    site = Site(folder.root)
    machine, settings = describe(site, folder.write("ws.yml", {"os": "ubuntu-24.04"}))
    target = Target("ws", replace(machine, interpreters=(BASE,)), settings)
    plan = Planner(site.root, site.catalogue, site.tasks, site.lock).plan(target.machine, settings, {}, RunState())
    return site, target, plan


def test_a_package_of_the_lower_layer_is_no_addition(folder):
    _, _, plan = layered(folder, "einops", "rich")
    assert [change.name for change in changes_of(plan) if change.kind == "package"] == ["rich"]


def test_an_entry_without_packages_satisfies_the_check(folder):
    site, target, plan = layered(folder, "einops")
    (stack,) = plan.stacks
    assert check_lock(Targets(site, [target], {"ws": Outcome()}))["ws"].problems

    site.lock.pins += [*stack.pins.values(), Pin(PACKAGES, Environment(site, stack).asked, {})]

    assert not check_lock(Targets(site, [target], {"ws": Outcome()}))["ws"].problems
