"""Helpers for the venvs of both generations and builds."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from labrig.shared import open_versions
from labrig.shared.files import read_json, remove, replace_text, write_json
from labrig.shared.requests import PackagesRequest
from labrig.shared.requirements import package_of
from labrig.shared.specs import Index
from worker import logs, system
from worker.install import overrides, uv
from worker.job import Job

CONSTRAINTS, _LOCKED = "constraints.txt", "locked.txt"
STUB_MARK = "LABRIG_STUB"


def create(job: Job[PackagesRequest], venv: Path, *flags: str) -> None:
    command = ["venv", "--no-project", *flags, "--python", job.request.python, venv]
    uv.run(job, command, "the environment could not be made", venv)
    constraints = [constraint for part in job.request.parts.values() for constraint in part.constraints]
    replace_text(venv / CONSTRAINTS, "".join(f"{line}\n" for line in constraints))


def write_locked(job: Job[PackagesRequest], venv: Path) -> None:
    replace_text(venv / _LOCKED, "".join(f"{name}=={version}\n" for name, version in job.request.locked.items()))


def install(job: Job[PackagesRequest], venv: Path, subject: str, indexes: Sequence[Index], *flags: str) -> str:
    """Install under the venv's constraints, overrides and locked versions, and return the source's name."""
    arguments = ["--python", system.venv_python(venv), *flags, "-c", CONSTRAINTS]
    arguments += ["--overrides", overrides.FILE] if (venv / overrides.FILE).stat().st_size else []
    locked = _LOCKED if job.request.locked else None
    return uv.install(job, subject, indexes, arguments, venv, locked=locked, cached=bool(locked))


@contextmanager
def keeping_urls_private(job: Job[PackagesRequest], venv: Path) -> Iterator[list[Path]]:
    """Hide the tokens in the URLs that uv records in direct_url.json. Yield a list that gets the rewritten files."""
    indexes = [index for part in job.request.parts.values() for index in part.indexes]
    rewritten: list[Path] = []
    if any(logs.redact(line) != line for index in indexes for line in index.requirements):
        system.keep_private(venv)
    yield rewritten
    for file in system.site_packages(venv).glob("*.dist-info/direct_url.json"):
        origin = read_json(file)
        if (url := origin.get("url", "")).startswith("http") and logs.redact(url) != url:
            write_json(file, origin | {"url": logs.redact(url)})
            rewritten.append(file)
    venv.chmod(0o755)


def pin_versions(job: Job[PackagesRequest], venv: Path, indexes: Sequence[Index], installed: dict[str, str]) -> None:
    """Pin the versions that an install from `indexes` has chosen, so that later installs do not change them."""
    lines = (venv / CONSTRAINTS).read_text(encoding="utf-8").splitlines()
    lines = open_versions.pinned_constraints(lines, indexes, installed, job.request.base_packages)
    replace_text(venv / CONSTRAINTS, "".join(f"{line}\n" for line in lines))


@contextmanager
def with_base_stubs(job: Job[PackagesRequest], venv: Path) -> Iterator[None]:
    """Add stubs of the base interpreter's packages during the block, because uv does not see those packages."""
    folders = write_stubs(venv, job.request.base_packages)
    yield
    for folder in folders:
        if (folder / STUB_MARK).exists():
            remove(folder)


def write_stubs(venv: Path, versions: Mapping[str, str]) -> list[Path]:
    """Write empty dist-info folders, so that uv treats these packages as installed."""
    folders = []
    for name, version in versions.items():
        stem = name.replace("-", "_")
        for other in system.site_packages(venv).glob(f"{stem}-*.dist-info/{STUB_MARK}"):
            remove(other.parent)
        folder = system.site_packages(venv) / f"{stem}-{version}.dist-info"
        files = {"METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n", STUB_MARK: ""}
        files["RECORD"] = "".join(f"{folder.name}/{file},,\n" for file in (*files, "RECORD"))
        system.grant_folder(folder)
        for file, text in files.items():
            (folder / file).write_text(text, encoding="utf-8")
        folders.append(folder)
    return folders


def installed(venv: Path) -> dict[str, str]:
    """Return each package's version without its local part, which differs between indexes for the same release."""
    return {name: version.partition("+")[0] for name, version in exactly_installed(venv).items()}


def exactly_installed(venv: Path) -> dict[str, str]:
    found = {}
    for folder in sorted(system.site_packages(venv).glob("*.dist-info")):
        if not (folder / STUB_MARK).exists():
            name, _, version = folder.stem.rpartition("-")
            found[package_of(name)] = version
    return found
