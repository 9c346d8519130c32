"""Looks up, downloads and checks one file of a model."""

import errno
import glob
import hashlib
import re
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from labrig.shared.digest import sha256_of
from labrig.shared.downloads import Download, FileInfo
from labrig.shared.errors import JobError
from labrig.shared.models import ModelFile

UNFINISHED = ".unfinished"
_MEGABYTES_LEFT_FREE = 256


@dataclass
class ModelDownload(ModelFile):
    """A file of a model while it is looked up, downloaded and checked."""

    def __post_init__(self) -> None:
        self._source: tuple[Download, FileInfo] | None = None
        self._git_hash = self.git_hash

    @property
    def content_hash(self) -> str | None:
        """Return the hash that names the file in a cache."""
        return self.git_hash or self.sha256

    def look_up(self, report: Callable[[str], None]) -> None:
        """Look up the file's size and, on Hugging Face, its commit and hash."""
        if self.size is not None:
            self._source = (Download(self.urls[0], self.token), FileInfo(self.size)) if self.urls else None
            return
        failure = JobError("the site is offline, and the wheelhouse has no copy")
        for download in (Download(url, self.token) for url in self.urls):
            try:
                headers = download.origin_headers(report) if self.from_hub else {}
                self._source = download, download.file_info(report)
                break
            except JobError as error:
                failure = error
        else:
            raise JobError(f"{self.name}: {failure}", failure.evidence)
        self.size = self._source[1].size
        self._read_hub_headers(headers)

    def _read_hub_headers(self, headers: Mapping[str, str]) -> None:
        """Take the commit and hash from the headers. The ETag is a large file's SHA-256, or a small file's git hash."""
        self.commit = headers.get("x-repo-commit")
        tag = (headers.get("x-linked-etag") or headers.get("etag", "")).removeprefix("W/").strip('"')
        if self.commit and re.fullmatch("[0-9a-f]{40}", tag):
            self._git_hash = tag
        elif self.commit and re.fullmatch("[0-9a-f]{64}", tag):
            self._expect(tag)

    def _expect(self, found: str) -> None:
        if self.sha256 not in (None, found):
            evidence = [f"its SHA-256 is {found}, not the expected {self.sha256}"]
            raise JobError(
                f"{self.name} does not have the hash that the settings, labrig.lock or Hugging Face give for it",
                evidence,
            )
        self.sha256 = found

    def unfinished(self, folder: Path) -> Path:
        """Return the partial file's path. It is named for its content, so that no download resumes another file."""
        version = self.content_hash or self._git_hash or (self._source and self._source[1].version)
        name = f"{self.file}.{hashlib.sha256(version.encode()).hexdigest()[:8]}" if version else self.file
        return folder / UNFINISHED / name

    def begin(self, folder: Path) -> None:
        """Create the partial file, and delete the partial files of other versions."""
        path = self.unfinished(folder)
        path.parent.mkdir(parents=True, exist_ok=True)
        for other in [*path.parent.glob(f"{glob.escape(self.file)}.{'[0-9a-f]' * 8}"), path.with_name(self.file)]:
            if other != path or other.name == self.file:
                other.unlink(missing_ok=True)
        path.touch()

    def finish(self, folder: Path, report: Callable[[str], None]) -> Path:
        """Download the rest of the partial file, check it and return its path. A wrong file is deleted."""
        path = self.unfinished(folder)
        is_resumed = bool(self._source and path.stat().st_size)
        if self._source:
            self._receive(path, *self._source, report)
        try:
            self.check(path)
        except JobError:
            path.unlink()
            if not is_resumed:
                raise
            report("the partial download from an earlier run was damaged; starting again")
            path.touch()
            return self.finish(folder, report)
        return path

    def is_at(self, path: Path) -> bool:
        """Return whether the file at `path` has the content that `content_hash` stands for."""
        return (_git_hash_of(path) if self.git_hash else sha256_of(path)) == self.content_hash

    def check(self, path: Path) -> None:
        if self._git_hash and _git_hash_of(path) != self._git_hash:
            raise JobError(f"{self.name} does not have the hash that Hugging Face gives for it")
        self._expect(sha256_of(path))
        self.size = path.stat().st_size
        if self.file.endswith(".gguf") and not _is_gguf(path):
            raise JobError(
                f"{self.name} is not a GGUF file",
                ["the download may be a web page or a Git LFS pointer; check the model's URL"],
            )

    def _receive(self, path: Path, download: Download, file_info: FileInfo, report: Callable[[str], None]) -> None:
        try:
            download.complete(path, report, file_info)
        except JobError as error:
            raise JobError(f"{self.name}: {error}", error.evidence) from None
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            path.unlink()
            raise JobError(
                f"the disk of {path.parent.parent} filled up, so the download of {self.name} was stopped"
            ) from None


def check_room(folder: Path, parts: Iterable[ModelDownload]) -> None:
    """Raise unless the disk has room for the rest of all the parts, whose partial files must exist."""
    lacking = sum(max(0, (part.size or 0) - part.unfinished(folder).stat().st_size) for part in parts)
    needed, free = (lacking >> 20) + _MEGABYTES_LEFT_FREE, shutil.disk_usage(folder).free >> 20
    if lacking and free < needed:
        spare = f"including {_MEGABYTES_LEFT_FREE} MB to spare"
        raise JobError(f"the model needs {needed} MB of disk, {spare}, and {folder} has {free} MB free")


def _is_gguf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"GGUF"


def _git_hash_of(path: Path) -> str:
    digest = hashlib.sha1(f"blob {path.stat().st_size}\0".encode())
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
