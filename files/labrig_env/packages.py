"""The packages of a personal environment: its owner's, and the stubs that stand for those of its generation.

uv sees only what is recorded in an environment itself. A stub is a package with its metadata and its commands but
none of its files, so uv finds it installed, and removing it touches nothing of the generation's.
"""

import json
import re
from collections.abc import Mapping
from importlib.metadata import Distribution, distributions
from pathlib import Path

from labrig.shared.files import read_json
from labrig.shared.requirements import package_of
from labrig_env.stack import Generation
from worker import system
from worker.install import venvs

Packages = Mapping[str, Distribution]

_VERSION = re.compile(r"(\d+!)?\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[A-Za-z0-9.]+)?")
_WHEEL = "Wheel-Version: 1.0\nGenerator: labrig-env\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def of_generation(generation: Generation) -> Packages:
    folder = system.site_packages(generation.folder)
    return _found_in(folder, *read_json(folder / "_labrig.json").get("layers", ()))


def owned(venv: Path) -> Packages:
    return {name: dist for name, dist in _found_in(system.site_packages(venv)).items() if not _is_stub(dist)}


def stubs(venv: Path) -> list[str]:
    return [name for name, dist in _found_in(system.site_packages(venv)).items() if _is_stub(dist)]


def pins(generation: Generation) -> dict[str, str]:
    """Return the versions that were proved together: labrig's pins and its components, compiled or not."""
    lines = (generation.folder / venvs.CONSTRAINTS).read_text(encoding="utf-8").splitlines()
    pinned = {package_of(name): version for name, pin, version in (line.partition("==") for line in lines) if pin}
    compiled = venvs.installed(generation.folder).keys() - generation.record["packages"].keys()
    names = {*pinned, *compiled, *generation.record["parts"]}
    return pinned | {name: package.version for name, package in of_generation(generation).items() if name in names}


def write_stubs(packages: Packages, folder: Path) -> list[str]:
    """Write the stubs as wheels, so that uv creates their commands natively, and return their requirements."""
    packages = {name: package for name, package in packages.items() if _VERSION.fullmatch(package.version)}
    for name, package in packages.items():
        files = {"METADATA": package.read_text("METADATA") or package.read_text("PKG-INFO") or "", "WHEEL": _WHEEL}
        files |= {file: text for file in ("entry_points.txt", "top_level.txt") if (text := package.read_text(file))}
        files[venvs.STUB_MARK] = "The package itself is in the generation.\n"
        venvs.write_wheel(folder, f"{name.replace('-', '_')}-{package.version}", files, {})
    return [f"{name}=={package.version}" for name, package in packages.items()]


def reinstall_args(name: str, package: Distribution) -> list[str]:
    """Return the arguments that install the package again from its original source."""
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    if not (url := origin.get("url")):
        return [f"{name}=={package.version}"]
    if origin.get("dir_info", {}).get("editable"):
        return ["--editable", url]
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return [f"{name} @ {url}" + (f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else "")]


def is_compiled(package: Distribution) -> bool:
    return "-none-any" not in (package.read_text("WHEEL") or "-none-any")


def _is_stub(package: Distribution) -> bool:
    return package.read_text(venvs.STUB_MARK) is not None


def _found_in(*folders: Path | str) -> Packages:
    found: dict[str, Distribution] = {}
    for package in distributions(path=list(map(str, folders))):
        if (package.read_text("METADATA") or package.read_text("PKG-INFO")) and (name := package.metadata["Name"]):
            found.setdefault(package_of(name), package)
    return found
