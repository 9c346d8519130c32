"""What the environment of a generation and that of a build have in common."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from labrig.shared import open_versions
from labrig.shared.files import read_json, remove, replace_text, write_json
from labrig.shared.requests import PackagesRequest
from labrig.shared.requirements import package_of
from labrig.shared.specs import Index
from worker import logs, system
from worker.install import uv
from worker.job import Job

CONSTRAINTS = "constraints.txt"
STUB_MARK = "LABRIG_STUB"


def create(job: Job[PackagesRequest], venv: Path, *flags: str) -> None:
    command = ["venv", "--no-project", *flags, "--python", job.request.python, venv]
    uv.run(job, command, "the environment could not be made", venv)
    held = [constraint for part in job.request.parts.values() for constraint in part.constraints]
    replace_text(venv / CONSTRAINTS, "".join(f"{line}\n" for line in held))


@contextmanager
def keeping_urls_private(job: Job[PackagesRequest], venv: Path) -> Iterator[list[Path]]:
    """uv writes each URL that it installs from beside the package. Gives the files that are rewritten afterwards."""
    indexes = [index for part in job.request.parts.values() for index in part.indexes]
    rewritten: list[Path] = []
    if any(logs.redact(it) != it for index in indexes for it in index.requirements):
        system.keep_private(venv)
    yield rewritten
    for note in system.site_packages(venv).glob("*.dist-info/direct_url.json"):
        origin = read_json(note)
        if (url := origin.get("url", "")).startswith("http") and logs.redact(url) != url:
            write_json(note, origin | {"url": logs.redact(url)})
            rewritten.append(note)
    venv.chmod(0o755)


def pin_versions(job: Job[PackagesRequest], venv: Path, indexes: Sequence[Index], installed: dict[str, str]) -> None:
    """After an install from `indexes`, later installs must not move the versions that the index has chosen."""
    lines = (venv / CONSTRAINTS).read_text(encoding="utf-8").splitlines()
    lines = open_versions.pinned_constraints(lines, indexes, installed, job.request.base_packages)
    replace_text(venv / CONSTRAINTS, "".join(f"{line}\n" for line in lines))


@contextmanager
def with_base_stubs(job: Job[PackagesRequest], venv: Path) -> Iterator[None]:
    """uv does not see the packages of a layer below, so it is shown empty records of them while it works."""
    folders = write_stubs(venv, job.request.base_packages)
    yield
    for folder in folders:
        if (folder / STUB_MARK).exists():
            remove(folder)


def write_stubs(venv: Path, versions: Mapping[str, str]) -> list[Path]:
    """Write empty records, from which uv takes these packages to be installed."""
    folders = []
    for name, version in versions.items():
        stem = name.replace("-", "_")
        for other in system.site_packages(venv).glob(f"{stem}-*.dist-info/{STUB_MARK}"):
            remove(other.parent)
        folder = system.site_packages(venv) / f"{stem}-{version}.dist-info"
        files = {"METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n", STUB_MARK: ""}
        files["RECORD"] = "".join(f"{folder.name}/{file},,\n" for file in (*files, "RECORD"))
        system.lend(folder)
        for file, text in files.items():
            (folder / file).write_text(text, encoding="utf-8")
        folders.append(folder)
    return folders


def installed(venv: Path) -> dict[str, str]:
    """Without the local part of each version, which differs between indexes that hold the same release."""
    return {name: version.partition("+")[0] for name, version in exactly_installed(venv).items()}


def exactly_installed(venv: Path) -> dict[str, str]:
    found = {}
    for folder in sorted(system.site_packages(venv).glob("*.dist-info")):
        if not (folder / STUB_MARK).exists():
            name, _, version = folder.stem.rpartition("-")
            found[package_of(name)] = version
    return found
