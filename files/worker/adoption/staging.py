"""Gathers in a venv of labrig's own what an adopted install is to get.

uv is shown only the names and versions of what the install has. So it adds what is missing or will not do, never runs
the install's Python, and uses the same cache, hashes and credentials as for a generation.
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
from worker import system
from worker.generations.candidates import Candidate
from worker.install import environment, hashes, venvs
from worker.job import Job
from worker.resources import template

# The package that owns the files which no other does.
_OWN = "labrig_adoption"
_RELEASE = re.compile(r"[a-z0-9][a-z0-9-]* \d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+\w+(\.\w+)*)?", re.ASCII)


@dataclass(frozen=True)
class Staged:
    """`removed` are the install's packages that must go. `watched` are places in the environment."""

    candidate: Candidate
    removed: list[str]
    watched: list[str]


def stage(
    job: Job[AdoptInstall], venv: Path, found: Json, before: AdoptionRecord, left_out: environment.Failures
) -> Staged:
    """`found` is the install's survey, and `before` the record of its last adoption."""
    request, held_before = job.request, set(before.get("held", ()))
    parts = [part for name, part in request.parts.items() if name not in left_out]
    replaced = {package_of(name) for part in parts for name in part.replaces}
    held = {name for part in parts for name in _named_packages(part)} | set(found["patched"])
    hidden = held | held_before | replaced | {package_of(_OWN)}
    shown = {
        name: version
        for name, version in found["versions"].items()
        if name not in hidden and _RELEASE.fullmatch(f"{name} {version}")
    }
    # The application has chosen the versions of what it has. The lock speaks only for the rest.
    locked = {**(before["packages"] if before.get("key") == request.key else {}), **request.locked}
    locked = {name: version for name, version in locked.items() if name not in shown}
    job = job.with_request(replace(request, locked=locked, base_folders=(), base_packages=shown))
    remove(venv)
    candidate = Candidate(job, system.lend(venv))
    venvs.create(job, venv, "--relocatable")
    built = environment.fill(job, candidate, left_out).values()
    system.reclaim(venv)
    versions = venvs.installed(venv)
    candidate.record |= {
        "has_python": True,
        "adopted": {"prefix": request.places["prefix"], "python": request.interpreter},
        "held": sorted(held & versions.keys()),
        "packages": {name: version for name, version in versions.items() if name not in built},
        "hashes": hashes.of_installed(request.hashes, venvs.exactly_installed(venv)),
        "left_out": {name: failure["message"] for name, failure in left_out.items()},
    }
    watched = _add_own_package(venv, request)
    for record in system.site_packages(venv).glob("*.dist-info/RECORD"):
        watched += [record] if package_of(record.parent.name.partition("-")[0]) in held else []
    candidate.seal()
    removed = sorted((held_before | replaced) - versions.keys())
    return Staged(candidate, removed, [path.relative_to(venv).as_posix() for path in watched])


def _named_packages(part: Part) -> set[str]:
    """Return the packages that labrig manages for a part. Their dependencies are the application's to choose."""
    lines = [*part.constraints, *(line for index in part.indexes for line in index.requirements), part.requirement]
    return set(map(package_of, filter(None, lines)))


def _add_own_package(venv: Path, request: AdoptInstall) -> list[Path]:
    """Returns those of its files, and of the patched ones, whose loss calls for a repair."""
    packages = system.site_packages(venv)
    listing = (venv / PATCHED).read_text(encoding="utf-8").splitlines()
    patched = [venv / line.partition("  ")[2] for line in listing]
    startup = _add_startup(packages, request.env) if request.env else []
    headers = _add_headers(venv, Path(request.python).parent) if request.needs_headers else []

    about = packages / f"{_OWN}-1.dist-info"
    replace_text(about / "METADATA", f"Metadata-Version: 2.1\nName: {_OWN}\nVersion: 1\n")
    own = [*startup, *headers, *_unlisted(patched, packages), about / "METADATA", about / "RECORD"]
    with (about / "RECORD").open("w", encoding="utf-8", newline="") as record:
        csv.writer(record).writerows([Path(os.path.relpath(path, packages)).as_posix(), "", ""] for path in own)
    return [*patched, *startup, *(path for path in headers if path.name == "Python.h" or path.suffix == ".lib")]


def _add_startup(packages: Path, env: Mapping[str, str]) -> list[Path]:
    module, values, hook = (packages / f"_{_OWN}.{suffix}" for suffix in ("py", "json", "pth"))
    replace_text(module, template("adopted.py"))
    write_json(values, env)
    replace_text(hook, f"import {module.stem}\n")
    return [module, values, hook]


def _add_headers(venv: Path, base: Path) -> list[Path]:
    """An embedded Python has neither folder, and Triton compiles C against both. Any release of its minor will do."""
    folders = [name for name in ("include", "libs") if (base / name).is_dir()]
    for name in folders:
        shutil.copytree(base / name, venv / name, dirs_exist_ok=True)
    return sorted(path for name in folders for path in (venv / name).rglob("*") if path.is_file())


def _unlisted(files: list[Path], packages: Path) -> list[Path]:
    """Those that a patch has created."""
    listed: set[Path] = set()
    for record in packages.glob("*.dist-info/RECORD") if files else ():
        listed |= {packages / row[0] for row in csv.reader(record.read_text(encoding="utf-8").splitlines()) if row}
    return [file for file in files if file not in listed]
