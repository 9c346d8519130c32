"""Estimates how much a plan downloads, how much disk it takes, and how long it compiles."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from labrig.component.context import Context
from labrig.plan.builds.build import Build
from labrig.plan.builds.compile import Compile
from labrig.plan.builds.costs import Size, size_of
from labrig.plan.model import Estimate, SlotPlan
from labrig.plan.stack import Stack
from labrig.shared.paths import DEFAULT_ENVIRONMENT
from labrig.versions import minor
from labrig.work.steps import Step


@dataclass
class Estimator:
    """Running totals for a plan. Whatever several environments share is downloaded, compiled and stored once."""

    _downloads: dict[object, int] = field(default_factory=dict)
    _disk: dict[object, int] = field(default_factory=dict)
    _compiles: dict[str, Compile] = field(default_factory=dict)
    _usable_seconds: float = 0

    def add_environment(self, stack: Stack, builds: Mapping[str, Build], slots: Sequence[SlotPlan]) -> None:
        for slot in slots:
            for generation, names in enumerate(slot.generations):
                for name in names & stack.chosen.keys():
                    self._add_component(stack, name, builds.get(name), (stack.name, generation, name))
        if stack.name == DEFAULT_ENVIRONMENT and slots and not stack.live_parts:
            first = next(iter(slots[0].generations), ())
            awaited = [builds[name].compile for name in first if name in builds and builds[name].needs_a_compile]
            self._usable_seconds = _parallel_seconds(awaited)

    def _add_component(self, stack: Stack, name: str, build: Build | None, own_key: object) -> None:
        choice = stack.chosen[name]
        if choice.how == "keep" or choice.runtime:
            return  # it is not copied into the generation
        size = size_of(stack.context, name, choice, compiled=bool(build and not build.chosen.files))
        shared_key = name, choice.version, choice.variant, minor(stack.python_version), build and build.artefact
        is_on_host = stack.is_on_host(name) and (not build or build.is_stored(build.artefact))
        if stack.context.adopted or not stack.context.machine.account.administrator:
            self._disk[own_key] = size.disk  # files that an ordinary account can write are never shared
        elif not is_on_host:
            self._disk[shared_key] = size.disk
        if build and not build.is_stored(build.artefact):
            self._add_download(build.artefact, Size(size.download, size.download))
        elif not build and not is_on_host and stack.is_new(name):
            self._downloads[shared_key] = size.download
        if build and build.needs_a_compile:
            self._compiles[build.artefact] = build.compile
            self._disk[build.artefact, "while it compiles"] = stack.recipes[name].disk_megabytes

    def _add_download(self, key: object, size: Size) -> None:
        self._downloads[key], self._disk[key] = size.download, size.disk

    def estimate(self, context: Context, steps: Sequence[Step]) -> Estimate:
        """Return the totals, including the drivers, tools and toolkits that the plan's `steps` install."""
        driver = ["driver"] if context.driver.action == "install" and context.driver.steps else []
        for name in {*driver, *(step.installs for step in steps if step.installs)}:
            self._add_download(name, size_of(context, name))
        return Estimate(
            download_mb=sum(self._downloads.values()),
            disk_mb=sum(self._disk.values()),
            compile_minutes=math.ceil(_parallel_seconds(list(self._compiles.values())) / 60),
            usable_minutes=math.ceil(self._usable_seconds / 60),
        )


def _parallel_seconds(compiles: Sequence[Compile]) -> float:
    """Return the time of parallel compiles. They share the host, so the longest or the total work decides."""
    work = sum(build.job_seconds / build.fitting_jobs for build in compiles)
    return max([work, *(build.seconds for build in compiles)])
