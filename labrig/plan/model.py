"""A host's plan."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from labrig.component.attention import AttentionBench
from labrig.component.bench import Bench
from labrig.component.choices import DriverChoice
from labrig.component.gpus import Gpu
from labrig.errors import Problem
from labrig.inputs.lock import Pin
from labrig.machine.installation import Generation
from labrig.plan.builds.build import Build
from labrig.plan.stack import Stack
from labrig.shared.requests import Part
from labrig.work.steps import REBOOT, Step

HELD = "held"
NO_DRIVER = DriverChoice("none", "no GPU is in use")


class Change(NamedTuple):
    """A difference between a host and its plan. `before` is None for an addition, and `after` for a removal."""

    environment: str
    kind: str
    name: str
    before: str | None
    after: str | None


class NewPackages(NamedTuple):
    """The versions in a new generation, as far as they are known. Only the lock's list `is_complete`."""

    versions: Mapping[str, str]
    is_complete: bool


class NewGeneration(NamedTuple):
    """A generation that the step with `step_key` makes in place of `live`."""

    step_key: str
    parts: Mapping[str, Part]
    env: Mapping[str, str]
    live: Generation | None
    has_packages: bool = True
    is_adopted: bool = False


@dataclass
class SlotPlan:
    """The plan for one slot of an environment.

    `steps` need no compile, and come before the `later_steps` of any slot. `entries` amend the tasks' entries
    where some work is done already.
    """

    slot: str
    steps: list[Step] = field(default_factory=list)
    later_steps: list[Step] = field(default_factory=list)
    new_generations: list[NewGeneration] = field(default_factory=list)
    entries: dict[str, dict[str, str]] = field(default_factory=dict)
    pins: list[Pin] = field(default_factory=list)
    packages: NewPackages | None = None

    @property
    def generations(self) -> list[set[str]]:
        """The components of each generation that the steps make."""
        return [set(new.parts) for new in self.new_generations]

    @property
    def kept(self) -> set[str]:
        return {name for name, entry in self.entries.items() if entry["how"] == "keep"}

    def keep(self, stack: Stack, builds: Mapping[str, Build], live: Generation) -> None:
        """Keep the live generation's components, and lock their choices and sources."""
        self.entries = {name: {"how": "keep"} for name in live.parts}
        self.pins = [stack.pins[name] for name in live.parts if name in stack.pins]
        self.pins += [pin for name in live.parts if name in builds for pin in builds[name].pins(live.parts[name])]

    def add_build(self, name: str, build: Build, optional: tuple[str, ...]) -> None:
        how, steps = build.plan(optional)
        (self.later_steps if how == "build" else self.steps).extend(steps)
        self.entries.setdefault(name, {"how": how})

    def finish_with(self, step: Step, new: NewGeneration) -> None:
        """Add the step that makes the `new` generation, after any compile that it needs."""
        self.new_generations.append(new)
        if self.later_steps:
            artefacts = tuple(part.artefact for part in new.parts.values() if part.artefact)
            self.later_steps.append(replace(step, awaits=artefacts))
        else:
            self.steps.append(step)


@dataclass(frozen=True)
class Estimate:
    """A plan's cost. `usable_minutes` is the compile time before the default environment first goes live."""

    download_mb: int = 0
    disk_mb: int = 0
    compile_minutes: int = 0
    usable_minutes: int = 0


@dataclass
class EnvironmentPlan:
    """An environment's `components`, as `labrig plan --json` prints them. `proved` names the components to verify."""

    components: dict[str, dict[str, Any]] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    proved: list[str] = field(default_factory=list)
    kept: set[str] = field(default_factory=set)
    packages: NewPackages | None = None


@dataclass
class HostPlan:
    """The steps, choices and problems for one host.

    `stopped` is the status of a host that can have no steps. `pins` are locked once they are live. `applications` names
    the environments that belong, or belonged, to an application. `changes` are those outside any generation.
    """

    summary: str = ""
    root: str = ""
    stopped: str | None = None
    gpus: list[Gpu] = field(default_factory=list)
    driver: DriverChoice = NO_DRIVER
    environments: dict[str, EnvironmentPlan] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    pins: list[Pin] = field(default_factory=list)
    artefacts: list[str] = field(default_factory=list)
    applications: list[str] = field(default_factory=list)
    live: list[str] = field(default_factory=list)
    worker_python: str | None = None
    estimate: Estimate = field(default_factory=Estimate)
    stacks: list[Stack] = field(default_factory=list, repr=False)
    download_env: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def status(self) -> str:
        waits = any(problem.postpones for problem in self.problems)
        return self.stopped or ("changes" if self.steps else "deferred" if waits else "ok")

    def disturbs(self, step: Step) -> bool:
        """Return whether the step is part of a driver change, which cannot be tried beside what works."""
        return step.key == REBOOT or (self.driver.action == "install" and step in self.driver.steps)


def bench_of(plan: HostPlan | None) -> Bench | None:
    """Return the first benchmark that a component of the host offers."""
    choices = (choice for stack in (plan.stacks if plan else ()) for choice in stack.chosen.values())
    return next((choice.bench for choice in choices if choice.bench), None)


def attention_benches(plan: HostPlan | None) -> list[AttentionBench]:
    """Return the benchmark of each environment that has an attention library live."""
    benches = []
    for stack in plan.stacks if plan else ():
        use = next((choice.attention for choice in stack.chosen.values() if choice.attention), None)
        benches.append(AttentionBench(replace(stack.context, environment=stack.name), use))
    return [bench for bench in benches if bench.libraries]
