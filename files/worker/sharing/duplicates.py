"""Replaces a new generation's files by links to the identical files of other generations."""

import filecmp
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from worker import file_lists, system
from worker.generations import integrity
from worker.sharing import sealed
from worker.sharing.sealed import Sealed


def share_identical(root: Path, folder: Path, in_packages: Collection[str] = ()) -> None:
    """Share the files of a reclaimed folder, and record the hashes of the files that are not `in_packages`.

    A program stays the generation's own, because a program that runs marks its generation as in use.
    """
    files = file_lists.files_in(folder)
    others = integrity.shareable_hashes(folder, (name for name in files if name not in in_packages))
    file_lists.write_digests(folder / integrity.OTHER_FILES, others)
    programs = {path.relative_to(folder).as_posix() for path in system.programs_in(folder)}
    may_link = system.is_administrator()
    sources = sealed.generations(root)
    if not sources or not sealed.is_free(folder / integrity.OTHER_FILES, folder, may_link=may_link):
        return
    for name, status in files.items():
        if "/" in name and status.st_size and name not in programs:
            path = f"{folder}/{name}"
            if source := next((source for source in sources if _has(source, name, path, status)), None):
                source.prepare()
                _replace(path, f"{source.folder}/{source.own_name(name)}", may_link)


def _has(source: Sealed, name: str, path: str, status: os.stat_result) -> bool:
    own_name = source.own_name(name)
    found = source.untouched(own_name)
    if not found or (found.st_size, found.st_mode) != (status.st_size, status.st_mode):
        return False
    return filecmp.cmp(path, f"{source.folder}/{own_name}", shallow=False)


def _replace(path: str, identical: str, may_link: bool) -> None:
    draft = f"{path}.labrig-draft"
    try:
        sealed.share(identical, draft, may_link=may_link)
        os.replace(draft, path)
    except OSError:  # the file only stays a copy
        with suppress(OSError):
            os.unlink(draft)
