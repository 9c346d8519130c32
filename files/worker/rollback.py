"""Going back to generations that were live before, and forward again to those that a rollback has left."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from worker import generations, integrity, layout, services
from worker.history import History
from worker.job import Job, JobError
from worker.storage import Json, read_json, write_json


def roll_back(job: Job) -> None:
    """Nothing moves unless all can. The hold comes first, so that no deploy undoes half a rollback."""
    root, moves = job.root, job.request["moves"]
    for move in moves:
        if layout.pointed_at(root, move["pointer"]) != move["from"]:
            raise JobError("a job of an earlier run has changed the host meanwhile", state="deferred")
        if move["to"] and (damage := integrity.damage(root / "generations" / move["to"])):
            raise JobError(f"{move['to']} is damaged, so nothing was switched", damage[:5])
        if move["to"] and (failures := _failed_proofs(job, root / "generations" / move["to"])):
            raise JobError(f"{move['to']} no longer passes its proof, so nothing was switched", failures)
    history = History(root)
    write_json(_hold(root), job.request["hold"])
    for move in moves:
        generations.point(root, move["pointer"], move["to"])
        job.phase(f"{move['to']} is live" if move["to"] else f"{move['from']} is no longer live")
    history.go_back(job.request["changes_left"], {move["pointer"]: move["from"] for move in moves})
    services.follow_rollback(job, {move["from"]: move["to"] for move in moves})


def release(job: Job) -> None:
    _hold(job.root).unlink(missing_ok=True)


def reusing(install: Callable[[Job], None]) -> Callable[[Job], None]:
    """Install, unless a rollback has left the very generation that is asked for."""

    def work(job: Job) -> None:
        for name in History(job.root).undone(f"{job.request['environment']}/{job.request['slot']}"):
            folder = job.root / "generations" / name
            record = read_json(folder / layout.RECORD)
            if _is_asked_for(record, job.request) and _is_intact(folder, record) and not _failed_proofs(job, folder):
                job.phase(f"{name} is still there, and is used again")
                generations.make_live(job, folder)
                return
        install(job)

    return work


def _hold(root: Path) -> Path:
    return root / "live" / ".hold.json"


def _is_asked_for(record: Json, request: Json) -> bool:
    """The key does not cover what the lock says."""
    versions, hashes = request.get("locked", {}), request.get("hashes", {})
    return (
        record.get("key") == request["key"]
        and not record.get("left_out")
        and all(versions.get(name, version) == version for name, version in record.get("packages", {}).items())
        and not any(
            set(digests).isdisjoint(hashes.get(index, {}).get(package, digests))
            for index, files in record.get("hashes", {}).items()
            for package, digests in files.items()
        )
    )


def _is_intact(folder: Path, record: Json) -> bool:
    return generations.fingerprints(folder) == record["files"] and not integrity.damage(folder)


def _failed_proofs(job: Job, folder: Path) -> list[str]:
    """By the generation's own kit, which knows its record. It was proved once, so a full GPU does not hold it up."""
    failures = []
    for name, part in read_json(folder / layout.RECORD)["parts"].items():
        if not part["proof"]:
            continue
        job.phase(f"proving {name} in {folder.name}")
        command = [sys.executable, "-ISB", str(folder / "kit.zip"), "prove", str(folder), name]
        env = os.environ | {"PATH": job.request["path"]}
        done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if done.returncode:
            return done.stderr.decode("utf-8", "replace").splitlines()[-3:] or [f"the proof of {name} did not run"]
        for check in json.loads(done.stdout.splitlines()[-1])["checks"]:
            if check.get("deferred"):
                job.phase(f"the GPU has no room for {check['name']}, so its earlier proof stands")
            elif not check["passed"]:
                failures += f"{check['name']}: {check['message']}".splitlines()
    return failures
