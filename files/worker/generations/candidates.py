"""Makes a generation at its final path, proves it, and makes it live with one rename."""

import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.files import remove, replace_text, write_json
from labrig.shared.paths import IN_USE_LOCK, PATCHED, RECORD, WORKER_ZIP
from labrig.shared.records import RECORD_FORMAT, Check, GenerationRecord, PartRecord, ProofRecord, not_proved
from labrig.shared.requests import GenerationRequest, Request, WriteLaunchers
from worker import system
from worker.build import artefacts
from worker.generations import integrity, launchers, layout, proving, pruning
from worker.generations.history import History
from worker.job import Job
from worker.resources import worker_zip
from worker.sharing import mending

_WATCHED = (*system.WATCHED, WORKER_ZIP, PATCHED)
# A proof that has loaded torch and CUDA takes up to 3 GB of memory.
_PROOFS_AT_ONCE = 3


class Candidate:
    """A generation that is not live yet. It has a record only once it is proved."""

    def __init__(self, job: Job[GenerationRequest], folder: Path) -> None:
        self.job, self.folder = job, folder
        self.record = GenerationRecord(format=RECORD_FORMAT, key=job.request.key, env=job.request.env, parts={})
        self.record |= {"cpu_flags": [], "search_path": [], "has_python": False, "worker_python": sys.executable}
        self._checks: dict[str, list[Check]] = {}

    def add_part(self, name: str, details: PartRecord) -> None:
        part = self.job.request.parts[name]
        chosen = PartRecord(version=part.version, variant=part.variant, pin=part.pin, asked=part.asked)
        self.record["parts"][name] = chosen | {"proof": part.proof, "patch_keys": part.patch_keys} | details

    def add_build(self, name: str, folder: Path) -> None:
        """Unpack a part's artefact into `folder`."""
        part = self.job.request.parts[name]
        source = artefacts.unpack(self.job.root, part.artefact, folder)["source"]
        if (locked := part.hashes.get(source["name"], source["sha256"])) != source["sha256"]:
            evidence = [
                f"its SHA-256 was {source['sha256']}, not the expected {locked}",
                f"delete {part.artefact} from the caches, or run `labrig lock --upgrade {name}`",
            ]
            raise JobError(
                f"the stored build of {name} was made from a copy of {source['name']} that does not match labrig.lock",
                evidence,
            )
        self.add_part(name, {"source": source["name"], "sha256": source["sha256"], "artefact": part.artefact})

    def add_proof_options(self, name: str, **options: object) -> None:
        part = self.record["parts"][name]
        if proof := part["proof"]:
            part["proof"] = proof | {"options": proof["options"] | options}

    def seal(self) -> None:
        """Add the last files, and take write access from the build account. Only the record is added afterwards."""
        system.reclaim(self.folder)
        (self.folder / WORKER_ZIP).unlink(missing_ok=True)
        shutil.copyfile(worker_zip(), self.folder / WORKER_ZIP)
        launchers.write_entries(self.folder, self.record)
        replace_text(self.folder / IN_USE_LOCK, "")

    def prove_side_by_side(self, names: Iterable[str]) -> None:
        """Run some parts' proofs at once, and keep the checks for `prove`."""
        proofs = {name: proof for name in names if (proof := self.record["parts"][name]["proof"])}
        if len(proofs) < 2:
            return
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _PROOFS_AT_ONCE)) as pool:
            for name in proofs:
                self.job.phase(f"proving {name}")
            found = dict(zip(proofs, pool.map(self._run, proofs.values()), strict=True))
        self._checks |= {name: checks for name, checks in found.items() if not proving.may_have_lacked_room(checks)}

    def _run(self, proof: ProofRecord) -> list[Check]:
        return proving.prove(self.folder, self.record, proof, self.job.settings.path, self.job.note)

    def prove(self, name: str) -> None:
        part = self.record["parts"][name]
        if not (proof := part["proof"]):
            return
        if name not in self._checks:
            self.job.phase(f"proving {name}")
        checks = part["checks"] = self._checks.pop(name, []) or self._run(proof)
        if failed := [check for check in checks if not check["passed"]]:
            evidence = proving.evidence_of(failed)
            if all(check.get("deferred") for check in failed):
                raise JobError(f"the proof of {name} must wait", evidence, "deferred")
            if str(part["source"]).endswith(".whl") and not self.job.request.parts[name].has_a_fallback:
                evidence.append(
                    f"{name} came from the wheel {part['source']}; "
                    "to compile it instead, set its source to a source folder or a git ref"
                )
            raise JobError(f"the proof of {name} failed", evidence)
        for line in not_proved(checks):
            self.job.phase(f"not proved for {name}: {line}")

    def switch(self) -> None:
        commands = sorted(path.name.removesuffix(system.PROGRAM_SUFFIX) for path in system.programs_in(self.folder))
        self.record |= {"files": fingerprints(self.folder), "commands": commands, "proved": int(time.time())}
        integrity.write_list(self.folder)
        write_json(self.folder / RECORD, self.record)
        _clean_up_unfinished(self.folder)
        system.flush(self.folder)
        make_live(self.job, self.folder)
        if self.job.settings.has_damage:
            mending.mend_others(self.job, self.folder)


