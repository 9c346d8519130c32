"""Writes and deletes an environment's Jupyter kernel and Lmod module, and leaves other people's files alone."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.files import replace_text
from labrig.shared.publishing import PUBLISHED, PublishedRecord, PublishFiles, mark_of
from worker import state_files
from worker.job import Job


def publish(job: Job[PublishFiles]) -> None:
    try:
        _publish(job.root, job.request, mark_of(job.settings.root))
    except OSError as error:
        raise JobError(
            f"a Jupyter kernel or Lmod module cannot be written: {error.filename}: {error.strerror}"
        ) from error


def _publish(root: Path, request: PublishFiles, mark: str) -> None:
    name = PUBLISHED + request.environment
    before = state_files.read(root, name, PublishedRecord)
    texts = {Path(path): text for path, text in request.texts.items()}
    taken = [path for path in texts if os.path.lexists(path) and not _has_mark(path, mark)]
    own = [path for path in texts if path not in taken]
    stale = [path for path in map(Path, before.get("written", ())) if path not in texts]
    folders = _own_folders(root, [*own, *stale])

    def record(written: Iterable[Path]) -> PublishedRecord:
        return PublishedRecord(
            written=list(map(str, written)),
            taken=list(map(str, taken)),
            folders=list(map(str, folders)),
            adds_ipykernel=request.adds_ipykernel,
        )

    # First, so that a removal finds the files even if this job is cut short.
    state_files.write(root, name, record([*own, *stale]))
    for path in own:
        if not path.exists() or path.read_bytes() != texts[path].encode():
            replace_text(path, texts[path])
    for path in stale:
        if _has_mark(path, mark):
            path.unlink()
    for folder in folders:
        with suppress(OSError):  # it is not empty
            folder.rmdir()
    folders = [folder for folder in folders if folder.exists()]
    if texts:
        watched = [*own, *(_visible_part(path) for path in taken if path.exists())]
        state_files.write(root, name, record(own) | PublishedRecord(key=request.key), watched)
    else:
        state_files.erase(root, name)


def _has_mark(path: Path, mark: str) -> bool:
    with suppress(OSError):
        return path.is_file() and not path.is_symlink() and mark.encode() in path.read_bytes()
    return False


def _own_folders(root: Path, files: Iterable[Path]) -> list[Path]:
    """Return the folders above these files that labrig made or is about to make, innermost first.

    Environments share folders, and the last environment to go must know that labrig made them.
    """
    records = (state_files.read(root, path.stem, PublishedRecord) for path in root.glob(f"state/{PUBLISHED}*.json"))
    made = {Path(folder) for record in records for folder in record.get("folders", ())}
    above = {folder for file in files for folder in file.parents}
    return sorted((folder for folder in above if folder in made or not os.path.lexists(folder)), reverse=True)


def _visible_part(path: Path) -> Path:
    """Return the file, or its folder if the probe's account may be unable to look inside the folder."""
    return path if path.parent.stat().st_mode & stat.S_IXOTH else path.parent
