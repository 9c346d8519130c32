"""All that a task may look at while it chooses."""

import hashlib
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from labrig.catalogue import Catalogue, Evidence, Row
from labrig.component.adopted import Adopted
from labrig.component.choices import Choice, DriverChoice
from labrig.component.gpus import Gpu
from labrig.component.options import prefix_of
from labrig.errors import Refusal, Unsuitable
from labrig.inputs.patches import suits
from labrig.inputs.settings import Settings, local_path
from labrig.machine.installation import Installation
from labrig.machine.model import Interpreter, Machine
from labrig.machine.windows import WindowsState
from labrig.resources import shipped_and_own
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


@dataclass(frozen=True)
class RunState:
    """The artefacts in the fleet's cache, and the `abandoned` artefacts, which that cache has failed to supply.

    `rejected` are the prebuilt artefacts that have failed on the host in this run, each with the reason.
    `now` is the controller's time. A described machine is planned for no time in particular, and has no `claimant`.
    """

    cached: Container[str] = ()
    abandoned: Container[str] = ()
    now: datetime | None = None
    rejected: Mapping[str, str] = field(default_factory=dict)
    claimant: Claimant | None = None


@dataclass(frozen=True)
class Context:
    """`gpus` are those in use. `chosen` has the choices made so far in this environment.

    `listed` are the components that were asked for by name. `task` is the name of the one that is choosing.

    `pins` are this task's locked choices, best first: take the first that still fits. `live_pin` is the
    one that this host is running, if it was made for the same settings and cards, and `live_part` is then
    the generation's record of the component. `locked` gives what
    the lock holds for a source that was asked for in this way. `preferred` are the versions of this
    task that the environment's application would like, best first.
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
    adopted: Adopted | None = None
    """The install whose own environment this is, if `<application>_adopt` names one."""

    @property
    def vendor(self) -> str:
        return self.gpus[0].vendor if self.gpus else "cpu"

    @property
    def targets(self) -> list[str]:
        return sorted({gpu.arch for gpu in self.gpus if gpu.arch})

    @property
    def code_targets(self) -> list[str]:
        """What GPU code must be built for: `targets`, unless a choice makes the cards pass for another."""
        return next((list(choice.targets) for choice in self.chosen.values() if choice.targets), self.targets)

    @property
    def root(self) -> str:
        return self.system.root_for(self.settings)

    @property
    def installation(self) -> Installation:
        return self.machine.installation_at(self.root)

    @property
    def windows(self) -> WindowsState:
        """For a task that only Windows has."""
        assert self.machine.windows
        return self.machine.windows

    @property
    def wheelhouse(self) -> Path | None:
        return local_path(self.site, self.settings["wheelhouse"]) if self.settings["wheelhouse"] else None

    def path(self, *parts: str) -> str:
        """A path under the install root."""
        return self.system.path(self.root, *parts)

    def neighbours(self) -> list[str]:
        """The machine's other roots that are in use."""
        return self.run_state.claimant.neighbours(self.system, self.root) if self.run_state.claimant else []

    def data(self, name: str) -> str:
        """Where an application's users keep their files. labrig deletes nothing in it."""
        return self.path("data", name)

    def own(self, setting: str) -> Any:
        """One of the settings that are named after this component, such as `version`."""
        return self.settings.pinned(f"{prefix_of(self.task)}_{setting}")

    def changes_the_build(self, version: str | None) -> bool:
        """Whether the site asks for something of this version that no ready-made wheel has."""
        settings = self.own("build_env").keys() - {"MAX_JOBS"} or self.own("build_args") or self.own("build_requires")
        return bool(settings) or any(suits(patch, version) for patch in self.own("patches"))

    def patches(self, name: str, version: str | None) -> tuple[Patch, ...]:
        """The catalogue's patch of this name, if this version needs it. A fork gets it only where it fits."""

        def edit(row: Row) -> Edit:
            if "copy" not in row:
                return Edit("replace", row["file"], row["find"], row["replace"])
            (path,) = shipped_and_own(self.site, f"files/{row['copy']}").values()
            return Edit("create", row["file"], new=path.read_text(encoding="utf-8"))

        rows = self.catalogue.rows("patches", component=self.task, name=name)
        patches = [Patch(name, tuple(map(edit, row["edits"])), row["versions"], bool(self.source)) for row in rows]
        return tuple(patch for patch in patches if suits(patch, None if self.source else version))

    def named_interpreter(self) -> Interpreter | None:
        if not (path := self.settings.pinned("python_path")):
            return None
        if not (interpreter := self.machine.interpreter_at(path)):
            raise Refusal("no-python", f"python_path is {path}, which does not run here", "correct python_path")
        return interpreter

    @property
    def cannot_install(self) -> str | None:
        """Why system packages cannot be installed, if they cannot."""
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
        """The distribution's package manager. On Linux it is there unless `cannot_install` says otherwise."""
        assert self.system.packages
        return self.system.packages

    def require(self, *tools: str) -> tuple[str, ...]:
        """Refuse unless the system has these tools or can be given them."""
        system = self.system
        if (missing := system.lacks(tools)) and (obstacle := self.cannot_install or system.lacks_room_for(missing)):
            remedy = "install that with the system's package manager"
            if manager := system.manager_name:
                remedy = f"have an administrator run `{manager} install {' '.join(system.packages_for(missing))}`"
            raise Unsuitable("missing-tools", f"missing: {', '.join(missing)}; {obstacle}", remedy)
        return tools

    def locked_first(self, candidates: Iterable[T], pin_of: Callable[[T], Mapping[str, Any]]) -> list[T]:
        """`candidates` in their order, except that those whose `pin_of` is locked come first."""
        pins, candidates = list(self.pins), list(candidates)
        if pins and not any(pin_of(it) in pins for it in candidates):
            locked = " ".join(map(str, pins[0].values()))
            raise Refusal(
                "locked-unknown",
                f"the lock holds {locked}, which the catalogue lacks",
                f"add its row in catalogue/, or run `labrig lock --upgrade {self.task}`",
            )
        return sorted(candidates, key=lambda it: pins.index(pin_of(it)) if pin_of(it) in pins else len(pins))

    def has_file(self, path: str, text: str) -> bool:
        """Return whether a file that `Component.probe` names has exactly this text."""
        return self.output_of(hash_command(path)) == hashlib.sha256(text.encode()).hexdigest()

    def output_of(self, command: str) -> str:
        """Return what a command that `Component.probe` names has printed. A described machine has printed nothing."""
        if not self.machine.described and key_of(command) not in self.machine.task_output:
            raise Unsuitable(
                "not-probed", f"the probe did not run `{command}`", "name it in the task's `probe`, on Linux"
            )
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
        """`run` only if the row says that this build has run on each target here. Those runs were on Linux."""
        if self.machine.windows:
            return "resolved" if (otherwise or row["evidence"]) == "resolved" else "documented"
        ran = row.get("ran", {}).get(variant, ())
        return "run" if set(self.targets or ["cpu"]) <= set(ran) else otherwise or row["evidence"]