@contextmanager
def candidate(job: Job[GenerationRequest]) -> Iterator[Candidate]:
    """Yield a new generation, and remove it afterwards unless it has been proved."""
    root, environment, slot = job.root, job.request.environment, job.request.slot
    for folder in layout.folders_of(root, environment, slot):
        _clean_up_unfinished(folder)  # a killed job may have left the folder
    number = 1 + max(map(layout.number_of, layout.folders_of(root, environment, slot)), default=0)
    folder = root / "generations" / environment / f"{slot}-{number}"
    replace_text(_unfinished_marker(folder), "")
    try:
        yield Candidate(job, system.grant_folder(folder))
    finally:
        _clean_up_unfinished(folder)
        with suppress(OSError):
            folder.parent.rmdir()


def _unfinished_marker(folder: Path) -> Path:
    """Return the marker of an unfinished generation. It is outside, since uv needs an empty folder for a venv."""
    return folder.with_name(f".{folder.name}.unfinished")


def _clean_up_unfinished(folder: Path) -> None:
    if _unfinished_marker(folder).exists():
        if not (folder / RECORD).exists():
            remove(folder)
        if (folder / RECORD).exists() or not folder.exists():
            _unfinished_marker(folder).unlink()


def make_live(job: Job[GenerationRequest], folder: Path) -> None:
    environment, slot = job.request.environment, job.request.slot
    name = f"{environment}/{folder.name}"
    _switch(job, f"{environment}/{slot}", name)
    job.phase(f"{name} is live")
    pruning.prune(job, environment, slot, job.settings.keep_generations)


def write_launchers(job: Job[WriteLaunchers]) -> None:
    """Retire slots, and write the launchers and file lists of the remaining slots."""
    root, environment = job.root, job.request.environment
    for slot in job.request.retire:
        _switch(job, f"{environment}/{slot}", None)
        pruning.prune(job, environment, slot, job.settings.keep_generations - 1)
    for folder in layout.live(root, environment).values():
        integrity.ensure_file_list(folder)
    launchers.write(root, environment)


def set_pointer(root: Path, pointer: str, name: str | None) -> None:
    if name:
        replace_text(root / "live" / pointer, name + "\n")
    else:
        (root / "live" / pointer).unlink(missing_ok=True)
    launchers.write(root, environment=pointer.partition("/")[0])


def _switch(job: Job[Request], pointer: str, name: str | None) -> None:
    """Set a pointer, and record the change for rollback.

    A repair is not recorded, and neither is a switch away from a generation that has lost its record.
    """
    root = job.root
    before = layout.pointed_at(root, pointer)
    old, new = (layout.inputs_of(root / "generations" / target) if target else None for target in (before, name))
    if old != new and (old or not before):
        History(root).record_switch(job.settings.run, pointer, before)
    set_pointer(root, pointer, name)


def fingerprints(folder: Path) -> dict[str, str]:
    paths = (path for pattern in _WATCHED for path in folder.glob(pattern) if path.name != "__pycache__")
    return {path.relative_to(folder).as_posix(): layout.fingerprint(path.lstat()) for path in paths}
