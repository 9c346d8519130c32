"""Reads the requirements of an application's source trees from their archives."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from labrig.errors import HostError
from labrig.fetch import archives
from labrig.fetch.indexes import Indexes
from labrig.locking.source_cache import SourceCache
from labrig.shared import requirements
from labrig.shared.checkouts import Checkout, Tree

FileReader = Callable[[str], bytes | None]


class Requirements(NamedTuple):
    """The requirement lines of a checkout."""

    lines: list[str]
    is_complete: bool  # false if a host will find more, in a file that a patch changes or behind a bare URL


def checkout_requirements(checkout: Checkout, source_cache: SourceCache, indexes: Indexes) -> Requirements:
    per_tree = [_tree_requirements(tree, source_cache, indexes) for tree in checkout.trees if tree.requirements_files]
    lines = [*checkout.packages, *(line for tree in per_tree for line in tree.lines)]
    return Requirements(lines, all(tree.is_complete for tree in per_tree))


def _tree_requirements(tree: Tree, source_cache: SourceCache, indexes: Indexes) -> Requirements:
    if any(edit.file in tree.requirements_files for patch in tree.patches for edit in patch.edits):
        return Requirements([], is_complete=False)
    archive = archives.source_archive(tree.source) if tree.source.local else source_cache.get(tree.source, indexes)[0]
    try:
        with _open_archive(archive) as read_file:
            lines = [
                line for file in tree.requirements_files for line in requirements.read(file, tree.ignored, read_file)
            ]
    except (tarfile.TarError, zipfile.BadZipFile):
        raise HostError(f"{tree.source.name} is not an archive") from None
    named = list(filter(_has_a_name, lines))
    return Requirements(named, is_complete=named == lines)


@contextmanager
def _open_archive(archive: Path) -> Iterator[FileReader]:
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            members = _strip_top_folder([member.name for member in tar if member.isfile()])
            yield lambda name: file.read() if name in members and (file := tar.extractfile(members[name])) else None
    else:
        with zipfile.ZipFile(archive) as zipped:
            members = _strip_top_folder([member.filename for member in zipped.infolist() if not member.is_dir()])
            yield lambda name: zipped.read(members[name]) if name in members else None


def _strip_top_folder(members: list[str]) -> dict[str, str]:
    """Map each path within the tree to its archive member. As on a host, a single top folder is stripped."""
    paths = {PurePosixPath(member).parts: member for member in members}
    is_wrapped = len({path[0] for path in paths}) == 1 and all(path[1:] for path in paths)
    return {"/".join(path[1:] if is_wrapped else path): member for path, member in paths.items()}


def _has_a_name(line: str) -> bool:
    try:
        Requirement(line)
    except InvalidRequirement:
        return False
    return True
