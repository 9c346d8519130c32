"""The host's store of finished builds. Each is an archive, with a hash file beside it that marks it as complete."""

import io
import json
import shutil
import tarfile
import zlib
from collections.abc import Iterable
from pathlib import Path, PurePosixPath, PureWindowsPath

from labrig.shared.digest import sha256_of
from labrig.shared.errors import JobError
from labrig.shared.files import KEY, read_record, replace_text
from labrig.shared.paths import stored_build
from labrig.shared.records import RECORD_FORMAT, BuildRecord, FetchedSource

_BUILD_RECORD = "build.json"


def _paths(root: Path, name: str) -> tuple[Path, Path]:
    archive, checksum = stored_build(name)
    return root / archive, root / checksum


def store(root: Path, name: str, result: Path, source: FetchedSource) -> None:
    archive, checksum = _paths(root, name)
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive, "w:gz", compresslevel=3) as tar:
        tar.add(result, result.name, filter=_sanitised)
        text = json.dumps(BuildRecord(format=RECORD_FORMAT, source=source)).encode()
        member = tarfile.TarInfo(_BUILD_RECORD)
        member.size = len(text)
        tar.addfile(member, io.BytesIO(text))
    replace_text(checksum, sha256_of(archive))


def _sanitised(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """Return a member without its owner and special bits, or None unless it is a file, folder or link to a sibling."""
    if not (member.isfile() or member.isdir() or (member.issym() and _is_a_sibling(member.linkname))):
        return None
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member


def _is_a_sibling(target: str) -> bool:
    return PureWindowsPath(target).name == target and target not in ("", "..")


def _stays_inside(name: str) -> bool:
    """Return whether a path stays inside its folder, even on Windows, which takes either slash and has drives."""
    path = PureWindowsPath(name)
    return not path.anchor and ".." not in path.parts


def is_intact(root: Path, name: str) -> bool:
    """Return whether an artefact matches its hash. A damaged artefact is discarded, so the next plan rebuilds it."""
    archive, checksum = _paths(root, name)
    if archive.exists() and checksum.exists() and checksum.read_bytes() == sha256_of(archive).encode():
        return True
    discard(root, name)
    return False


def discard(root: Path, name: str) -> None:
    for path in reversed(_paths(root, name)):
        path.unlink(missing_ok=True)


def stored(root: Path) -> dict[str, float]:
    """Return the time at which each artefact was stored."""
    return {checksum.stem: checksum.stat().st_mtime for checksum in root.glob(f"cache/builds/*-{KEY}.sha256")}


def discard_damaged(root: Path, names: Iterable[str]) -> None:
    """Discard every damaged artefact before raising, so that one new plan rebuilds them all."""
    if damaged := [name for name in names if _paths(root, name)[1].exists() and not is_intact(root, name)]:
        raise JobError(f"the stored build {', '.join(damaged)} was damaged, and has been discarded", state="again")


def require(root: Path, component: str, name: str) -> None:
    if not _paths(root, name)[1].exists():
        raise JobError(f"{component} was not built")


def unpack(root: Path, name: str, folder: Path) -> BuildRecord:
    """Unpack an artefact and return its record. Another host may have made it, so the rules of `store` are checked."""
    try:
        with tarfile.open(_paths(root, name)[0]) as tar:
            members = tar.getmembers()
            _check_members(name, members, shutil.disk_usage(root).free)
            tar.extraction_filter = getattr(tarfile, "data_filter", None)
            tar.extractall(folder, members)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise JobError(f"the stored build {name} cannot be unpacked", [str(error)]) from None
    record = read_record(folder / _BUILD_RECORD, BuildRecord)
    if not isinstance(record.get("format"), int):
        raise JobError(f"the stored build {name} has no {_BUILD_RECORD} that labrig wrote")
    if record["format"] > RECORD_FORMAT:
        raise JobError(
            f"the stored build {name} has format {record['format']}, which a newer labrig wrote; upgrade labrig"
        )
    return record


def _check_members(name: str, members: list[tarfile.TarInfo], free_bytes: int) -> None:
    links = {PurePosixPath(member.name) for member in members if member.issym()}
    for member in members:
        path = PurePosixPath(member.name)
        is_through_a_link = not links.isdisjoint(path.parents) or (path in links and not member.issym())
        if not _stays_inside(member.name) or is_through_a_link or not _sanitised(member):
            raise JobError(f"the stored build {name} contains the unsafe entry {member.name}")
    if (size := sum(member.size for member in members)) > free_bytes:
        raise JobError(f"the stored build {name} unpacks to {size >> 20} MB, and {free_bytes >> 20} MB are free")
