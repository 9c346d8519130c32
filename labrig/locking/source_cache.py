"""A folder on the controller that has one archive for each source."""

import tarfile
import tempfile
from functools import partial
from pathlib import Path

from labrig.errors import HostError
from labrig.fetch import archives
from labrig.fetch.downloads import download
from labrig.fetch.indexes import Indexes
from labrig.fetch.resolving import git
from labrig.inputs.manifest import SOURCES, Manifest
from labrig.output import console
from labrig.shared.digest import sha256_of
from labrig.shared.git import check_out
from labrig.shared.records import BundledFile
from labrig.shared.sources import Source

_CLONE_SECONDS = 3600


class SourceCache:
    """Fetches sources. An archive that `manifest` lists is reused if its hash still matches."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest, self._folder = manifest, manifest.path.parent
        self._failures: dict[tuple[str, str], HostError] = {}

    def get(self, source: Source, indexes: Indexes) -> tuple[Path, str]:
        """Return the source's archive and its SHA-256."""
        name = f"{SOURCES}/{source.identity}/{source.file_name}"
        path, listed = self._folder / name, self._manifest.files.get(name, {}).get("sha256")
        if listed and source.sha256 in (None, listed) and path.is_file() and sha256_of(path) == listed:
            return path, listed
        if failure := self._failures.get((name, source.location)):
            raise failure
        console.line(f"downloading {source.name}")
        try:
            sha256 = _fetch(source, path, indexes)
        except HostError as error:
            self._failures[name, source.location] = error
            raise
        self._manifest.files[name] = BundledFile(
            sha256=sha256, fetched=True, identity=source.identity, commit=source.commit
        )
        self._manifest.write()
        return path, sha256


def _fetch(source: Source, path: Path, indexes: Indexes) -> str:
    """Put the source at `path`, and return its SHA-256. As on a host, the wheelhouse is tried first."""
    proxy = dict(indexes.proxy)
    if indexes.wheelhouse and source.kind != "git":
        for copy in (indexes.wheelhouse / SOURCES / source.identity / path.name, indexes.wheelhouse / path.name):
            if copy != path and copy.is_file() and source.sha256 in (None, sha256_of(copy)):
                return download(copy.as_uri(), path, source.sha256, proxy)
    if indexes.offline:
        raise HostError(f"the site is offline, and the wheelhouse has no copy of {source.name}")
    if source.kind == "git":
        return _archive_commit(source, path, proxy)
    if source.kind == "sdist":
        file = indexes.sdist(source.location)
        return download(file.url, path, source.sha256 or file.sha256, proxy)
    return download(source.location, path, source.sha256, proxy)


def _archive_commit(source: Source, path: Path, proxy: dict[str, str]) -> str:
    """Archive a commit, and return the archive's SHA-256. git verifies the commit and each submodule."""
    assert source.commit
    clone = tempfile.mkdtemp(dir=archives.scratch())
    in_clone = partial(git, "-C", clone, proxy=proxy, seconds=_CLONE_SECONDS, origin=source.location)
    check_out(source.location, source.commit, lambda arguments: in_clone(*arguments), lambda _: None)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    with tarfile.open(draft, "w:gz", compresslevel=6) as tar:
        archives.add_commit(tar, Path(clone), source.commit, "source")
    return sha256_of(draft.replace(path))
