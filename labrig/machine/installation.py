"""What labrig has installed under one install root, and whether it has changed since."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from labrig.errors import Refusal
from labrig.machine.forks import fork_release, version_text
from labrig.machine.labrig_env import LabrigEnv
from labrig.machine.state_files import StateFile
from labrig.shared.paths import ADOPTED, BUILDS, DEFAULT_ENVIRONMENT, OWNER, stored_build
from labrig.shared.records import (
    RECORD_FORMAT,
    AdoptionRecord,
    GenerationRecord,
    HistoryRecord,
    HoldRecord,
    OwnerRecord,
    PartRecord,
)


def qualified(environment: str, name: str) -> str:
    return name if environment == DEFAULT_ENVIRONMENT else f"{environment}/{name}"


@dataclass(frozen=True)
class Generation:
    """A generation as the probe found it. `record` is its generation.json, or empty if that is gone or unreadable.

    `unpatched` lists the patched files whose hash has changed. `package_damage` is the damage inside its packages.
    `has_file_list` is false for an older generation that has no list of its files.
    """

    name: str
    record: GenerationRecord
    files: Mapping[str, str]
    unpatched: tuple[str, ...] = ()
    package_damage: tuple[str, ...] = ()
    has_file_list: bool = True

    @property
    def parts(self) -> Mapping[str, PartRecord]:
        return self.record.get("parts", {})

    @property
    def left_out(self) -> Mapping[str, str]:
        return self.record.get("left_out", {})

    @property
    def pending(self) -> list[str]:
        """The components in `left_out` that have not failed, but were still to be compiled."""
        return [name for name in self.left_out if name in self.record.get("pending", ())]

    @property
    def is_newer(self) -> bool:
        return self.record.get("format", 0) > RECORD_FORMAT

    @property
    def inputs(self) -> list[object]:
        """The key and the packages, which are the same for a generation and its repair."""
        return [self.record.get("key"), self.record.get("packages")]

    def version_of(self, name: str) -> str:
        """Return a part's version and variant, for a person to read."""
        part = self.parts[name]
        return version_text(part["version"], part["variant"], fork_release(self.record, name))

    def damage(self) -> list[str]:
        """Return how the files differ from the files that were proved."""
        if not self.record:
            return ["its record is missing"]
        if self.is_newer:
            return ["a newer labrig made it"]
        if not self._is_record_complete():
            return ["its record is incomplete"]
        proved = self.record["files"]
        differences = [
            *(f"{path} is missing" for path in proved if path not in self.files),
            *(f"{path} has changed" for path in proved if self.files.get(path, proved[path]) != proved[path]),
            *(f"{path} was added" for path in self.files if path not in proved),
            *(f"{path} has lost its patch" for path in self.unpatched),
        ]
        return list(dict.fromkeys([*differences, *self.package_damage]))

    def _is_record_complete(self) -> bool:
        has_sources = all("source" in part for part in self.parts.values() if "artefact" in part)
        has_packages = "packages" in self.record or not self.record.get("has_python")
        return bool(self.parts) and has_packages and has_sources


@dataclass(frozen=True)
class Installation:
    """The contents of an install root.

    `live` maps (environment, slot) to a generation. `launchers` says whether each launcher is intact.
    `other_writers` says who could change the root and should not. If anyone can, nothing in the root is read.
    `hold` is what a rollback has left. `history` and `stored` (every generation, by name) are probed only to roll back.
    `owner` is the root's record of its site and machine. `is_local` is false if other machines may mount the root.
    `disk` has the megabytes of each part of the root, and is probed only for `labrig status`.
    """

    writable: bool = True
    files: frozenset[str] = frozenset()
    live: Mapping[tuple[str, str], Generation] = field(default_factory=dict)
    launchers: Mapping[str, Mapping[str, bool]] = field(default_factory=dict)
    labrig_env: LabrigEnv = field(default_factory=LabrigEnv, kw_only=True)
    state_files: Mapping[str, StateFile] = field(default_factory=dict, kw_only=True)
    exists: bool = True
    other_writers: tuple[str, ...] = ()
    hold: HoldRecord = field(default_factory=HoldRecord)
    history: HistoryRecord = field(default_factory=HistoryRecord)
    stored: Mapping[str, Generation] = field(default_factory=dict)
    owner: OwnerRecord = field(default_factory=OwnerRecord)
    is_local: bool = False
    disk: Mapping[str, int] = field(default_factory=dict)

    def check_trusted(self, root: str) -> None:
        if self.other_writers and self.files:
            raise Refusal(
                "root-unprotected",
                f"{', '.join(self.other_writers)} may change {root}, so nothing in it can be trusted",
                "move the folder away, or set install_root to a new folder, which labrig will create and protect",
            )

    def check_protected(self, root: str) -> None:
        """Refuse a Linux root that others can change. labrig changes the rights only of folders that it made."""
        if self.other_writers:
            raise Refusal(
                "root-unprotected",
                f"another account could replace programs that root runs from {root}: {'; '.join(self.other_writers)}",
                "set install_root to a folder that only root can change, and whose parent folders only root can change",
            )

    def state_file(self, name: str) -> StateFile:
        return self.state_files.get(name, StateFile())

    @property
    def adoptions(self) -> dict[str, Generation]:
        """The adopted installs, by environment. The state file of an adopted install has a generation's record."""
        adopted = {name: state for name, state in self.state_files.items() if name.startswith(ADOPTED) and state.record}
        return {
            name.removeprefix(ADOPTED): Generation(name, state.read_as(AdoptionRecord), state.files)
            for name, state in adopted.items()
        }

    def live_or_adopted(self) -> list[tuple[str, Generation]]:
        """Return each live or adopted generation, with its environment."""
        live = [(environment, generation) for (environment, _), generation in self.live.items()]
        return [*live, *self.adoptions.items()]

    def generations_of(self, environment: str) -> dict[str, Generation]:
        return {slot: generation for (owner, slot), generation in self.live.items() if owner == environment}

    def builds(self) -> list[str]:
        return [name.removeprefix(BUILDS).removesuffix(".sha256") for name in self.files if name.startswith(BUILDS)]

    def has_build(self, artefact: str) -> bool:
        return stored_build(artefact)[1] in self.files

    def build_progress(self, artefact: str) -> int:
        """Rank a build: highest if it is running, lower if it has stopped, and 0 if it has not begun."""
        return 2 * (f"work/{artefact}/running" in self.files) + (f"work/{artefact}/source.json" in self.files)

    def foreign_folders(self) -> list[str]:
        is_labrig_root = any(name.startswith(("lib/kit-", "tools/uv-", OWNER)) for name in self.files)
        return [] if is_labrig_root else sorted(name for name in self.files if "/" not in name)

    def summary(self) -> list[str]:
        """Return each live component, with its version."""
        return [
            f"{qualified(environment, name)} {generation.version_of(name)}"
            for environment, generation in self.live_or_adopted()
            for name, part in generation.parts.items()
            if part["version"]
        ]

    def broken_launchers(self, environment: str) -> list[str]:
        generations = self.generations_of(environment).values()
        wanted = {name for generation in generations for name in generation.record.get("commands", ())}
        present = self.launchers.get(environment, {})
        intact = {name for name, unchanged in present.items() if unchanged}
        return sorted((wanted | {"activate"}) - intact) if wanted else []
