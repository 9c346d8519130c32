"""Finds what an offline host needs besides its packages and sources, from the host's plan."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from labrig.errors import Problem
from labrig.fetch.resolving import Resolver
from labrig.inputs.lock import Lock
from labrig.locking.recording_remote import RecordingRemote
from labrig.locking.targets import Target, TargetPlanner
from labrig.plan.system_packages import INSTALL_STEP
from labrig.shared.requests import InstallToolkit
from labrig.shared.sources import Wheel
from labrig.site.site import Site


@dataclass
class Needs:
    """An offline host's further needs. `toolkits` has each environment's requests to install a toolkit from wheels."""

    wheels: list[Wheel] = field(default_factory=list)
    toolkits: dict[str, list[InstallToolkit]] = field(default_factory=dict)
    not_carried: list[Problem] = field(default_factory=list)


def as_offline(site: Site, target: Target, folder: Path) -> Target:
    """Return `target` with the settings that it will have offline."""

    def variant(*, offline: bool) -> Target:
        wheelhouse = target.settings["wheelhouse"] or str(folder)
        return replace(target, settings=target.settings.with_values({"offline": offline, "wheelhouse": wheelhouse}))

    plan = TargetPlanner(site, site.lock, Resolver(site, network=False)).plan(variant(offline=True))
    # If the offline plan lacks something, the online plan shows the host as it will be once that is installed.
    return variant(offline=not plan.stopped and all(problem.code != "left-out" for problem in plan.problems))


def offline_needs(site: Site, lock: Lock, target: Target) -> Needs:
    """Return the needs of a host with nothing from labrig on it, so that the bundle also serves after a reinstall."""
    machine = target.machine
    versions = {name: version for name, version in machine.versions.items() if name != "uv"}
    emptied = {root: replace(installation, files=frozenset()) for root, installation in machine.installations.items()}
    bare = replace(machine, versions=versions, installations=emptied)
    plan = TargetPlanner(site, lock, Resolver(site, network=False, lock=lock)).plan(replace(target, machine=bare))
    needs = Needs()
    online_steps = {step.key: step for step in plan.driver.steps}
    online_steps |= {step.key: step for step in plan.steps if step.key == INSTALL_STEP}
    for stack in plan.stacks:
        recorder = RecordingRemote()
        setup_keys = [step.key for step in stack.context.system.setup_steps(stack.context.root)]
        steps = [step for choice in stack.chosen.values() for step in choice.steps if step.key not in setup_keys]
        online_steps |= {step.key: step for step in steps if not recorder.works_offline(step)}
        needs.wheels += recorder.wheels
        needs.toolkits[stack.name] = recorder.toolkits
    if not target.settings["offline"]:  # an offline plan has only steps that need no network
        remedy = "do this step before the host goes offline, or use the system's installation media"
        remedy += "; a vendor's installer can be put in the bundle's folder" if machine.windows else ""
        needs.not_carried = [Problem("system", step.name, remedy) for step in online_steps.values()]
    remedy = "put the file in the bundle's folder, or deploy the host before it goes offline"
    needs.not_carried += [Problem("download", step.name, remedy) for step in plan.steps if step.downloads]
    return needs
