"""The inputs that a task may read while it chooses."""

import hashlib
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Protocol, TypeVar

from labrig.catalogue import Catalogue, Evidence, Row
from labrig.component.adopted import Adopted
from labrig.component.choices import Choice, DriverChoice
from labrig.component.gpus import Gpu, has_vulkan
from labrig.component.needs import Need, Question
from labrig.component.options import prefix_of
from labrig.errors import Refusal, Unsuitable
from labrig.inputs.patches import suits
from labrig.inputs.settings import Settings, local_path
from labrig.listing import tools_lacking
from labrig.machine.installation import Installation
from labrig.machine.model import Interpreter, Machine
from labrig.machine.windows import WindowsState
from labrig.resources import shipped_and_site_files
from labrig.shared.attention import AttentionRecord
from labrig.shared.digest import key_of
from labrig.shared.paths import DEFAULT_ENVIRONMENT
from labrig.shared.records import PartRecord
from labrig.shared.sources import Source, SourceRequest
from labrig.shared.specs import Edit, Patch
from labrig.systems.base import PackageManager, System
from labrig.systems.linux import hash_command
from labrig.systems.ownership import Claimant
from labrig.versions import matches

T = TypeVar("T")


class PackageIndex(Protocol):
    """The package index, as the planner sees it. An answer is None if the index gave none."""

    def needs(self, context: "Context", question: Question) -> Mapping[str, str] | None:
        """Return a specifier for each of the question's `packages` that the wanted packages restrict."""

    def versions(self, context: "Context", question: Question) -> Mapping[str, str] | None:
        """Return the versions of the wanted packages and of their dependencies."""


