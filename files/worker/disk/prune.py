"""Finds and deletes what is not live, not in use, and not needed for a rollback."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from labrig.shared.files import remove
from labrig.shared.paths import RECORD, SENT_WHEELS, stored_build
from labrig.shared.records import Prunable, PruneList
from labrig.shared.requests import Prune, Request
from worker import file_lists
from worker.build import artefacts, work_dirs
from worker.disk import usage
from worker.generations import layout, leftovers, pruning
from worker.job import Job


class _Item(NamedTuple):
    """Something that can be deleted. `part` is the part of the disk that `labrig status` counts it in."""

    part: str
    name: str
    statuses: Iterable[os.stat_result]
    delete: Callable[[Job[Request]], object]


def preview(root: str, *rollback_targets: str) -> PruneList:
    """Return what `prune` would free and keep, and change nothing."""
    top, deletions = Path(root), usage.Deletions()
    kept = _kept(top, rollback_targets, dry=True)
    is_busy = bool(leftovers.running_jobs(top))
    items = _items(top, kept, is_busy=is_busy)
    free = [Prunable(part=item.part, name=item.name, bytes=deletions.add(item.statuses)) for item in items]
    return PruneList(free=free, keep={_name_of(folder): why for folder, why in kept.items()}, is_busy=is_busy)


def prune(job: Job[Prune]) -> None:
    kept = _kept(job.root, job.request.rollback_targets, dry=False)
    for item in list(_items(job.root, kept, is_busy=leftovers.running_jobs(job.root) != [job.folder])):
        job.phase(f"deleting {item.name}")
        item.delete(job)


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
    yield from map(_generation, old)
    if is_busy:
        return
    for marker in root.glob("generations/*/.*.unfinished"):
        if not ((folder := marker.with_name(marker.stem[1:])) / RECORD).exists() and folder not in old:
            yield _paths("earlier", f"the unfinished {_name_of(folder)}", [folder, marker])
    for name in leftovers.unneeded_builds(root, pruning.builds_in(kept), pruning.builds_in(old)):
        files = [root / path for path in stored_build(name)]
        yield _Item("builds", f"the stored build {name}", _below(files), _discarding(name))
    for folder in work_dirs.state_folders(root):
        folders = dict.fromkeys([work_dirs.build_folder_of(folder), folder])
        yield _paths("work", f"the unfinished build {folder.name}", folders)
    if sources := leftovers.sources(root):
        yield _paths("sources", "the downloaded sources", sources)
    if cached := [*leftovers.uv_folders(root), *root.glob(f"{SENT_WHEELS}/*.whl*")]:
        yield _paths("cache", "the cached packages", cached)


def _generation(folder: Path) -> _Item:
    def delete(job: Job[Request]) -> None:
        pruning.delete(job, folder)
        pruning.forward_commands(job.root, folder.parent.name, folder.name.rpartition("-")[0])

    listed = file_lists.listed(folder)  # the files that users have added stay
    entries = usage.statuses_in(folder)
    statuses = (status for name, status in entries if not listed or name in listed or file_lists.is_bytecode(name))
    return _Item("earlier", _name_of(folder), statuses, delete)


def _discarding(artefact: str) -> Callable[[Job[Request]], None]:
    return lambda job: artefacts.discard(job.root, artefact)


def _paths(part: str, name: str, paths: Collection[Path]) -> _Item:
    def delete(_: Job[Request]) -> None:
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
