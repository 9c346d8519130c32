"""Puts a repository in the host's shared cache, in huggingface_hub's layout. No model's file is ever deleted there.

models--OWNER--NAME/blobs/HASH               a file's content
models--OWNER--NAME/snapshots/COMMIT/PATH    a link to the blob
models--OWNER--NAME/refs/BRANCH              a commit
models--OWNER--NAME/.no_exist/COMMIT/PATH    an empty file, which says that the commit has no such file
models--OWNER--NAME/.labrig/                 uploads, and files that somebody had changed
"""

import math
import os
import time
from contextlib import suppress
from pathlib import Path

from labrig.shared.files import replace_text
from labrig.shared.llama_cpp import ModelRecord
from labrig.shared.models import ShareRepository
from worker import state_files, system
from worker.job import Job
from worker.models import safe_folders
from worker.models.parts import UNFINISHED, ModelDownload, check_room


def make_room(job: Job[ShareRepository]) -> None:
    _Repository(job).begin()


def share(job: Job[ShareRepository]) -> None:
    repository = _Repository(job)
    repository.complete({part.file: repository.check_upload(part) for part in repository.begin()})
    repository.record()


class _Repository:
    def __init__(self, job: Job[ShareRepository]) -> None:
        self._job, self._request, self._cache = job, job.request, Path(job.request.cache)
        safe_folders.make_cache(self._cache)
        self._folder, self._uploads = self._make(), self._cache.joinpath(*job.request.uploads)
        self._parts = [ModelDownload(**vars(blob)) for blob in job.request.blobs()]
        self._blobs = self._make("blobs")
        self._snapshot = {
            self._make_parent("snapshots", job.request.commit, file["path"]): self._blobs / file["blob"]
            for file in job.request.files
        }
        self._refs = [self._make_parent("refs", ref) for ref in job.request.refs]
        self._absent = [self._make_parent(".no_exist", job.request.commit, name) for name in job.request.absent]
        # A blob whose fingerprint is listed here has been checked, and needs no hashing.
        self._checked = dict(state_files.read(job.root, job.request.state_file, ModelRecord).get("files", {}))

    def _make(self, *names: str) -> Path:
        return safe_folders.make(self._cache, self._request.folder, *names)

    def _make_parent(self, *paths: str) -> Path:
        *folders, name = "/".join(paths).split("/")
        return self._make(*folders) / name

    def begin(self) -> list[ModelDownload]:
        """Create a partial file for each missing blob, check that all will fit, and return the missing blobs."""
        lacking = [part for part in self._parts if not self._has(part)]
        if lacking:
            safe_folders.make(self._cache, *self._request.uploads, UNFINISHED)
            for part in lacking:
                part.begin(self._uploads)
            check_room(self._uploads, lacking)
        return lacking

    def _has(self, part: ModelDownload) -> bool:
        path = self._blobs / part.file
        if path.is_symlink() or not path.is_file() or not system.is_read_only(path.stat()):
            return False
        if self._checked.get(str(path)) != (fingerprint := state_files.fingerprint(path)):
            self._job.note(f"comparing {path} with {part.name}")
            if not part.is_at(path):
                return False
            self._checked[str(path)] = fingerprint
        return True

    def check_upload(self, part: ModelDownload) -> Path:
        self._job.note(f"checking {part.name}")
        return part.finish(self._uploads, self._job.note)

    def complete(self, uploaded: dict[str, Path]) -> None:
        """Put the uploaded blobs, the links and the refs in place. A complete cache may be mounted read-only."""
        if uploaded or self._wrong_links() or self._wrong_refs() or not all(map(Path.exists, self._absent)):
            lock = self._make(".labrig") / "lock"
            with system.waiting_for(lock, lambda: self._job.phase("waiting for another host that shares the folder")):
                lock.chmod(0o600)  # or any user could hold the lock
                self._write(uploaded)
        with suppress(OSError):  # another host may have stored a blob that this host had begun to receive
            for part in self._parts:
                part.unfinished(self._uploads).unlink(missing_ok=True)
            (self._uploads / UNFINISHED).rmdir()
            self._uploads.rmdir()

    def _write(self, uploaded: dict[str, Path]) -> None:
        for part in self._parts:
            if part.file in uploaded and not self._has(part):
                self._set_aside(self._blobs / part.file)
                uploaded[part.file].chmod(0o644)
                uploaded[part.file].rename(self._blobs / part.file)
        for link, blob in self._wrong_links().items():
            self._set_aside(link)
            if os.name == "nt":  # few accounts may make a symbolic link there
                os.link(blob, link)
            else:
                link.symlink_to(os.path.relpath(blob, link.parent))
        for marker in self._absent:
            marker.touch(0o644)
        for ref in self._wrong_refs():
            replace_text(ref, self._request.commit)

    def _wrong_links(self) -> dict[Path, Path]:
        return {link: blob for link, blob in self._snapshot.items() if not (link.exists() and link.samefile(blob))}

    def _wrong_refs(self) -> list[Path]:
        return [ref for ref in self._refs if not (ref.is_file() and ref.read_bytes() == self._request.commit.encode())]

    def _set_aside(self, path: Path) -> None:
        if os.path.lexists(path):
            kept = self._make(".labrig", "changed") / f"{path.name}.{time.time_ns()}"
            path.rename(kept)
            self._job.phase(f"a file that had been changed is kept as {kept}")

    def record(self) -> None:
        record: ModelRecord = {
            "key": self._request.key,
            "commit": self._request.commit,
            "sha256": [part.file for part in self._parts if not part.git_hash],
            "megabytes": math.ceil(sum(part.size or 0 for part in self._parts) / 2**20),
            "facts": {"repo": self._request.repo},
        }
        watched = [*self._snapshot, *self._snapshot.values(), *self._refs]
        state_files.write(self._job.root, self._request.state_file, record, watched)
