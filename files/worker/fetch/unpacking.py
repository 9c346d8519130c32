"""Unpacks an untrusted archive. Not every Python 3.10 has tarfile's extraction filters."""

import io
import os
import shutil
import stat
import sys
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import IO

from labrig.shared.files import Json
from worker.fetch import zstd

try:
    from lzma import LZMAError
except ImportError:  # a Python that was built without it
    LZMAError = OSError  # type: ignore[assignment,misc]


class Refused(Exception):
    pass


def unpack_here(archive: str) -> Json:
    with _exiting_on_error():
        unpack(Path(archive), Path.cwd())
    return {}


def verify_archive(archive: str) -> Json:
    """Exit with an error if the archive's own checksums show that it is damaged."""
    with _exiting_on_error(), _opened(Path(archive)) as opened:
        if isinstance(opened, tarfile.TarFile):
            opened.getmembers()
        elif damaged := opened.testzip():
            raise Refused(f"{damaged} does not match its checksum")
    return {}


@contextmanager
def _exiting_on_error() -> Iterator[None]:
    try:
        yield
    except (Refused, OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error, LZMAError) as error:
        sys.exit(f"error: {error}")


def unpack(archive: Path, folder: Path) -> None:
    """Unpack over the folder's existing files. Nothing is written through a link, and no link may lead outside."""
    with _opened(archive) as opened:
        if isinstance(opened, tarfile.TarFile):
            _unpack_tar(opened, folder)
        else:
            _unpack_zip(opened, folder)


@contextmanager
def _opened(archive: Path) -> Iterator[tarfile.TarFile | zipfile.ZipFile]:
    with archive.open("rb") as file:
        if file.peek(len(zstd.MAGIC)).startswith(zstd.MAGIC):
            stream = io.BufferedReader(zstd.Reader(file), 1 << 20)
            with tarfile.open(fileobj=stream, mode="r|") as tar:
                yield tar
                _drain(stream.read)
        elif tarfile.is_tarfile(archive):
            with tarfile.open(fileobj=file) as tar:
                yield tar
                _drain(tar.fileobj.read)
        elif zipfile.is_zipfile(archive):
            with zipfile.ZipFile(file) as zipped:
                yield zipped
        else:
            raise Refused("the file is neither a tar nor a zip archive")


def _drain(read: Callable[[int], bytes]) -> None:
    """Read to the end, because a compressed file's checksum comes after the last member."""
    while read(1 << 20):
        pass


def _unpack_zip(zipped: zipfile.ZipFile, folder: Path) -> None:
    for member in zipped.infolist():
        path = _safe_path(folder, member.filename)
        if member.is_dir():
            path.mkdir(parents=True, exist_ok=True)
        else:
            with zipped.open(member) as content:
                _write(path, content, member.external_attr >> 16)


def _unpack_tar(tar: tarfile.TarFile, folder: Path) -> None:
    links, start = [], time.time()
    for member in tar:
        path = _safe_path(folder, member.name)
        if member.isdir():
            path.mkdir(parents=True, exist_ok=True)
        elif member.issym():
            links.append(member)
        elif member.isfile() or member.islnk():
            with _content(tar, member, folder) as content:
                _write(path, content, member.mode)
            # make compares dates, and would rebuild forever from a source that is dated in the future.
            os.utime(path, (min(member.mtime, start),) * 2)
        else:
            raise Refused(f"{member.name} is not a file, a folder or a link")
    for member in links:
        _link(folder, member.name, Path(member.linkname))


def _content(tar: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> IO[bytes]:
    if not member.islnk():
        content = tar.extractfile(member)
        assert content
        return content
    if (original := _safe_path(folder, member.linkname)).is_symlink():
        raise Refused(f"{member.name} is a hard link to a link")
    return original.open("rb")


def _safe_path(folder: Path, name: str) -> Path:
    path = Path(name)
    # Windows drops the dots and spaces at the end of a name, and reads a colon as a drive or a stream.
    is_odd = os.name == "nt" and any(":" in part or not part.strip(". ") for part in path.parts)
    if path.anchor or ".." in path.parts or is_odd:
        raise Refused(f"{name} would be written outside the archive's folder")
    if any((folder / parent).is_symlink() for parent in path.parents[:-1]):
        raise Refused(f"{name} would be written through a link")
    return folder / path


def _clear_path(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir() and not path.is_symlink():
        raise Refused(f"{path.name} is both a folder and something else")
    path.unlink(missing_ok=True)


def _write(path: Path, content: IO[bytes], mode: int) -> None:
    _clear_path(path)
    with path.open("xb") as file:
        shutil.copyfileobj(content, file, 1 << 20)
    path.chmod(0o755 if mode & stat.S_IXUSR else 0o644)


def _link(folder: Path, name: str, target: Path) -> None:
    """Make a link. `..` may only begin the target, where the folders are real, so no chain of links leads outside."""
    path, climbs = _safe_path(folder, name), len(list(takewhile(lambda part: part == "..", target.parts)))
    if target.anchor or ".." in target.parts[climbs:] or climbs >= len(Path(name).parts):
        raise Refused(f"the link {name} points outside the archive, to {target}")
    _clear_path(path)
    original = path.parent / target
    try:
        path.symlink_to(target, original.is_dir())
    except OSError:  # on Windows, few accounts may make a link
        if original.is_file():
            shutil.copy2(original, path)
        elif original.is_dir() and original.resolve() not in path.resolve().parents:
            shutil.copytree(original, path)
