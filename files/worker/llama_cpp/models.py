"""Puts a model in `models/`. No file there is ever overwritten or deleted."""

import math
import os
import stat
from contextlib import suppress
from pathlib import Path

from labrig.shared.digest import sha256_of
from labrig.shared.errors import JobError
from labrig.shared.llama_cpp import FetchModel, ModelRecord
from worker import state_files
from worker.job import Job
from worker.llama_cpp import gguf
from worker.models.parts import UNFINISHED, ModelDownload, check_room


def make_room(job: Job[FetchModel]) -> None:
    """Create the partial files before an upload. The controller then fills only these files."""
    _ModelStore(job).begin()


def fetch(job: Job[FetchModel]) -> None:
    store = _ModelStore(job)
    finished = []
    for part in store.begin():
        job.phase(f"{'getting' if part.urls else 'checking'} {part.name}")
        finished.append((part, part.finish(store.folder, job.note)))
    for part, path in finished:
        store.put(part, path)
    store.record()


class _ModelStore:
    def __init__(self, job: Job[FetchModel]) -> None:
        self._job, self.folder = job, job.root / "models"
        self._parts = [ModelDownload(**vars(file)) for file in job.request.files]
        before = state_files.read(job.root, job.request.state_file, ModelRecord)
        # A file that has not changed since labrig wrote it needs no hashing.
        self._unchanged: dict[Path, str] = {
            Path(path): sha256
            for (path, recorded), sha256 in zip(before.get("files", {}).items(), before.get("sha256", ()), strict=True)
            if Path(path).is_file() and state_files.fingerprint(Path(path)) == recorded
        }
        self._hashes = dict(self._unchanged)

    def begin(self) -> list[ModelDownload]:
        """Create a partial file for each missing part, check that all will fit, and return the missing parts."""
        lacking = [part for part in self._parts if not self._has(part)]
        for part in lacking:
            part.look_up(self._job.phase)
        lacking = [part for part in lacking if not self._has(part)]
        for part in lacking:
            path = self.folder / part.file
            if part.sha256 or (path.is_file() and part.size not in (None, path.stat().st_size)):
                self._refuse_to_replace(path)
        self._make_safe_folder(self.folder / UNFINISHED)
        for part in self._parts:
            if part in lacking:
                part.begin(self.folder)
            else:
                part.unfinished(self.folder).unlink(missing_ok=True)
        check_room(self.folder, lacking)
        return lacking

    def _make_safe_folder(self, folder: Path) -> None:
        """Make `folder`, unless another account could redirect writes there. A site may let its users add models."""
        self.folder.mkdir(parents=True, exist_ok=True)
        owner, store = self._job.root.joinpath("logs").stat().st_uid, self.folder.stat()
        is_open = store.st_mode & (stat.S_IWGRP | stat.S_IWOTH) and not store.st_mode & stat.S_ISVTX
        if os.name == "posix" and (store.st_uid != owner or is_open):
            remedy = "give the folder to the owner of the install root, and run `chmod +t` on it if users may add files"
            raise JobError(f"another account could replace the files that labrig writes in {self.folder}", [remedy])
        folder.mkdir(exist_ok=True)
        if folder.is_symlink() or folder.stat().st_uid != owner:
            raise JobError(
                f"labrig did not create {folder}, and will not write there", ["move it away, and deploy again"]
            )

    def _has(self, part: ModelDownload) -> bool:
        path = self.folder / part.file
        if not part.sha256 or not path.is_file() or part.size not in (None, path.stat().st_size):
            return False
        if path not in self._hashes:
            self._job.phase(f"comparing {path} with the model")
            self._hashes[path] = sha256_of(path)
        return self._hashes[path] == part.sha256

    def _refuse_to_replace(self, path: Path) -> None:
        if (path.exists() or path.is_symlink()) and path not in self._unchanged:
            evidence = [
                "labrig did not put the file there, or the file has changed since",
                "move the file away, or give the model another name",
            ]
            raise JobError(f"{path} differs from the model's file, so labrig did not replace it", evidence)

    def put(self, part: ModelDownload, finished: Path) -> None:
        path = self.folder / part.file
        if self._has(part):
            finished.unlink()
            return
        self._refuse_to_replace(path)
        if path in self._unchanged:
            self._set_aside(path)
        finished.chmod(0o644)
        finished.rename(path)

    def _set_aside(self, path: Path) -> None:
        former = path.with_name(f"{path.name}.{self._unchanged[path][:12]}.old")
        while former.exists():
            former = former.with_name(f"{former.name}.old")
        try:
            path.rename(former)
        except PermissionError:
            raise JobError(
                f"{path} is in use", ["stop the program that uses the file, or give the new model another name"]
            ) from None
        self._job.phase(f"the previous {path.name} is kept as {former.name}")

    def record(self) -> None:
        paths, request = [self.folder / part.file for part in self._parts], self._job.request
        record: ModelRecord = {
            "key": request.key,
            "commit": next((part.commit for part in self._parts if part.commit), None),
            "sha256": [str(part.sha256) for part in self._parts],
            "megabytes": math.ceil(sum(path.stat().st_size for path in paths) / 2**20),
            "facts": gguf.facts_of(paths),
        }
        state_files.write(self._job.root, request.state_file, record, paths)
        with suppress(OSError):  # another model may be unfinished
            (self.folder / UNFINISHED).rmdir()
