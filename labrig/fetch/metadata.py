"""Reads the dependencies of a wheel that labrig builds, as far as they are known before the build."""

import re
import shutil
import tarfile
import zipfile
from collections.abc import Iterable
from email.parser import BytesHeaderParser
from pathlib import Path

from labrig.fetch.archives import scratch


def requirements_of_build(archive: Path) -> list[str] | None:
    """Return the requirements of the wheel in a build cache's archive."""
    wheel = scratch() / "built.whl"
    with tarfile.open(archive) as tar, wheel.open("wb") as copy:
        if not (member := next((tar.extractfile(info) for info in tar if info.name.endswith(".whl")), None)):
            return None
        shutil.copyfileobj(member, copy)
    return requirements_of(wheel)


def requirements_of(archive: Path) -> list[str] | None:
    """Return a wheel's or an sdist's requirements, or None. An sdist that lists none may leave them to its build."""
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as wheel:
            name = next((path for path in wheel.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", path)), None)
            return _requirements(wheel.read(name)) if name else None
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            member = next((tar.extractfile(info) for info in tar if re.fullmatch(r"[^/]+/PKG-INFO", info.name)), None)
            return (_requirements(member.read()) or None) if member else None
    return None


def write_stub_wheel(folder: Path, name: str, version: str, requirements: Iterable[str] = ()) -> Path:
    """Write an empty wheel, so that uv can resolve a package that no index has."""
    stem = f"{re.sub(r'[-_.]+', '_', name)}-{version}"
    fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    fields += [f"Requires-Dist: {requirement}" for requirement in requirements]
    path = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(f"{stem}.dist-info/METADATA", "".join(f"{field}\n" for field in fields))
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{stem}.dist-info/RECORD", "")
    return path


def _requirements(metadata: bytes) -> list[str]:
    return BytesHeaderParser().parsebytes(metadata).get_all("Requires-Dist", [])
