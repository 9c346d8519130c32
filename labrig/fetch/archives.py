"""Packs or downloads the files that the controller sends to hosts, once for the whole run."""

import atexit
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from threading import Lock
from typing import BinaryIO

from labrig.errors import HostError
from labrig.fetch.resolving import files_in, git
from labrig.inputs.proxy import controller_env
from labrig.shared.digest import cached_sha256_of
from labrig.shared.sources import Source, Wheel, without_credentials

_create_mutex = Lock()


@cache
def scratch() -> Path:
    folder = tempfile.mkdtemp(prefix="labrig-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _create_once(name: str, make: Callable[[Path], object]) -> Path:
    path = scratch() / name
    with _create_mutex:
        if not path.exists():
            make(path.with_name("draft"))
            path.with_name("draft").replace(path)
    return path


class Chunk(io.RawIOBase):
    """A file-like view of an open file, from `start` and at most `BYTES` long."""

    # A lost connection wastes at most one chunk, but each chunk costs a few commands.
    BYTES = 128 << 20

    def __init__(self, file: BinaryIO, start: int) -> None:
        self._file, self._start = file, start
        self.seek(0)

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        origin = self._start if whence == io.SEEK_SET else 0
        return self._file.seek(origin + offset, whence) - self._start

    def read(self, size: int | None = -1, /) -> bytes:
        remaining = self._start + self.BYTES - self._file.tell()
        return self._file.read(remaining if size is None or size < 0 else min(size, remaining))


def source_archive(source: Source) -> Path:
    local = source.local
    assert local
    if local.is_file():
        return local

    def pack(path: Path) -> None:
        with tarfile.open(path, "w:gz", compresslevel=1) as tar:
            if source.commit:
                add_commit(tar, local, source.commit, "source")
                return
            for file in files_in(local):
                tar.add(file, f"source/{file.relative_to(local).as_posix()}")

    return _create_once(source.identity, pack)


def add_commit(tar: tarfile.TarFile, repository: Path, commit: str, prefix: str) -> None:
    """Add a commit to `tar`, with the checked-out submodules, which `git archive` leaves out."""
    commit_tar = scratch() / "commit.tar"
    git("-C", str(repository), "archive", f"--prefix={prefix}/", "-o", str(commit_tar), commit)
    with tarfile.open(commit_tar) as archive:
        for member in archive:
            tar.addfile(member, archive.extractfile(member) if member.isfile() else None)
    for line in git("-C", str(repository), "ls-tree", "-r", "-z", commit).split("\0"):
        metadata, _, folder = line.partition("\t")
        if " commit " in metadata and (repository / folder / ".git").exists():
            add_commit(tar, repository / folder, metadata.split()[2], f"{prefix}/{folder}")


def program_in(wheel: Wheel, name: str, proxy: Mapping[str, str]) -> Path:
    def extract(path: Path) -> None:
        with zipfile.ZipFile(wheel_file(wheel, proxy)) as archive:
            member = next(member for member in archive.namelist() if member.endswith(f"/scripts/{name}"))
            path.write_bytes(archive.read(member))

    return _create_once(f"{name}-{wheel.sha256}", extract)


def wheel_file(wheel: Wheel, proxy: Mapping[str, str]) -> Path:
    pattern = wheel.requirement.replace("==", "-") + "-*.whl"

    def find(*folders: Path | None) -> Path | None:
        files = (file for folder in folders if folder for file in folder.glob(pattern))
        return next((file for file in files if cached_sha256_of(file) == wheel.sha256), None)

    if found := find(wheel.wheelhouse, scratch()):
        return found
    arguments = ["download", "--no-deps", "--only-binary", ":all:", "--platform", wheel.platform, wheel.requirement]
    if wheel.offline:
        raise HostError(
            f"the wheelhouse lacks {wheel.requirement}",
            [f"download it into the wheelhouse with: pip {' '.join(arguments)}"],
        )
    env = controller_env(os.environ, proxy) | ({"PIP_INDEX_URL": wheel.index} if wheel.index else {})
    command = [sys.executable, "-m", "pip", *arguments, "--quiet", "--dest", str(scratch())]
    result = subprocess.run(command, env=env, capture_output=True, text=True, errors="replace", check=False)
    if found := find(scratch()):
        return found
    reason = result.stderr.splitlines()[-3:] if result.returncode else [f"its SHA-256 is not {wheel.sha256}"]
    raise HostError(f"the controller could not download {wheel.requirement}", map(without_credentials, reason))
