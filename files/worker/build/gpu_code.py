"""Finds out which GPUs a compiled file has code for, without the vendor's tools."""

import mmap
import re
import shutil
import struct
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

# An NVIDIA fat binary: its magic number, version 1, a header of 16 bytes, and the size of its entries.
_FAT_BINARY = re.compile(rb"\x50\xed\x55\xba\x01\x00\x10\x00(.{8})", re.DOTALL)
# Each entry: its kind, the sizes of its header and payload, and the compute capability.
_ENTRY = struct.Struct("<H2xIQ12xI")
_KINDS = {1: "compute", 2: "sm"}
_AMD_BUNDLE = re.compile(rb"amdgcn-amd-amdhsa--(gfx[0-9a-f]+(?:-[0-9]+)?(?:-generic)?)")
_COMPRESSED_AMD_BUNDLE = re.compile(rb"CCOB[\x01-\x03]\x00")
UNKNOWN = "unknown"


def targets_of(paths: Iterable[Path]) -> set[str]:
    """Return the targets, such as sm_80, compute_90 (PTX) and gfx1100, of these binaries and wheels."""
    found: set[str] = set()
    for path in (path for path in paths if path.is_file() and not path.is_symlink()):
        for file in _libraries(path) if path.suffix == ".whl" else _opened(path):
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                found.update(_nvidia(data), _amd(data))
    return found


def lacking(targets: Iterable[str], present: set[str]) -> list[str]:
    return [target for target in targets if not any(_runs_on(code, target) for code in present)]


def _runs_on(code: str, target: str) -> bool:
    if not target.startswith("sm_"):
        return code in (target, UNKNOWN)
    kind, _, number = code.partition("_")
    if not number or int(number) > (capability := int(target.removeprefix("sm_"))):
        return False
    # Machine code runs on the later minors of its major. PTX is compiled by the driver, for any later card.
    return kind == "compute" or int(number) // 10 == capability // 10


def _opened(path: Path) -> Iterator[IO[bytes]]:
    if path.stat().st_size:
        with path.open("rb") as file:
            yield file


def _libraries(wheel: Path) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            if member.file_size and {".so", ".pyd", ".dll"} & set(Path(member.filename).suffixes):
                with archive.open(member) as packed, tempfile.TemporaryFile(dir=wheel.parent) as file:
                    shutil.copyfileobj(packed, file)
                    file.flush()
                    yield file


def _nvidia(data: mmap.mmap) -> Iterator[str]:
    for header in _FAT_BINARY.finditer(data):
        position, end = header.end(), min(len(data), header.end() + int.from_bytes(header[1], "little"))
        while position + _ENTRY.size <= end:
            kind, header_size, payload_size, capability = _ENTRY.unpack_from(data, position)
            if kind in _KINDS:
                yield f"{_KINDS[kind]}_{capability}"
            position += max(header_size, _ENTRY.size) + payload_size


def _amd(data: mmap.mmap) -> Iterator[str]:
    """Yield AMD targets. A compressed or generic bundle names none, so it yields UNKNOWN and the proof decides."""
    for bundle in _AMD_BUNDLE.finditer(data):
        yield UNKNOWN if bundle[1].endswith(b"generic") else bundle[1].decode()
    if _COMPRESSED_AMD_BUNDLE.search(data):
        yield UNKNOWN
