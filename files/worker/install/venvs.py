"""Helpers for the venvs of both generations and builds."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from labrig.shared import open_versions
from labrig.shared.files import read_json, remove, write_json, write_lines
from labrig.shared.requests import PackagesRequest, Request
from labrig.shared.requirements import package_of
from labrig.shared.specs import Index
from worker import logs, system
from worker.generations import integrity
from worker.install import installing, uv
from worker.job import Job
from worker.sharing.reuse import Reuse

CONSTRAINTS, OVERRIDES, _LOCKED = "constraints.txt", "overrides.txt", "locked.txt"
PURE_WHEEL = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
STUB_MARK = "LABRIG_STUB"
_COMMANDS = "labrig_commands-1"


def create(job: Job[PackagesRequest], venv: Path, *flags: str) -> None:
    command = ["venv", "--no-project", *flags, "--python", job.request.python, venv]
    uv.run(job, command, "the environment could not be created", venv)
    write_lines(venv / CONSTRAINTS, (line for part in job.request.parts.values() for line in part.constraints))


def write_locked(job: Job[PackagesRequest], venv: Path) -> None:
    write_lines(venv / _LOCKED, (f"{name}=={version}" for name, version in job.request.locked.items()))


def write_overrides(venv: Path, blocked: Iterable[str], wheels: Iterable[str] = ()) -> None:
    """Make uv skip the `blocked` packages, and use the `wheels` in place of any requirement of the same name."""
    write_lines(venv / OVERRIDES, [*(f"{package}; sys_platform == 'never'" for package in blocked), *wheels])


def install(
    job: Job[PackagesRequest],
    venv: Path,
    subject: str,
    indexes: Sequence[Index],
    flags: Sequence[str] = (),
    reuse: Reuse | None = None,
) -> str:
    """Install under the venv's constraints, overrides and locked versions, and return the source's name."""
    arguments = ["--python", system.venv_python(venv), *flags, "-c", CONSTRAINTS]
    arguments += ["--overrides", OVERRIDES] if (venv / OVERRIDES).stat().st_size else []
    locked = _LOCKED if job.request.locked else None
    return installing.install(job, subject, indexes, arguments, venv, locked=locked, cached=bool(locked), reuse=reuse)


def install_commands(
    job: Job[Request], venv: Path, release: str, entry_points: str, modules: Mapping[str, str]
) -> None:
    """Install commands as a wheel of `release` (`name-version`), so that uv makes the system's kind of program."""
    name, _, version = release.partition("-")
    metadata = {
        "METADATA": f"Metadata-Version: 2.1\nName: {package_of(name)}\nVersion: {version}\n",
        "WHEEL": PURE_WHEEL,
        "entry_points.txt": entry_points,
    }
    wheel = write_wheel(venv, release, metadata, modules)
    arguments = ["pip", "install", "--python", system.venv_python(venv), "--offline", "--no-index", "--no-cache", wheel]
    uv.run(job, arguments, "the environment's commands could not be created", venv)
    wheel.unlink()


def compile_sources(job: Job[Request], venv: Path, paths: Iterable[object], failure: str, *flags: str) -> None:
    """Compile files or folders to bytecode that does not depend on their dates, so that generations can share it."""
    command = [system.venv_python(venv), "-m", "compileall", "--invalidation-mode", "checked-hash", *flags, *paths]
    job.run(command, failure, venv)


def add_reused_commands(job: Job[Request], venv: Path, reuse: Reuse) -> None:
    """Make the commands of the reused packages anew, since a command has the path of its venv."""
    if entry_points := reuse.entry_points():
        install_commands(job, venv, _COMMANDS, entry_points, {})
        dist_info = system.site_packages(venv) / f"{_COMMANDS}.dist-info"
        reuse.note_commands(integrity.rows_of(venv, dist_info / "RECORD"))
        remove(dist_info)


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
    pinned = open_versions.pinned_constraints(lines, indexes, installed, job.request.base_packages)
    write_lines(venv / CONSTRAINTS, pinned)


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


def write_wheel(folder: Path, release: str, metadata: Mapping[str, str], modules: Mapping[str, str]) -> Path:
    """Write a pure-Python wheel of `release` (`name-version`). `metadata` are the files of its dist-info folder."""
    files = {**modules, **{f"{release}.dist-info/{name}": text for name, text in metadata.items()}}
    record, wheel = f"{release}.dist-info/RECORD", folder / f"{release}-py3-none-any.whl"
    files[record] = "".join(f"{name},,\n" for name in (*files, record))
    with zipfile.ZipFile(wheel, "x") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return wheel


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
