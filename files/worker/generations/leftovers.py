"""Deletes the stored builds, worker zips and job folders that nothing needs any more."""

import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from labrig.shared.files import KEY, read_json, remove_known
from worker import system
from worker.build import artefacts
from worker.resources import worker_zip

# A build that never went live, and the job that failed, may belong to a plan that is still being fixed.
_ABANDONED_SECONDS = 14 * 24 * 3600
# A controller that has lost its connection comes back for the job's result.
_DONE_SECONDS = 3600
_JOB_FILES = ("request.json", "status.json", "output", "claim.json", "claim.lock", "lock", "starting")


def clear(root: Path, needed: Collection[str], just_pruned: Collection[str]) -> None:
    """Delete leftovers, ignoring errors so that no switch fails. `just_pruned` are the builds of pruned generations."""
    with suppress(OSError):
        for name, stored_at in artefacts.stored(root).items():
            if name not in needed and (name in just_pruned or time.time() - stored_at > _ABANDONED_SECONDS):
                artefacts.discard(root, name)

        jobs = [lock.parent for lock in root.glob("jobs/*/lock") if lock.with_name("starting").is_file()]
        running = [folder for folder in jobs if system.is_locked(folder / "lock")]
        for folder in jobs:
            seconds = _DONE_SECONDS if read_json(folder / "status.json").get("state") == "done" else _ABANDONED_SECONDS
            if folder not in running and time.time() - folder.stat().st_mtime > seconds:
                remove_known(folder, _JOB_FILES)

        # A generation has its own copy. A job that waits may run from an older zip, and a later run follows this
        # job with a newer zip.
        for zip_file in root.glob(f"lib/kit-{KEY}.zip") if len(running) == 1 else ():
            if zip_file.stat().st_mtime < worker_zip().stat().st_mtime:
                zip_file.unlink()
