"""What a wheel that labrig builds will depend on, as far as that can be known before it is built."""

import re
import shutil
import tarfile
import zipfile
from collections.abc import Iterable
from email.parser import BytesHeaderParser
from pathlib import Path

from labrig.fetch.archives import scratch


def requirements_of_build(archive: Path) -> list[str] | None:
    """`archive` is an entry of a build cache."""
    wheel = scratch() / "built.whl"
    with tarfile.open(archive) as tar, wheel.open("wb") as copy:
        if not (member := next((tar.extractfile(it) for it in tar if it.name.endswith(".whl")), None)):
            return None
        shutil.copyfileobj(member, copy)
    return requirements_of(wheel)


def requirements_of(archive: Path) -> list[str] | None:
    """`archive` is a wheel or an sdist. An sdist that lists nothing may only have left it to its build."""
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as wheel:
            name = next((it for it in wheel.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", it)), None)
            return _requirements(wheel.read(name)) if name else None
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            member = next((tar.extractfile(it) for it in tar if re.fullmatch(r"[^/]+/PKG-INFO", it.name)), None)
            return (_requirements(member.read()) or None) if member else None
    return None


def write_stub_wheel(folder: Path, name: str, version: str, requirements: Iterable[str] = ()) -> Path:
    """An empty wheel, through which uv sees a package that no index has."""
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
