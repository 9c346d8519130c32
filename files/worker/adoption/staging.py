"""Installs the packages for an adopted install into a temporary venv, from which they are then copied.

uv sees only the names and versions of the install's packages. So uv adds what is missing or unsuitable, never runs the
install's Python, and uses the same cache, hashes and credentials as for a generation.
"""

import csv
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from labrig.shared.files import Json, remove, replace_text, write_json
from labrig.shared.paths import PATCHED
from labrig.shared.records import AdoptionRecord
from labrig.shared.requests import AdoptInstall, Part
from labrig.shared.requirements import package_of
from worker import file_lists, system
from worker.generations import integrity
from worker.generations.candidates import Candidate
from worker.install import filling, venvs
from worker.install.left_out import Failures
from worker.job import Job
from worker.resources import template

# A package of labrig's, which owns the added files that belong to no other package.
_PACKAGE = "labrig_adoption"
_RELEASE = re.compile(r"[a-z0-9][a-z0-9-]* \d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+\w+(\.\w+)*)?", re.ASCII)


@dataclass(frozen=True)
class Staged:
    """A filled venv, the install's packages to uninstall, and the relative paths that the probe will watch."""

    candidate: Candidate
    removed: list[str]
    watched: list[str]


def stage(job: Job[AdoptInstall], venv: Path, summary: Json, previous: AdoptionRecord, left_out: Failures) -> Staged:
    """Fill `venv` for the install that `summary` describes. `previous` is the record of its last adoption."""
    request, managed_before = job.request, set(previous.get("held", ()))
    parts = [part for name, part in request.parts.items() if name not in left_out]
    replaced = {package_of(name) for part in parts for name in part.replaces}
    managed = {name for part in parts for name in _named_packages(part)} | set(summary["patched"])
    hidden = managed | managed_before | replaced | {package_of(_PACKAGE)}
    visible = {
        name: version
        for name, version in summary["versions"].items()
        if name not in hidden and _RELEASE.fullmatch(f"{name} {version}")
    }
    # The application has chosen the versions of its packages, so the lock applies only to the other packages.
    locked = {**(previous["packages"] if previous.get("key") == request.key else {}), **request.locked}
    locked = {name: version for name, version in locked.items() if name not in visible}
    job = job.with_request(replace(request, locked=locked, base_folders=(), base_packages=visible))
    remove(venv)
    candidate = Candidate(job, system.grant_folder(venv))
    venvs.create(job, venv, "--relocatable")
    filling.fill(job, candidate, left_out, is_generation=False)
    versions = venvs.installed(venv)
    candidate.record["adopted"] = {"prefix": request.places["prefix"], "python": request.interpreter}
    candidate.record["held"] = sorted(managed & versions.keys())
    watched = _add_labrig_package(venv, request)
    for record in system.site_packages(venv).glob("*.dist-info/RECORD"):
        watched += [record] if package_of(record.parent.name.partition("-")[0]) in managed else []
    candidate.seal()
    removed = sorted((managed_before | replaced) - versions.keys())
    return Staged(candidate, removed, [path.relative_to(venv).as_posix() for path in watched])


def _named_packages(part: Part) -> set[str]:
    """Return the packages that labrig manages for a part. Their dependencies are the application's to choose."""
    lines = [*part.constraints, *(line for index in part.indexes for line in index.requirements), part.requirement]
    return set(map(package_of, filter(None, lines)))


def _add_labrig_package(venv: Path, request: AdoptInstall) -> list[Path]:
    """Add labrig's package, and return the added and patched files whose loss needs a repair."""
    packages = system.site_packages(venv)
    patched = [venv / name for name in file_lists.read_hashes(venv / PATCHED)]
    installed = {venv / name for name in integrity.installed_files(venv)} if patched else set()
    created_by_patches = [path for path in patched if path not in installed]
    startup = _add_startup(packages, request.env) if request.env else []
    headers = _add_headers(venv, Path(request.python).parent) if request.needs_headers else []

    dist_info = packages / f"{_PACKAGE}-1.dist-info"
    replace_text(dist_info / "METADATA", f"Metadata-Version: 2.1\nName: {_PACKAGE}\nVersion: 1\n")
    replace_text(dist_info / "WHEEL", venvs.PURE_WHEEL)  # without this file, `uv pip check` calls the package broken
    files = [*startup, *headers, *created_by_patches, *(dist_info / name for name in ("METADATA", "WHEEL", "RECORD"))]
    with (dist_info / "RECORD").open("w", encoding="utf-8", newline="") as record:
        csv.writer(record).writerows([Path(os.path.relpath(path, packages)).as_posix(), "", ""] for path in files)
    return [*patched, *startup, *(path for path in headers if path.name == "Python.h" or path.suffix == ".lib")]


def _add_startup(packages: Path, env: Mapping[str, str]) -> list[Path]:
    module, values, hook = (packages / f"_{_PACKAGE}.{suffix}" for suffix in ("py", "json", "pth"))
    replace_text(module, template("adopted.py"))
    write_json(values, env)
    replace_text(hook, f"import {module.stem}\n")
    return [module, values, hook]


def _add_headers(venv: Path, base: Path) -> list[Path]:
    """Copy `include` and `libs` from the Python at `base`, and return the copies.

    An embedded Python has neither folder, and Triton compiles C against both. Any release of the same minor will do.
    """
    folders = [name for name in ("include", "libs") if (base / name).is_dir()]
    for name in folders:
        shutil.copytree(base / name, venv / name, dirs_exist_ok=True)
    return sorted(path for name in folders for path in (venv / name).rglob("*") if path.is_file())
