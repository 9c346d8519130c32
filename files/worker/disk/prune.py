"""Finds and deletes what is not live, not in use, and not needed for a rollback.

This is not a job, because a job writes its status and log to a disk that may be full.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from labrig.shared.files import Json, remove
from labrig.shared.paths import RECORD, SENT_WHEELS, stored_build
from labrig.shared.records import Prunable, PruneList
from worker import file_lists, system
from worker.build import artefacts, work_dirs
from worker.disk import usage
from worker.generations import layout, leftovers, pruning


class _Item(NamedTuple):
    """Something that can be deleted. `part` is the part of the disk that `labrig status` counts it in."""

    part: str
    name: str
    statuses: Iterable[os.stat_result]
    delete: Callable[[], object]


def preview(root: str, *rollback_targets: str) -> PruneList:
    """Return what `prune` would free and keep, and change nothing."""
    top, deletions = Path(root), usage.Deletions()
    kept = _kept(top, rollback_targets, dry=True)
    is_busy = bool(leftovers.running_jobs(top))
    items = _items(top, kept, is_busy=is_busy)
    free = [Prunable(part=item.part, name=item.name, bytes=deletions.add(item.statuses)) for item in items]
    return PruneList(free=free, keep={_name_of(folder): why for folder, why in kept.items()}, is_busy=is_busy)


def prune(root: str, *rollback_targets: str) -> Json:
    top = Path(root)
    (top / "jobs").mkdir(exist_ok=True)
    with system.waiting_for(top / "jobs" / "lock", lambda: None):
        items = _items(top, _kept(top, rollback_targets, dry=False), is_busy=bool(leftovers.running_jobs(top)))
        for item in reversed(list(items)):  # generations go last, since each leaves a few new files
            item.delete()
    return {}


def _kept(root: Path, rollback_targets: Collection[str], *, dry: bool) -> dict[Path, str]:
    """Return the generations that stay, each with the reason."""
    kept = {}
    for folder in _generations(root):
        if folder in layout.live(root, folder.parent.name).values():
            kept[folder] = "it is live"
        elif _name_of(folder) in rollback_targets:
            kept[folder] = "`labrig rollback` goes back to it"
        elif pruning.is_in_use(root, folder, dry=dry):
            kept[folder] = "a process, a service or a personal environment uses it"
    return kept


def _generations(root: Path) -> list[Path]:
    folders = (folder for folder in root.glob("generations/*/*") if re.fullmatch(r".+-[0-9]+", folder.name))
    return pruning.unpruned(sorted(folders, key=lambda folder: (folder.parent, layout.number_of(folder))))


def _items(root: Path, kept: Collection[Path], *, is_busy: bool) -> Iterator[_Item]:
    """Yield what can be deleted. While another job runs, that job could need any build, source or cached package."""
    old = [folder for folder in _generations(root) if folder not in kept]
    yield from (_generation(root, folder) for folder in old)
    if is_busy:
        return
    for marker in root.glob("generations/*/.*.unfinished"):
        if not ((folder := marker.with_name(marker.stem[1:])) / RECORD).exists() and folder not in old:
            yield _paths("earlier", f"the unfinished {_name_of(folder)}", [folder, marker])
    for name in leftovers.unneeded_builds(root, pruning.builds_in(kept), pruning.builds_in(old)):
        files = [root / path for path in stored_build(name)]
        yield _Item("builds", f"the stored build {name}", _below(files), partial(artefacts.discard, root, name))
    for folder in work_dirs.state_folders(root):
        folders = dict.fromkeys([work_dirs.build_folder_of(folder), folder])
        yield _paths("work", f"the unfinished build {folder.name}", folders)
    if sources := leftovers.sources(root):
        yield _paths("sources", "the downloaded sources", sources)
    if cached := [*leftovers.uv_folders(root), *root.glob(f"{SENT_WHEELS}/*.whl*")]:
        yield _paths("cache", "the cached packages", cached)


def _generation(root: Path, folder: Path) -> _Item:
    def delete() -> None:
        pruning.delete(folder)
        pruning.forward_commands(root, folder.parent.name, folder.name.rpartition("-")[0])

    listed = file_lists.listed(folder)  # the files that users have added stay
    entries = usage.statuses_in(folder)
    statuses = (status for name, status in entries if not listed or name in listed or file_lists.is_bytecode(name))
    return _Item("earlier", _name_of(folder), statuses, delete)


def _paths(part: str, name: str, paths: Collection[Path]) -> _Item:
    def delete() -> None:
        for path in paths:
            if path.is_dir():
                remove(path)
            else:
                path.unlink(missing_ok=True)

    return _Item(part, name, _below(paths), delete)


def _below(paths: Iterable[Path]) -> Iterator[os.stat_result]:
    return (status for path in paths for _, status in usage.statuses_in(path))


def _name_of(generation: Path) -> str:
    return f"{generation.parent.name}/{generation.name}"
