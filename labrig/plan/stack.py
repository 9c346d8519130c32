"""Decides which components an environment gets, and has each task choose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any

from labrig.component.base import Component, Prerequisite
from labrig.component.choices import Choice, Runtime
from labrig.component.context import Context
from labrig.component.loader import Tasks
from labrig.component.needs import Need
from labrig.component.overrides import with_overrides
from labrig.component.recipes import Recipe
from labrig.component.validation import check_choice
from labrig.errors import Problem, Refusal, Unsuitable
from labrig.inputs.lock import SOURCE, Lock, Pin
from labrig.inputs.settings import Settings
from labrig.inputs.wanted import wanted_packages
from labrig.machine.forks import fork_release
from labrig.plan.needs import EXTRAS, find_needs, needs_of
from labrig.shared.records import PartRecord
from labrig.shared.sources import Source, SourceRequest
from labrig.shared.url_tokens import masked
from labrig.versions import minor, within


@dataclass
class Stack:
    """One environment's choices. `listed` are the components that were asked for by name, and what they need."""

    name: str
    context: Context
    listed: set[str]
    lock: Lock
    chosen: dict[str, Choice] = field(default_factory=dict)
    skipped: dict[str, Problem] = field(default_factory=dict)
    pins: dict[str, Pin] = field(default_factory=dict)
    preferred: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def runtime(self) -> Runtime | None:
        return next((choice.runtime for choice in self.chosen.values() if choice.runtime), None)

    @property
    def recipes(self) -> dict[str, Recipe]:
        return {name: choice.install for name, choice in self.chosen.items() if isinstance(choice.install, Recipe)}

    @property
    def python_version(self) -> str:
        return next(choice.version or "" for choice in self.chosen.values() if choice.runtime)

    @property
    def platform(self) -> dict[str, str]:
        """Return the system and Python version. Environments that agree in these are installed from the same files."""
        return {"system": self.context.system.name, "python": minor(self.python_version)}

    @property
    def live_parts(self) -> dict[str, PartRecord]:
        installation = self.context.installation
        generations = list(installation.generations_of(self.name).values())
        if self.context.adopted and self.name in installation.adoptions:
            generations = [installation.adoptions[self.name]]
        return {name: part for generation in generations for name, part in generation.parts.items()}

    @property
    def live_releases(self) -> dict[str, str | None]:
        generations = self.context.installation.generations_of(self.name).values()
        return {name: fork_release(live.record, name) for live in generations for name in live.parts}

    def is_new(self, name: str) -> bool:
        """Return whether the chosen version or variant of a component differs from the live one."""
        choice, live = self.chosen[name], self.live_parts.get(name, {})
        return not live or (live["version"], live["variant"]) != (choice.version, choice.variant)

    def is_on_host(self, name: str) -> bool:
        """Return whether a live generation of any environment has the chosen component, for the same Python."""
        choice = self.chosen[name]
        runtime = next((task for task, chosen in self.chosen.items() if chosen.runtime), "")
        return any(
            (parts[name]["version"], parts[name]["variant"]) == (choice.version, choice.variant)
            and (runtime not in parts or minor(parts[runtime]["version"] or "") == minor(self.python_version))
            for parts in (generation.parts for generation in self.context.installation.live.values())
            if name in parts
        )


def wanted_components(settings: Settings, tasks: Tasks) -> tuple[list[Component], set[str]]:
    """Return the components that the settings ask for, in order, and the names of the listed components."""
    excluded = set(settings["stack_exclude"])
    listed = tasks.with_needs({*(settings.pinned("stack") or ()), *settings["stack_extra"]} - excluded)
    automatic = {task.name for task in tasks.components.values() if task.auto and settings["stack"] == "auto"}
    return [task for task in tasks.components.values() if task.name in (listed | automatic) - excluded], listed


def choose_stack(
    name: str,
    context: Context,
    tasks: Tasks,
    lock: Lock,
    sources: Mapping[SourceRequest, Source],
    unsuitable: Mapping[str, Unsuitable],
) -> Stack:
    """Return an environment's stack. Each error in `unsuitable` counts as raised by its component's task."""
    settings = context.settings
    wanted, listed = wanted_components(settings, tasks)
    stack = Stack(name, replace(context, sources=sources), listed, lock)
    if name in listed and (application := tasks.applications.get(name)):
        stack.preferred = application.prefers(context.catalogue)
    for task in wanted:
        try:
            if task.name in unsuitable:
                raise unsuitable[task.name]
            if missing := [need for need in task.needs if need not in stack.chosen]:
                reason = (
                    stack.skipped[missing[0]].message
                    if missing[0] in stack.skipped
                    else f"{missing[0]} is not in the stack"
                )
                raise Unsuitable(
                    "needs-component", f"{task.name} needs {missing[0]}; {reason}", f"add {missing[0]} to the stack"
                )
            request = task.source(settings, context.catalogue)
            _add_choice(task, stack, sources[request] if request else None)
        except Refusal as refusal:
            _skip_or_refuse(task, stack, refusal)

    if stack.chosen or wanted_packages(settings).lines:
        for prerequisite in reversed(list(tasks.prerequisites.values())):
            _add_choice(prerequisite, stack, None)
    order = [*tasks.prerequisites, *tasks.components]
    stack.chosen = {name: stack.chosen[name] for name in order if name in stack.chosen}
    return stack


