"""Reads an entry of `python_requirements`, by the kind of its file."""

import re
from pathlib import Path

from labrig.errors import InputError
from labrig.inputs.reading import label
from labrig.inputs.requirements import conda, pip_files, pyproject
from labrig.inputs.requirements.contents import Contents, RequirementsFile

_EXTRAS = re.compile(r"(?i)(.+\.toml)\[(.*)\]")


def split_extras(entry: str) -> tuple[str, list[str]]:
    """Return the path and the extras of an entry such as `pyproject.toml[dev,plots]`."""
    match = _EXTRAS.fullmatch(entry)
    return (match[1], match[2].replace(",", " ").split()) if match else (entry, [])


def read_requirements(entry: str, path: Path) -> RequirementsFile:
    file, kind = RequirementsFile(entry), path.suffix.lower()
    file.contents = Contents()
    if kind == ".toml":
        pyproject.read(path, split_extras(entry)[1], file.contents)
    elif kind in (".yml", ".yaml"):
        conda.read(path, file.contents)
    elif kind in (".py", ".cfg") or path.name in ("Pipfile", "Pipfile.lock", "poetry.lock", "uv.lock"):
        raise InputError(f"{label(path)}: expected a requirements file, a pyproject.toml or an environment.yml")
    else:
        pip_files.read(path, file.contents)
    if not (file.contents.requirements or file.contents.constraints or file.contents.conda):
        file.contents.warnings.append(f"{label(path)}: the file names no package")
    return file
