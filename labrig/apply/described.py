"""Plans described machines, without connecting to a host and without writing anything."""

from itertools import product
from pathlib import Path
from typing import NamedTuple

from labrig.component.context import PackageIndex, RunState
from labrig.errors import HostError, InputError
from labrig.fetch.build_cache import BuildCache
from labrig.fetch.resolving import Resolver
from labrig.inputs.settings import Settings
from labrig.machine.described import described_machine, read_described
from labrig.machine.model import Machine
from labrig.plan.planner import Planner
from labrig.schedule.outcome import Outcome
from labrig.site.site import Site

_SAMPLE_MACHINES = {
    "Linux without a GPU": {"os": "ubuntu-24.04", "pci": []},
    "Linux with an RTX 4090": {"os": "ubuntu-24.04", "pci": ["10de:2684"]},
    "Linux with an RX 7900 XTX": {"os": "ubuntu-24.04", "pci": ["1002:744c"]},
    "Windows with an RTX 4090": {"os": "windows-11", "pci": ["10de:2684"]},
}


class Described(NamedTuple):
    """The file that describes a machine, and any host of the inventory that the machine stands for."""

    path: Path
    host: str | None = None

    @property
    def name(self) -> str:
        return self.host or self.path.stem


def describe(site: Site, path: Path, host: str | None = None) -> tuple[Machine, Settings]:
    machine, variables = read_described(path, site.catalogue, site.warnings.warn)
    planner = Planner(site.root, site.catalogue, site.tasks, site.lock)
    if errors := site.check_variables(variables, variables):
        raise InputError(*errors)
    settings = planner.detect(
        machine, lambda detected: site.settings(host or path.stem, detected, variables, is_listed=bool(host))
    )
    if conflicts := site.conflicts(settings):
        raise InputError(*conflicts)
    return machine, settings


def plan_described(site: Site, path: Path, host: str | None = None, index: PackageIndex | None = None) -> Outcome:
    machine, settings = describe(site, path, host)
    planner = Planner(site.root, site.catalogue, site.tasks, site.lock)
    try:
        sources = Resolver(site, network=False).sources(settings)
        return Outcome(
            planner.plan(machine, settings, sources, RunState(BuildCache.of(site.root, settings), index=index))
        )
    except HostError as error:
        return Outcome(stopped="failed", failure=error)


def check_tasks(site: Site) -> None:
    """Plan each of the site's tasks for a few sample machines, and raise InputError for any errors."""
    planner, errors = Planner(site.root, site.catalogue, site.tasks, site.lock), []
    for task, (title, description) in product(site.tasks.site_tasks(), _SAMPLE_MACHINES.items()):
        machine = described_machine(description, site.catalogue)
        try:
            settings = planner.detect(machine, lambda detected: site.settings("sample", detected, {}))
        except InputError:
            settings = site.default_settings()  # a setting needs a variable that only the inventory's hosts have
        if unknown := [name for name in task.pinned_by if name not in settings.values]:
            errors.append(f"the task {task.name}: pinned_by: expected the names of settings; found {unknown[0]!r}")
            continue
        if task.name in site.tasks.components:
            stack = {"stack": [task.name], "stack_extra": [], "stack_exclude": [], "environments": {}}
            settings = settings.with_values(stack)
        try:
            planner.plan(machine, settings, Resolver(site, network=False).sources(settings), RunState())
        except InputError as error:
            errors += error.messages
        except Exception as error:  # the task may still work on the site's own hosts
            site.warnings.warn(f"the task {task.name} could not be planned for {title}: {error!r}")
    if errors:
        raise InputError(*errors)