def _add_choice(task: Component | Prerequisite, stack: Stack, source: Source | None) -> None:
    """Add the task's usual choice, or another if the environment's packages need another."""
    choice, asked, context = _choose(task, stack, source, {})
    if needs := _needs(task, stack, context, choice):
        usual, (choice, plain, context) = choice, _choose(task, stack, source, needs)
        # A choice for the packages is locked apart, so that no other environment takes it.
        apart = {"needed": " ".join(f"{name}{need.specifier}" for name in sorted(needs) for need in needs[name])}
        was_apart = stack.live_parts.get(task.name, {}).get("asked") == masked(plain | apart)
        if choice.pin != usual.pin or was_apart or stack.lock.chosen(task.name, plain | apart):
            choice, asked, context = _choose(task, stack, source, needs, apart)
            unmet = (need for need in needs.get(task.name, ()) if not within(usual.version or "0", need.specifier))
            choice = replace(choice, why=next(chain(unmet, *needs.values())).reason)
    choice = stack.chosen[task.name] = with_overrides(choice, context) if isinstance(task, Component) else choice
    if choice.pin:
        stack.pins[task.name] = Pin(task.name, asked, choice.pin)


def _needs(task: Component | Prerequisite, stack: Stack, context: Context, usual: Choice) -> dict[str, list[Need]]:
    packages = task.follows(context.settings)
    if not packages or context.adopted:
        return {}
    wanted = wanted_packages(context.settings)
    has_others = isinstance(task, Component) and not packages.keys() >= set(wanted.names)
    if found := find_needs(context, stack.lock, wanted, packages, usual) if has_others else None:
        stack.pins[EXTRAS] = found
    return needs_of(context, wanted, packages, found)


def _choose(
    task: Component | Prerequisite,
    stack: Stack,
    source: Source | None,
    needs: Mapping[str, Sequence[Need]],
    apart: Mapping[str, str] | None = None,
) -> tuple[Choice, dict[str, Any], Context]:
    """Return the task's choice, the lock's key for the choice, and the context in which the task chose."""
    context, lock = stack.context, stack.lock
    asked: dict[str, Any] = {"system": context.system.platform, "targets": context.targets or ["cpu"]}
    asked |= {name: context.settings[name] for name in task.pinned_by if context.settings[name] not in ("auto", None)}
    if preferred := stack.preferred.get(task.name, ()):
        asked["for"] = stack.name
    asked |= apart or {}
    live = stack.live_parts.get(task.name, {})
    live_pin = live["pin"] if masked(live.get("asked")) == masked(asked) else {}
    # What is live outranks what other hosts of this kind have locked, until an upgrade names its successor.
    successors = lock.successors(task.name, asked, live_pin)
    pins = sorted(lock.chosen(task.name, asked), key=lambda pin: (pin not in successors, pin != live_pin))
    if live_pin and (task.name in lock.released or (pins and pins[0] != live_pin)):
        # The lock decides the version, but the host keeps its backend and its toolkit.
        live_pin = {**live_pin, "version": None}
    task_context = replace(context, task=task.name, listed=stack.listed, chosen=dict(stack.chosen))
    task_context = replace(task_context, locked=partial(lock.chosen, SOURCE), preferred=preferred, needs=needs)
    task_context = replace(task_context, environment=stack.name, pins=pins, live_pin=live_pin, source=source)
    task_context = replace(task_context, live_part=live if live_pin.get("version") else {})
    choice = task.choose(task_context)
    check_choice(task.name, choice, Choice, task_context)
    return choice, asked, task_context


def _skip_or_refuse(task: Component, stack: Stack, refusal: Refusal) -> None:
    problem = refusal.problem
    if task.name in stack.listed or not isinstance(refusal, Unsuitable):
        subject = "" if problem.message.startswith(f"{task.name} ") else f"{task.name}: "
        raise Refusal(problem.code, subject + problem.message, problem.remedy)
    if task.name in stack.live_parts and set(stack.context.settings["stack_exclude"]).isdisjoint(task.needs):
        remedy = f"{problem.remedy}; or put {task.name} in stack_exclude to remove it"
        raise Refusal(problem.code, f"{task.name} is live, but no longer suits the host: {problem.message}", remedy)
    stack.skipped[task.name] = problem
