"""Finds sources in a wheelhouse that `labrig bundle` filled."""

from pathlib import Path

from labrig.shared.digest import sha256_of
from labrig.shared.errors import JobError
from labrig.shared.files import read_record
from labrig.shared.paths import MANIFEST
from labrig.shared.records import BUNDLE_FORMAT, BundleRecord
from labrig.shared.sources import Source


def copy_of(wheelhouse: Path, source: Source) -> Path | None:
    """Return the wheelhouse's copy of a source, if any, after checking its hash.

    A commit comes as an archive. That archive, like any source without a locked hash, must match the manifest's hash.
    """
    manifest = read_record(wheelhouse / MANIFEST, BundleRecord)
    if manifest.get("format", BUNDLE_FORMAT) > BUNDLE_FORMAT:
        raise JobError(
            f"the wheelhouse's {MANIFEST} has format {manifest['format']}, which a newer labrig wrote; upgrade labrig"
        )
    for name, bundled in manifest.get("files", {}).items():
        is_wanted = (bundled.get("identity"), bundled.get("commit")) == (source.identity, source.commit)
        if is_wanted and (path := Path(wheelhouse, name)).is_file():
            if (found := sha256_of(path)) != (expected := source.sha256 or bundled["sha256"]):
                evidence = [
                    f"the SHA-256 of {name} is {found}, not the expected {expected}",
                    "run `labrig bundle` again",
                ]
                raise JobError(f"the wheelhouse's copy of {source.name} has changed", evidence)
            return path
    return None
