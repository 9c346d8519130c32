"""What an application's source trees require, read from their archives."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from labrig.errors import HostError
from labrig.fetch import archives
from labrig.locking.index import Indexes
from labrig.locking.source_cache import SourceCache
from labrig.shared import requirements
from labrig.shared.checkouts import Checkout, Tree

Contents = Callable[[str], bytes | None]


class Required(NamedTuple):
    """It is not `whole` if a host will find more: in a file that a patch changes, or behind a bare URL."""

    lines: list[str]
    whole: bool


def required_by(checkout: Checkout, source_cache: SourceCache, indexes: Indexes) -> Required:
    each = [_of_tree(tree, source_cache, indexes) for tree in checkout.trees if tree.requirements]
    return Required([*checkout.packages, *(line for it in each for line in it.lines)], all(it.whole for it in each))


def _of_tree(tree: Tree, source_cache: SourceCache, indexes: Indexes) -> Required:
    if any(edit.file == tree.requirements for patch in tree.patches for edit in patch.edits):
        return Required([], whole=False)
    archive = archives.source_archive(tree.source) if tree.source.local else source_cache.get(tree.source, indexes)[0]
    try:
        with _opened(archive) as contents:
            lines = requirements.read(str(tree.requirements), tree.ignored, contents)
    except (tarfile.TarError, zipfile.BadZipFile):
        raise HostError(f"{tree.source.name} is not an archive") from None
    named = list(filter(_has_a_name, lines))
    return Required(named, whole=named == lines)


@contextmanager
def _opened(archive: Path) -> Iterator[Contents]:
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            members = _from_the_top([it.name for it in tar if it.isfile()])
            yield lambda name: file.read() if name in members and (file := tar.extractfile(members[name])) else None
    else:
        with zipfile.ZipFile(archive) as zipped:
            members = _from_the_top([it.filename for it in zipped.infolist() if not it.is_dir()])
            yield lambda name: zipped.read(members[name]) if name in members else None


def _from_the_top(members: list[str]) -> dict[str, str]:
    """As on a host, a folder that holds everything is the tree."""
    paths = {PurePosixPath(member).parts: member for member in members}
    is_wrapped = len({path[0] for path in paths}) == 1 and all(path[1:] for path in paths)
    return {"/".join(path[1:] if is_wrapped else path): member for path, member in paths.items()}


def _has_a_name(line: str) -> bool:
    try:
        Requirement(line)
    except InvalidRequirement:
        return False
    return True
