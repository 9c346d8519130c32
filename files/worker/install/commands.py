"""Gives a generation the commands that its parts ask for, and the search paths on which its Python finds them."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.files import remove, write_json
from labrig.shared.requests import Commands, InstallPackages
from labrig.shared.specs import Toolset
from worker import system
from worker.build import msvc
from worker.install import venvs
from worker.job import Job
from worker.resources import template

_MODULE = "labrig_program"
# This folder goes on PATH in place of the generation's `bin`, which would shadow the system's `python`.
_FOLDER = "commands"


def add_programs(job: Job[InstallPackages], venv: Path, wanted: Sequence[Commands]) -> None:
    """Add a command for each outside program. Packages come later, so that their own commands replace these."""
    if not (programs := {name: path for commands in wanted for name, path in commands.programs.items()}):
        return
    entry_points = "".join(["[console_scripts]\n", *(f"{name} = {_MODULE}:main\n" for name in programs)])
    venvs.install_commands(job, venv, f"{_MODULE}-1", entry_points, {f"{_MODULE}.py": template("program.py")})
    remove(system.site_packages(venv) / f"{_MODULE}-1.dist-info")  # or the lock would list it as a package
    write_json(system.site_packages(venv) / f"{_MODULE}.json", programs)


def search_paths(job: Job[InstallPackages], venv: Path, wanted: Sequence[Commands]) -> dict[str, list[str]]:
    """Link the commands into a folder of their own. Return the folders that go first in PATH and similar variables."""
    if not wanted:
        return {}
    folder = venv / _FOLDER
    folder.mkdir()
    for name in {name for commands in wanted for name in (*commands.programs, *commands.from_packages)}:
        program = _find(job, venv, name)
        if os.name == "nt":  # few accounts may make a symbolic link there
            shutil.copyfile(program, folder / program.name)
        else:
            (folder / name).symlink_to(program)
    toolset = next((commands.toolset for commands in wanted if commands.toolset), None)
    paths = _toolset_paths(job, venv, toolset) if toolset else {}
    return paths | {"PATH": [str(folder), *paths.get("PATH", ())]}


def _find(job: Job[InstallPackages], venv: Path, name: str) -> Path:
    """Return a command's file. If the environment is layered on a Python that has the package, the file is there."""
    base, on_path = Path(job.request.python).parent, map(Path, job.settings.path.split(os.pathsep))
    for folder in (system.venv_python(venv).parent, base, base / "Scripts", *on_path):
        if (program := folder / f"{name}{system.PROGRAM_SUFFIX}").is_absolute() and program.is_file():
            return program
    raise JobError(f"no package has installed the command {name}", [f"{name} is neither in {base} nor on PATH"])


def _toolset_paths(job: Job[InstallPackages], venv: Path, toolset: Toolset) -> dict[str, list[str]]:
    """Return the folders that Visual Studio's developer prompt adds. torch.compile runs `cl` without that prompt."""
    scratch = system.grant_folder(venv / "msvc")
    variables = msvc.environment(job, toolset, scratch)
    system.reclaim(scratch)
    remove(scratch)
    known = {"", *job.settings.path.split(os.pathsep)}
    return {
        name: [folder for folder in variables[name].split(os.pathsep) if folder not in known]
        for name in ("PATH", "INCLUDE", "LIB")
        if name in variables
    }
