"""The host's store of finished builds: an archive, and beside it the hash that marks it complete."""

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

_ABOUT = "build.json"


def _paths(root: Path, name: str) -> tuple[Path, Path]:
    archive, checksum = stored_build(name)
    return root / archive, root / checksum


def store(root: Path, name: str, result: Path, source: FetchedSource) -> None:
    archive, checksum = _paths(root, name)
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive, "w:gz", compresslevel=3) as tar:
        tar.add(result, result.name, filter=_plain)
        text = json.dumps(BuildRecord(format=RECORD_FORMAT, source=source)).encode()
        entry = tarfile.TarInfo(_ABOUT)
        entry.size = len(text)
        tar.addfile(entry, io.BytesIO(text))
    replace_text(checksum, sha256_of(archive))


def _plain(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """Only files, folders and links to a neighbour, with no owner and no special bits."""
    if not (entry.isfile() or entry.isdir() or (entry.issym() and _is_a_neighbour(entry.linkname))):
        return None
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    entry.mode = 0o755 if entry.mode & 0o100 else 0o644
    return entry


def _is_a_neighbour(target: str) -> bool:
    return PureWindowsPath(target).name == target and target not in ("", "..")


def _stays_inside(name: str) -> bool:
    """As Windows reads a path, which takes either slash, and knows drives."""
    path = PureWindowsPath(name)
    return not path.anchor and ".." not in path.parts


def is_intact(root: Path, name: str) -> bool:
    """A damaged artefact is discarded, so that the next plan builds it anew."""
    archive, checksum = _paths(root, name)
    if archive.exists() and checksum.exists() and checksum.read_bytes() == sha256_of(archive).encode():
        return True
    discard(root, name)
    return False


def discard(root: Path, name: str) -> None:
    for path in reversed(_paths(root, name)):
        path.unlink(missing_ok=True)


def stored(root: Path) -> dict[str, float]:
    """When each was stored."""
    return {checksum.stem: checksum.stat().st_mtime for checksum in root.glob(f"cache/builds/*-{KEY}.sha256")}


def discard_damaged(root: Path, names: Iterable[str]) -> None:
    """All at once, so that one new plan makes good all of them."""
    if damaged := [name for name in names if _paths(root, name)[1].exists() and not is_intact(root, name)]:
        raise JobError(f"the stored build {', '.join(damaged)} was damaged, and has been discarded", state="again")


def require(root: Path, component: str, name: str) -> None:
    if not _paths(root, name)[1].exists():
        raise JobError(f"{component} was not built")


def unpack(root: Path, name: str, folder: Path) -> BuildRecord:
    """Returns what was stored about it. Another host may have made it, so it is held to the rules of `store`."""
    try:
        with tarfile.open(_paths(root, name)[0]) as tar:
            members = tar.getmembers()
            _check_members(name, members, shutil.disk_usage(root).free)
            tar.extraction_filter = getattr(tarfile, "data_filter", None)
            tar.extractall(folder, members)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise JobError(f"the stored build {name} cannot be unpacked", [str(error)]) from None
    about = read_record(folder / _ABOUT, BuildRecord)
    if not isinstance(about.get("format"), int):
        raise JobError(f"the stored build {name} has no {_ABOUT} that labrig wrote")
    if about["format"] > RECORD_FORMAT:
        raise JobError(f"the stored build {name} has format {about['format']}, which a newer labrig wrote")
    return about


def _check_members(name: str, members: list[tarfile.TarInfo], room: int) -> None:
    links = {PurePosixPath(member.name) for member in members if member.issym()}
    for member in members:
        path = PurePosixPath(member.name)
        is_through_a_link = not links.isdisjoint(path.parents) or (path in links and not member.issym())
        if not _stays_inside(member.name) or is_through_a_link or not _plain(member):
            raise JobError(f"the stored build {name} holds {member.name}, which labrig would not have put there")
    if (size := sum(member.size for member in members)) > room:
        raise JobError(f"the stored build {name} unpacks to {size >> 20} MB, and {room >> 20} MB are free")
