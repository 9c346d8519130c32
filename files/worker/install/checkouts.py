"""Puts an application's source trees in a generation, and gives it a command."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path

from labrig.shared import requirements
from labrig.shared.checkouts import Checkout, Launch, Mode
from labrig.shared.errors import JobError
from labrig.shared.files import remove, replace_text, write_json
from labrig.shared.paths import DRAFT_RECORD, WORKER_ZIP
from labrig.shared.requests import Request
from labrig.shared.requirements import package_of
from worker import system
from worker.build import patching
from worker.fetch import sources
from worker.generations.candidates import Candidate
from worker.generations.modes import prove_some_mode
from worker.install import venvs
from worker.job import Job
from worker.resources import template

FOLDER = "app"
LAUNCHER = "labrig-launch"
_MODULE = LAUNCHER.replace("-", "_")
_FORMAT = 1


def unpack(candidate: Candidate, name: str, checkout: Checkout) -> list[Path]:
    """Fetch and patch an application's trees, and return the patched files."""
    job, top = candidate.job, candidate.folder / FOLDER
    scratch = candidate.folder / "fetching"
    patched, archives = [], {}
    for tree in checkout.trees:
        fetched = sources.fetch(job, [tree.source], scratch)
        folder = _inside(top, tree.folder)
        remove(folder)
        system.grant_folder(folder.parent)
        _inside(scratch, fetched["tree"]).rename(folder)
        remove(scratch)
        remove(folder / ".git")
        patched += patching.apply(tree.patches, folder, job.phase)
        if fetched["sha256"]:
            archives[tree.source.identity] = fetched["sha256"]
    source, script = checkout.trees[0].source.name, checkout.launch.script
    if not (top / script).is_file():
        raise JobError(f"{source} has no {script}, so it is not {name}")
    for path, text in checkout.files.items():
        replace_text(_inside(top, path), text)
    candidate.add_part(name, {"source": source, "archives": archives, "contents": job.request.parts[name].contents})
    candidate.record["application"] = name
    return patched


def _inside(top: Path, path: str) -> Path:
    """Resolve a path that must stay in `top`. A tree can have links, and this process may be an administrator's."""
    if not (found := (top / path).resolve()).is_relative_to(top.resolve()):
        raise JobError(f"{path} is outside {top}")
    return found


def requirements_of(venv: Path, checkout: Checkout) -> dict[str, list[str]]:
    """Return the application's requirements, by the file that lists them."""
    found = {"labrig": list(checkout.packages)}
    for tree in checkout.trees:
        contents = partial(_contents, venv / FOLDER / tree.folder)
        for file in tree.requirements_files:
            found[Path(tree.folder, file).as_posix()] = requirements.read(file, tree.ignored, contents)
    return found


def _contents(folder: Path, file: str) -> bytes | None:
    path = _inside(folder, file)
    return path.read_bytes() if path.is_file() else None


@contextmanager
def protecting_the_stack(venv: Path, wanted: dict[str, list[str]]) -> Iterator[None]:
    """Raise if the block replaces a pinned package. A pin fixes only the version, and a URL can name another build."""
    pinned = {package_of(line) for line in (venv / venvs.CONSTRAINTS).read_text("utf-8").splitlines()}
    suspects = [
        f"{file} asks for {line}"
        for file, lines in wanted.items()
        for line in lines
        if (package_of(line) in pinned and not line.isidentifier()) or any(f"/{name}-" in line for name in pinned)
    ]
    before = _origins(venv)
    try:
        yield
    except JobError as error:
        error.evidence += suspects
        raise
    after = _origins(venv)
    if replaced := sorted(name for name in pinned if before.get(name) != after.get(name)):
        raise JobError(f"the requirements would replace {', '.join(replaced)}", suspects)


def _origins(venv: Path) -> dict[str, tuple[str, bytes | None]]:
    """Return each package's version and, if it came from no index, its direct_url.json."""
    files = system.site_packages(venv).glob("*.dist-info/direct_url.json")
    urls = {package_of(file.parent.name.partition("-")[0]): file.read_bytes() for file in files}
    return {name: (version, urls.get(name)) for name, version in venvs.exactly_installed(venv).items()}


def add_command(job: Job[Request], venv: Path, name: str) -> None:
    """Add the application's command, and compile the application."""
    entry_points = f"[console_scripts]\n{name} = {_MODULE}:main\n"
    venvs.install_commands(job, venv, f"{_MODULE}-{_FORMAT}", entry_points, {f"{_MODULE}.py": template("launch.py")})
    with suppress(JobError):  # a tree can have files that are never imported, and are not Python
        venvs.compile_sources(job, venv, [FOLDER], "some files do not compile", "-qq")


def prove(candidate: Candidate, name: str, launch: Launch) -> None:
    def configure(mode: Mode) -> None:
        settings = {**asdict(launch), "name": name, "tree": str(candidate.folder / FOLDER), "format": _FORMAT}
        settings["kit"] = str(candidate.folder / WORKER_ZIP)
        settings["arguments"] = [*mode.arguments, *launch.arguments]
        write_json(system.site_packages(candidate.folder) / f"{_MODULE}.json", settings)

    write_json(candidate.folder / DRAFT_RECORD, candidate.record)
    try:
        prove_some_mode(candidate, name, launch.modes, configure)
    finally:
        (candidate.folder / DRAFT_RECORD).unlink()
