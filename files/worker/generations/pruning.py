"""Deletes the generations that are no longer kept, unless something uses them.

Users record a generation's paths in kernels, cron jobs and IDEs. So its commands stay, and run the live commands.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from labrig.shared.files import read_record, replace_text
from labrig.shared.paths import IN_USE_LOCK, RECORD
from labrig.shared.records import ServiceDefinition
from labrig.shared.requests import Request
from worker import file_lists, system
from worker.generations import integrity, launchers, layout, leases, leftovers
from worker.generations.history import History
from worker.job import Job

PRUNED = "pruned"
_NOTICE = "labrig has deleted this generation. The commands here start those of the live generation.\n"


def prune(job: Job[Request], environment: str, slot: str, keep: int) -> None:
    root = job.root
    builds_before, live = builds_in(root.glob("generations/*/*")), layout.live(root, environment).get(slot)
    kept = [folder for folder in _by_priority(root, environment, slot, live)[:keep] if (folder / RECORD).exists()]
    for folder in unpruned(layout.folders_of(root, environment, slot)):
        if folder not in (live, *kept) and not is_in_use(root, folder) and (unlisted := delete(folder)):
            more = f" and {len(unlisted) - 1} more" * (len(unlisted) > 1)
            job.phase(
                f"deleted {folder.name}, except for files that labrig did not create: {folder / unlisted[0]}{more}"
            )
    forward_commands(root, environment, slot)
    needed = builds_in(root.glob("generations/*/*")) | set(job.settings.planned_builds)
    leftovers.clear(root, needed, builds_before)


def unpruned(folders: Iterable[Path]) -> list[Path]:
    return [folder for folder in folders if _was_made_by_labrig(folder) and not (folder / PRUNED).exists()]


def forward_commands(root: Path, environment: str, slot: str) -> None:
    live = layout.live(root, environment).get(slot)
    for folder in filter(_was_made_by_labrig, layout.folders_of(root, environment, slot)):
        if live and (folder / PRUNED).exists():
            added = system.forward_commands(folder, live, launchers.folder_of(root, environment))
            file_lists.write(folder, {*file_lists.listed(folder), *added})


def _was_made_by_labrig(folder: Path) -> bool:
    return not folder.is_symlink() and ((folder / file_lists.LIST).exists() or "files" in layout.record_of(folder))


def delete(folder: Path) -> list[str]:
    """Delete a generation, and return the names of the files that stay because labrig did not make them."""
    integrity.ensure_file_list(folder)
    (folder / RECORD).unlink(missing_ok=True)
    unlisted = file_lists.remove_listed(folder)
    left = {name for name in file_lists.listed(folder) if os.path.lexists(folder / name)}
    file_lists.write(folder, {*left, PRUNED})
    replace_text(folder / PRUNED, _NOTICE)
    return unlisted


def is_in_use(root: Path, folder: Path, *, dry: bool = False) -> bool:
    served = {read_record(file, ServiceDefinition).get("generation") for file in root.glob("services/*/private/*.json")}
    if f"{folder.parent.name}/{folder.name}" in served:
        return True
    is_locked = (folder / IN_USE_LOCK).exists() and system.is_locked(folder / IN_USE_LOCK)
    return is_locked or leases.is_leased(root, folder, dry=dry)


def _by_priority(root: Path, environment: str, slot: str, live: Path | None) -> list[Path]:
    """Return generations, most worth keeping first: the live one, rollback targets, the rest, and then duplicates."""
    present = [path for path in layout.folders_of(root, environment, slot) if path == live or layout.inputs_of(path)]
    earlier = [root / "generations" / name for name in History(root).earlier(f"{environment}/{slot}")]
    wanted = [path for path in (live, *earlier) if path and path in present]
    inputs = {path: layout.inputs_of(path) for path in present}
    for path in present:
        if inputs[path] not in map(inputs.get, wanted):
            wanted.append(path)
    return list(dict.fromkeys(wanted + present))


def builds_in(generations: Iterable[Path]) -> set[str]:
    records = map(layout.record_of, generations)
    return {part["artefact"] for record in records for part in record.get("parts", {}).values() if "artefact" in part}
