"""A generation's life: made at its final path, proved, and made live by one rename."""

from __future__ import annotations

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from worker import artefacts, integrity, launchers, layout, proving, pruning, system
from worker.history import History
from worker.job import Job, JobError
from worker.layout import HOLD, PATCHED, RECORD
from worker.storage import Json, kit, remove, replace_text, write_json

FORMAT = 1
_WATCHED = (*system.WATCHED, "kit.zip", PATCHED)


class Candidate:
    """A generation that is not live yet. It has a record only once it is proved."""

    def __init__(self, job: Job, folder: Path) -> None:
        self.job, self.folder = job, folder
        request = job.request
        self.record: Json = {
            "format": FORMAT,
            "key": request["key"],
            "env": request["env"],
            "cpu_flags": request.get("cpu_flags", []),
            "search_path": request.get("search_path", []),
            "has_python": False,
            "worker_python": sys.executable,
            "parts": {},
        }

    def add_part(self, name: str, source: str | None, **more: object) -> None:
        part = self.job.request["parts"][name]
        kept = {key: part[key] for key in ("version", "variant", "pin", "asked", "proof")}
        self.record["parts"][name] = {**kept, "source": source, **more}

    def add_build(self, name: str, folder: Path) -> None:
        """Unpack a part's artefact into `folder`."""
        part = self.job.request["parts"][name]
        source = artefacts.unpack(self.job.root, part["artefact"], folder)["source"]
        if (locked := part["hashes"].get(source["name"], source["sha256"])) != source["sha256"]:
            evidence = [
                f"its SHA-256 was {source['sha256']}, not the expected {locked}",
                f"delete {part['artefact']} from the caches, or run `labrig lock --upgrade {name}`",
            ]
            raise JobError(f"the stored build of {name} is of another {source['name']} than the lock's", evidence)
        self.add_part(name, source["name"], sha256=source["sha256"], artefact=part["artefact"])

    def seal(self) -> None:
        """From here on nothing is added but the record, and the build account can change nothing."""
        system.reclaim(self.folder)
        (self.folder / "kit.zip").unlink(missing_ok=True)
        shutil.copyfile(kit(), self.folder / "kit.zip")
        launchers.write_entries(self.folder, self.record)
        replace_text(self.folder / HOLD, "")

    def prove(self, name: str) -> None:
        part = self.record["parts"][name]
        if not part["proof"]:
            return
        self.job.phase(f"proving {name}")
        checks = part["checks"] = proving.prove(self.folder, self.record, name, self.job.request["path"], self.job.note)
        if failed := [check for check in checks if not check["passed"]]:
            evidence = [line for check in failed for line in f"{check['name']}: {check['message']}".splitlines()]
            if all(check.get("deferred") for check in failed):
                raise JobError(f"the proof of {name} must wait", evidence, "deferred")
            if str(part["source"]).endswith(".whl") and not self.job.request["parts"][name].get("has_a_fallback"):
                evidence.append(f"it is the wheel {part['source']}; naming a tree or a ref as its source compiles it")
            raise JobError(f"the proof of {name} failed", evidence)

    def switch(self) -> None:
        self.record |= {
            "files": fingerprints(self.folder),
            "commands": _commands(self.folder),
            "proved": int(time.time()),
        }
        integrity.write_list(self.folder)
        write_json(self.folder / RECORD, self.record)
        _end_candidacy(self.folder)
        system.flush(self.folder)
        make_live(self.job, self.folder)


@contextmanager
def candidate(job: Job) -> Iterator[Candidate]:
    """Unless it has been proved by the end, it is removed."""
    root, environment, slot = job.root, job.request["environment"], job.request["slot"]
    for folder in layout.folders_of(root, environment, slot):
        _end_candidacy(folder)  # of a job that was killed
    number = 1 + max(map(layout.number_of, layout.folders_of(root, environment, slot)), default=0)
    folder = root / "generations" / environment / f"{slot}-{number}"
    replace_text(_mark_of(folder), "")
    try:
        yield Candidate(job, system.lend(folder))
    finally:
        _end_candidacy(folder)
        with suppress(OSError):
            folder.parent.rmdir()


def _mark_of(folder: Path) -> Path:
    """The record that labrig has begun this folder. It lies outside, since uv makes an environment in an empty one."""
    return folder.with_name(f".{folder.name}.unfinished")


def _end_candidacy(folder: Path) -> None:
    if _mark_of(folder).exists():
        if not (folder / RECORD).exists():
            remove(folder)
        if (folder / RECORD).exists() or not folder.exists():
            _mark_of(folder).unlink()


def make_live(job: Job, folder: Path) -> None:
    name = f"{job.request['environment']}/{folder.name}"
    _switch(job, job.request["slot"], name)
    job.phase(f"{name} is live")
    pruning.prune(job, job.request["slot"], job.request["keep"])


def tidy(job: Job) -> None:
    """Retire slots, and write the launchers and the lists of those that remain."""
    root, environment = job.root, job.request["environment"]
    for slot in job.request["retire"]:
        _switch(job, slot, None)
        pruning.prune(job, slot, job.request["keep"] - 1)
    for folder in layout.live(root, environment).values():
        integrity.provide_list(folder)
    launchers.write(root, environment, layout.live_records(root, environment))


def point(root: Path, pointer: str, name: str | None) -> None:
    if name:
        replace_text(root / "live" / pointer, name + "\n")
    else:
        (root / "live" / pointer).unlink(missing_ok=True)
    environment = pointer.partition("/")[0]
    launchers.write(root, environment, layout.live_records(root, environment))


def _switch(job: Job, slot: str, name: str | None) -> None:
    """A repair is no change to undo, and a generation that has lost its record is none to go back to."""
    root, pointer = job.root, f"{job.request['environment']}/{slot}"
    before = layout.pointed_at(root, pointer)
    old, new = (layout.inputs_of(root / "generations" / it) if it else None for it in (before, name))
    if old != new and (old or not before):
        History(root).note(job.request["run"], pointer, before)
    point(root, pointer, name)


def fingerprints(folder: Path) -> dict[str, str]:
    found = {}
    for path in (path for pattern in _WATCHED for path in folder.glob(pattern) if path.name != "__pycache__"):
        status = path.lstat()
        mode = system.mode_of(status)
        found[path.relative_to(folder).as_posix()] = (
            f"{mode} {status.st_size} {int(status.st_mtime)}" if mode[0] == "-" else mode[0]
        )
    return found


def _commands(folder: Path) -> list[str]:
    return sorted(path.name.removesuffix(system.PROGRAM_SUFFIX) for path in system.programs_in(folder))
