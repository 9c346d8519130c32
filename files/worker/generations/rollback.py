"""Rolls back to generations that were live before, and reuses the generations that a rollback has left."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from labrig.shared.errors import JobError
from labrig.shared.files import write_json
from labrig.shared.paths import WORKER_ZIP
from labrig.shared.records import GenerationRecord, releases_with_other_files
from labrig.shared.requests import GenerationRequest, PackagesRequest, Request, RollBack
from worker import services
from worker.generations import candidates, integrity, layout, proving
from worker.generations.history import History
from worker.job import Job

R = TypeVar("R", bound=GenerationRequest)
_HOLD_FILE = "live/.hold.json"


def roll_back(job: Job[RollBack]) -> None:
    """Move every pointer, or none. The hold is written first, so that no deploy undoes half a rollback."""
    root, moves = job.root, job.request.moves
    for move in moves:
        if layout.pointed_at(root, move.pointer) != move.live:
            raise JobError(
                "a job from an earlier run changed the host in the meantime; run `labrig rollback` again",
                state="deferred",
            )
        if move.earlier and (damage := integrity.damage(root / "generations" / move.earlier)):
            raise JobError(f"{move.earlier} is damaged, so nothing was switched", damage[:5])
        if move.earlier and (failures := _failed_proofs(job, root / "generations" / move.earlier)):
            raise JobError(f"{move.earlier} no longer passes its proof, so nothing was switched", failures)
    history = History(root)
    write_json(root / _HOLD_FILE, job.request.hold)
    for move in moves:
        candidates.set_pointer(root, move.pointer, move.earlier)
        job.phase(f"{move.earlier} is live" if move.earlier else f"{move.live} is no longer live")
    history.go_back(job.request.changes_left, {move.pointer: move.live for move in moves})
    services.follow_rollback(job, {move.live: move.earlier for move in moves})


def end_hold(job: Job[Request]) -> None:
    (job.root / _HOLD_FILE).unlink(missing_ok=True)


def reusing(install: Callable[[Job[R]], None]) -> Callable[[Job[R]], None]:
    """Wrap `install`, so that it is skipped if a rollback has left the same generation that is requested."""

    def work(job: Job[R]) -> None:
        for name in History(job.root).undone(f"{job.request.environment}/{job.request.slot}"):
            folder = job.root / "generations" / name
            record = layout.record_of(folder)
            if _is_asked_for(record, job.request) and _is_intact(folder, record) and not _failed_proofs(job, folder):
                job.phase(f"{name} is still on the host, and is used again")
                candidates.make_live(job, folder)
                return
        install(job)

    return work


def _is_asked_for(record: GenerationRecord, request: GenerationRequest) -> bool:
    """Return whether a generation has the request's key, and the locked versions and files, which no key covers."""
    packages = request if isinstance(request, PackagesRequest) else PackagesRequest()
    return (
        record.get("key") == request.key
        and not record.get("left_out")
        and all(packages.locked.get(name, version) == version for name, version in record.get("packages", {}).items())
        and not releases_with_other_files(record.get("hashes", {}), packages.hashes)
    )


def _is_intact(folder: Path, record: GenerationRecord) -> bool:
    return candidates.fingerprints(folder) == record["files"] and not integrity.damage(folder)


def _failed_proofs(job: Job[Request], folder: Path) -> list[str]:
    """Run a generation's proofs with its own worker zip, which understands its record, and return the failures.

    The generation was proved once, so a full GPU is not a failure.
    """
    failures = []
    for name, part in layout.record_of(folder)["parts"].items():
        if not part["proof"]:
            continue
        job.phase(f"proving {name} in {folder.name}")
        command = [sys.executable, "-ISB", str(folder / WORKER_ZIP), "prove", str(folder), name]
        env = os.environ | {"PATH": job.settings.path}
        done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if done.returncode:
            return done.stderr.decode("utf-8", "replace").splitlines()[-3:] or [f"the proof of {name} did not run"]
        for check in json.loads(done.stdout.splitlines()[-1])["checks"]:
            if check.get("deferred"):
                job.phase(f"the GPU has too little free memory for {check['name']}, so the earlier proof is trusted")
            elif not check["passed"]:
                failures += proving.evidence_of([check])
    return failures
