"""The generations under an install root, as a user sees them."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from labrig.shared.files import read_record
from labrig.shared.paths import DRAFT_RECORD
from labrig.shared.records import RECORD_FORMAT, GenerationRecord
from labrig_env.errors import BadInput, Failure
from worker import system
from worker.generations import layout


@dataclass(frozen=True)
class Generation:
    """A generation as a user sees it. `record` is empty if the generation is not on this host."""

    name: str
    folder: Path
    record: GenerationRecord

    @property
    def programs(self) -> Path:
        return system.venv_python(self.folder).parent if self.record["has_python"] else self.folder / "bin"

    def summary(self) -> str:
        return ", ".join(f"{name} {part['version']}" for name, part in self.record["parts"].items() if part["version"])


@dataclass(frozen=True)
class Stack:
    root: Path

    def generation(self, name: str) -> Generation:
        folder = self.root / "generations" / name
        record = layout.record_of(folder) or read_record(folder / DRAFT_RECORD, GenerationRecord)
        if record.get("format", 0) > RECORD_FORMAT:
            raise Failure(
                f"{name} has format {record['format']}, which a newer labrig wrote; "
                "ask an administrator to upgrade labrig"
            )
        return Generation(name, folder, record)

    def environments(self) -> list[str]:
        return sorted(path.name for path in self.root.glob("live/*") if layout.live(self.root, path.name))

    def live(self, environment: str) -> list[Generation]:
        if environment not in (known := self.environments()):
            raise BadInput(
                f"this machine has no environment named {environment}; "
                f"available environments: {', '.join(known) or 'none'}"
            )
        found = [self.generation(f"{environment}/{path.name}") for path in layout.live(self.root, environment).values()]
        if damaged := [generation.name for generation in found if not generation.record]:
            raise Failure(
                f"{damaged[0]} is damaged: its record is missing; ask an administrator to run `labrig deploy`"
            )
        return found

    def live_python(self, environment: str) -> Generation:
        for generation in self.live(environment):
            if generation.record["has_python"]:
                return generation
        raise BadInput(f"the environment {environment} has no Python")

    def uv(self) -> str:
        """Return the uv that the `uv` of a personal environment runs. labrig installs uv only if a host has none."""
        if installed := list(self.root.glob(f"tools/uv-[0-9]*.*.*[0-9]{system.PROGRAM_SUFFIX}")):
            return str(max(installed, key=lambda path: path.stat().st_mtime))
        for folder in map(Path, os.get_exec_path()):
            found = shutil.which(f"uv{system.PROGRAM_SUFFIX}", path=folder)
            if found and not (folder.parent / "pyvenv.cfg").exists():
                return found
        raise Failure("uv is not on PATH; ask an administrator to run `labrig deploy`, which installs uv")
