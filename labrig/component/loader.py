"""Loads the tasks, labrig's and the site's, and puts them in order."""

import importlib
import inspect
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from labrig.component.base import Application, Component, Driver, Prerequisite, Task
from labrig.component.options import ALL_SETTINGS, component_settings
from labrig.errors import InputError
from labrig.inputs.reading import label, read_text, read_yaml
from labrig.inputs.schema import Rule
from labrig.inputs.values import parsed_value
from labrig.resources import SHIPPED, is_shipped, shipped_and_site_files

_SHIPPED_PACKAGE, _SITE_PACKAGE = "labrig_tasks", "labrig_site_tasks"
_ANSIBLE_TASKS = re.compile(r"(?:(?:---|#.*)?\r?\n)*- ")

T = TypeVar("T", bound=Task)


@dataclass(frozen=True)
class Tasks:
    """The loaded tasks. In each mapping, a task comes after the tasks that it needs."""

    components: Mapping[str, Component]
    prerequisites: Mapping[str, Prerequisite]
    drivers: Mapping[str, Driver]
    settings: Mapping[str, Rule]
    """The JSON Schema properties of the per-component settings and of the settings in the YAML files of `tasks/`."""

    def all(self) -> list[Task]:
        return [*self.drivers.values(), *self.prerequisites.values(), *self.components.values()]

    @property
    def applications(self) -> dict[str, Application]:
        return {name: task for name, task in self.components.items() if isinstance(task, Application)}

    def site_tasks(self) -> list[Task]:
        return [task for task in self.all() if type(task).__module__.partition(".")[0] == _SITE_PACKAGE]

    def with_needs(self, components: Iterable[str]) -> set[str]:
        return {found for name in components for found in (name, *self.with_needs(self.components[name].needs))}


def load_tasks(site: Path) -> Tasks:
    """Load labrig's tasks and the site's. No order depends on the name of a file."""
    paths = _task_files(site)
    _forget_site_modules()
    found: dict[str, Task] = {}
    for package, root, from_labrig in ((_SHIPPED_PACKAGE, SHIPPED, True), (_SITE_PACKAGE, site, False)):
        sys.modules.setdefault(package, ModuleType(package)).__path__ = [str(root / "tasks")]
        files = [path for path in paths if is_shipped(path) == from_labrig]
        tasks = [(task, path) for path in files for task in _tasks_in(package, root / "tasks", path)]
        for task, path in sorted(tasks, key=lambda pair: pair[0].name):
            if found.setdefault(task.name, task) is not task:
                raise InputError(
                    f"{label(path)}: a task named {task.name} already exists, "
                    "and a site cannot replace a task; rename yours"
                )
    components = {name: task for name, task in found.items() if isinstance(task, Component)}
    # The order of the libraries is part of an environment's key, so no application may affect it.
    applications = {name: task for name, task in components.items() if isinstance(task, Application)}
    libraries = _ordered({name: task for name, task in components.items() if name not in applications})
    components = libraries | _ordered(components)
    settings: dict[str, Rule] = {}
    for component in components.values():
        if unknown := sorted(set(component.takes) - set(ALL_SETTINGS)):
            expected = f"expected some of {', '.join(ALL_SETTINGS)}"
            raise InputError(f"the task {component.name}: takes: {expected}; found {unknown[0]!r}")
        settings |= component_settings(component.name, component.takes)
    for path in (
        shipped_and_site_files(site, "tasks/*/settings.yml") | shipped_and_site_files(site, "tasks/*.yml")
    ).values():
        if _is_a_settings_file(path):
            settings |= _settings_in(path)
    return Tasks(
        components,
        _ordered({name: task for name, task in found.items() if isinstance(task, Prerequisite)}),
        {name: task for name, task in found.items() if isinstance(task, Driver)},
        settings,
    )


def _task_files(site: Path) -> list[Path]:
    """Return the modules in `tasks/` and in its packages. A name that starts with an underscore marks a helper."""
    in_folders = shipped_and_site_files(site, "tasks/[!_]*/*.py").values()
    in_packages = [path for path in in_folders if path.with_name("__init__.py").exists()]
    paths = [path for path in in_packages if path.stem == "__init__" or not path.stem.startswith("_")]
    return [*paths, *shipped_and_site_files(site, "tasks/[!_]*.py").values()]


def _forget_site_modules() -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] == _SITE_PACKAGE]:
        del sys.modules[name]
    importlib.invalidate_caches()


def _tasks_in(package: str, folder: Path, path: Path) -> Iterator[Task]:
    name = ".".join([package, *path.relative_to(folder).with_suffix("").parts]).removesuffix(".__init__")
    try:
        module = importlib.import_module(name)
        for _, cls in inspect.getmembers(module, inspect.isclass):
            if issubclass(cls, Task) and cls.__module__ == module.__name__:
                if hasattr(cls, "name"):
                    yield cls()
                elif not inspect.isabstract(cls) and not cls.__subclasses__():
                    raise AttributeError(f"the class {cls.__name__} has no name")
    except Exception as error:
        raise InputError(f"{label(path)}: the task cannot be loaded: {error!r}") from error


def _is_a_settings_file(path: Path) -> bool:
    """Return whether a YAML file in `tasks/` is labrig's. An Ansible repository has lists of its own tasks there."""
    if path.parent.name != "tasks":
        return (path.parent / "__init__.py").exists()
    has_tasks = any(path.parent.glob("*.py")) or any(path.parent.glob("*/__init__.py"))
    return has_tasks and not _ANSIBLE_TASKS.match(read_text(path))


def _settings_in(path: Path) -> dict[str, Rule]:
    rules: dict[str, Rule] = parsed_value(read_yaml(path, lambda _: None))
    for name, rule in rules.items():
        if not isinstance(rule, dict) or not {"default", "description"} <= rule.keys():
            raise InputError(f"{label(path)}: {name}: expected a JSON Schema with a default and a description")
    return rules


def _ordered(tasks: Mapping[str, T]) -> dict[str, T]:
    for task in tasks.values():
        if unknown := {*task.needs, *task.after} - tasks.keys():
            raise InputError(f"the task {task.name} needs {', '.join(sorted(unknown))}, which no task provides")
    try:
        order = TopologicalSorter({name: task.needs + task.after for name, task in tasks.items()}).static_order()
        return {name: tasks[name] for name in order}
    except CycleError as error:
        raise InputError(f"these tasks need each other: {' -> '.join(error.args[1])}") from None