@dataclass(frozen=True)
class RunState:
    """The facts of the current run that affect a plan.

    cached: the artefacts in the fleet's cache
    abandoned: the artefacts that this cache has failed to supply
    now: the controller's time, or None for a described machine
    rejected: the prebuilt artefacts that have failed on the host in this run, each with the reason
    claimant: the site that claims the install root, or None for a described machine
    index: answers questions about an environment's packages, unless the plan may use no network
    measurements: the measurements of attention that the run's hosts have, by their keys
    postponed: the keys of the measurements that this run could not make on the host, each with the reason
    """

    cached: Container[str] = ()
    abandoned: Container[str] = ()
    now: datetime | None = None
    rejected: Mapping[str, str] = field(default_factory=dict)
    claimant: Claimant | None = None
    index: PackageIndex | None = None
    measurements: Mapping[str, AttentionRecord] = field(default_factory=dict)
    postponed: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Context:
    """The host, settings and earlier choices that a task chooses from.

    gpus: the cards in use
    listed: the components that were asked for by name
    task: the name of the task that is choosing
    chosen: the choices made so far in this environment
    pins: this task's locked choices, best first; take the first that still fits
    live_pin: the choice that this host is running, if it was made for the same settings and cards
    live_part: the live generation's record of the component, if `live_pin` applies
    locked: returns the lock's entries for a source that was asked for in the given way
    preferred: the versions of this task that the environment's application prefers, best first
    needs: what the environment's Python packages need, by the package that they need it of, or `python`
    """

    machine: Machine
    system: System
    catalogue: Catalogue
    settings: Settings
    site: Path
    gpus: tuple[Gpu, ...]
    driver: DriverChoice
    run_state: RunState
    listed: Collection[str] = ()
    task: str = ""
    environment: str = DEFAULT_ENVIRONMENT
    chosen: Mapping[str, Choice] = field(default_factory=dict)
    pins: Sequence[Mapping[str, Any]] = ()
    live_pin: Mapping[str, Any] = field(default_factory=dict)
    live_part: PartRecord = field(default_factory=PartRecord)
    source: Source | None = None
    locked: Callable[[Mapping[str, Any]], Sequence[Mapping[str, Any]]] = lambda _: ()
    sources: Mapping[SourceRequest, Source] = field(default_factory=dict)
    preferred: Sequence[str] = ()
    needs: Mapping[str, Sequence[Need]] = field(default_factory=dict)
    adopted: Adopted | None = None
    """The install that this environment belongs to, if `<application>_adopt` names one."""

    @property
    def vendor(self) -> str:
        return self.gpus[0].vendor if self.gpus else "cpu"

    @property
    def vulkan_only(self) -> bool:
        """Return whether the cards in use have neither CUDA nor ROCm. Such cards are never used beside others."""
        return any(gpu.vulkan_only for gpu in self.gpus)

    @property
    def vulkan_gpus(self) -> list[Gpu]:
        """Return the cards in use that there is a Vulkan driver for."""
        return list(filter(has_vulkan, self.gpus))

    @property
    def targets(self) -> list[str]:
        return sorted({gpu.arch for gpu in self.gpus if gpu.arch})

    @property
    def code_targets(self) -> list[str]:
        """Return the targets to build GPU code for: `targets`, unless a choice makes the cards report others."""
        return next((list(choice.targets) for choice in self.chosen.values() if choice.targets), self.targets)

    @property
    def root(self) -> str:
        return self.system.root_for(self.settings)

    @property
    def installation(self) -> Installation:
        return self.machine.installation_at(self.root)

    @property
    def windows(self) -> WindowsState:
        """Return the state of a Windows host. Only tasks for Windows may call this."""
        assert self.machine.windows
        return self.machine.windows

    @property
    def wheelhouse(self) -> Path | None:
        return local_path(self.site, self.settings["wheelhouse"]) if self.settings["wheelhouse"] else None

    def path(self, *parts: str) -> str:
        """Return a path under the install root."""
        return self.system.path(self.root, *parts)

    def neighbours(self) -> list[str]:
        """Return the machine's other install roots that are in use."""
        return self.run_state.claimant.neighbours(self.system, self.root) if self.run_state.claimant else []

    def data(self, name: str) -> str:
        """Return the folder where an application's users keep their files. labrig deletes nothing in it."""
        return self.path("data", name)

    def own(self, setting: str) -> Any:
        """Return a setting that is named after this component, such as `version`, or None if it is `auto`."""
        return self.settings.pinned(self.own_name(setting))

    def own_name(self, setting: str) -> str:
        """Return the full name of a setting that is named after this component, such as `flash_attn_ref`."""
        return f"{prefix_of(self.task)}_{setting}"

    def changes_the_build(self, version: str | None) -> bool:
        """Return whether the site sets build options or patches for this version, which no prebuilt wheel has."""
        settings = self.own("build_env").keys() - {"MAX_JOBS"} or self.own("build_args") or self.own("build_requires")
        return bool(settings) or any(suits(patch, version) for patch in self.own("patches"))

    def patches(self, name: str, version: str | None) -> tuple[Patch, ...]:
        """Return the catalogue's patch of this name, if this version needs it. A fork gets it only if it applies."""

        def edit(row: Row) -> Edit:
            if "copy" not in row:
                return Edit("replace", row["file"], row["find"], row["replace"])
            (path,) = shipped_and_site_files(self.site, f"files/{row['copy']}").values()
            return Edit("create", row["file"], new=path.read_text(encoding="utf-8"))

        rows = self.catalogue.rows("patches", component=self.task, name=name)
        patches = [Patch(name, tuple(map(edit, row["edits"])), row["versions"], bool(self.source)) for row in rows]
        return tuple(patch for patch in patches if suits(patch, None if self.source else version))

    def named_interpreter(self) -> Interpreter | None:
        if not (path := self.settings.pinned("python_path")):
            return None
        if not (interpreter := self.machine.interpreter_at(path)):
            raise Refusal("no-python", f"python_path is {path}, which does not run on the host", "correct python_path")
        return interpreter

    @property
    def cannot_install(self) -> str | None:
        """Return the reason that system packages cannot be installed, or None."""
        if not self.machine.account.administrator:
            return "labrig has no administrator rights here"
        if self.settings["offline"]:
            return "the host is offline"
        if not self.system.manager_name:
            return f"labrig does not know the package manager of {self.machine.release}"
        return None

    @property
    def cannot_manage_drivers(self) -> str | None:
        return self.cannot_install if self.settings["driver_manage"] else "driver_manage is off"

    @property
    def packages(self) -> PackageManager:
        """Return the distribution's package manager. A Linux host has one unless `cannot_install` gives a reason."""
        assert self.system.packages
        return self.system.packages

    def require(self, *tools: str) -> tuple[str, ...]:
        """Return `tools`, or raise Unsuitable if the system lacks any and cannot install them."""
        system = self.system
        if (missing := system.lacks(tools)) and (reason := self.cannot_install or system.lacks_room_for(missing)):
            remedy = "install the missing tools with the system's package manager"
            if manager := system.manager_name:
                remedy = f"have an administrator run `{manager} install {' '.join(system.packages_for(missing))}`"
            raise Unsuitable("missing-tools", f"{tools_lacking(missing)}, and {reason}", remedy)
        return tools

    def locked_first(self, candidates: Iterable[T], pin_of: Callable[[T], Mapping[str, Any]]) -> list[T]:
        """Return `candidates` in their order, except that the locked candidates come first."""
        pins, candidates = list(self.pins), list(candidates)
        if pins and not any(pin_of(option) in pins for option in candidates):
            locked = " ".join(map(str, pins[0].values()))
            raise Refusal(
                "locked-unknown",
                f"the lock pins {locked}, which is not in the catalogue",
                f"add a row for that version in catalogue/, or run `labrig lock --upgrade {self.task}`",
            )
        return sorted(
            candidates, key=lambda option: pins.index(pin_of(option)) if pin_of(option) in pins else len(pins)
        )

    def has_file(self, path: str, text: str) -> bool:
        """Return whether a file that `Component.probe` names has exactly this text."""
        return self.output_of(hash_command(path)) == hashlib.sha256(text.encode()).hexdigest()

    def output_of(self, command: str) -> str:
        """Return what a command that `Component.probe` names has printed. A described machine has printed nothing."""
        if not self.machine.described and key_of(command) not in self.machine.task_output:
            remedy = "add the command to the task's `probe`, which runs on Linux only"
            raise Unsuitable("not-probed", f"the probe did not run `{command}`", remedy)
        return self.machine.task_output.get(key_of(command), "")

    def releases(self, rows: Sequence[Row]) -> list[Row]:
        """Return the rows whose `version` the settings allow: the locked releases first, then the live release."""
        wanted = self.own("version")
        if exact := [row for row in rows if row["version"] == wanted]:
            return exact
        locked = [{"version": pin["version"]} for pin in self.pins if "version" in pin]
        rows = sorted(rows, key=lambda row: row["version"] != self.live_pin.get("version"))
        rows = replace(self, pins=locked).locked_first(rows, lambda row: {"version": row["version"]})
        return [row for row in rows if matches(row["version"], wanted)]

    def evidence(self, row: Row, variant: str, otherwise: Evidence | None = None) -> Evidence:
        """Return `run` only if the row says that this build has run on each target here. All ran on x86_64 Linux."""
        if self.system.platform != "linux":
            return "resolved" if (otherwise or row["evidence"]) == "resolved" else "documented"
        ran = row.get("ran", {}).get(variant, ())
        return "run" if set(self.targets or ["cpu"]) <= set(ran) else otherwise or row["evidence"]
