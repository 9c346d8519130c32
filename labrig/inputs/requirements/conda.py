"""Reads conda's environment.yml, and finds the equivalents of its packages in the Python package index."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from labrig.errors import InputError, Origin
from labrig.inputs import schema
from labrig.inputs.reading import label, read_yaml
from labrig.inputs.requirements import pip_files
from labrig.inputs.requirements.contents import CondaPackage, Contents, parse_requirement
from labrig.inputs.values import Text, is_null

# CHANNEL::NAME, then perhaps a version, and after `=` or a space perhaps a build.
_MATCH_SPEC = re.compile(
    r"(?:\S+::)?(?P<name>\w[\w.-]*)\s*(?P<version>[<>=!~]*[\w.*+]+(?:[,|][<>=!~]*[\w.*+]+)*)?(?P<build>[= ]\S+)?"
)
_SELECTORS = {"sel(win)": "win32", "sel(linux)": "linux", "sel(unix)": "linux", "sel(osx)": "darwin"}


def read(path: Path, contents: Contents) -> None:
    document: Mapping[Any, Any] = read_yaml(path, contents.warnings.append)
    if not isinstance(dependencies := document.get("dependencies"), list):
        raise InputError(f"{Origin(label(path), 1)}: expected conda's environment file, with a list of `dependencies`")
    if not is_null(document.get("variables")):
        contents.warnings.append(f"{label(path)}: labrig does not set this file's `variables`; put them in runtime_env")
    for entry in dependencies:
        if isinstance(entry, Text):
            _add(entry, "", contents)
        elif not isinstance(entry, dict):
            raise InputError(f"{label(path)}: expected each of the `dependencies` to be a package, or `pip:`")
        else:
            for key, value in entry.items():
                _add_section(key, value, path.parent, contents)


def _add_section(key: Text, value: Any, folder: Path, contents: Contents) -> None:
    if key in _SELECTORS and isinstance(value, Text):
        _add(value, f'sys_platform == "{_SELECTORS[key]}"', contents)
    elif key == "pip" and isinstance(value, list) and all(isinstance(line, Text) for line in value):
        # conda's documentation writes an included file as `-r file:requirements.txt`.
        lines = ((re.sub(r"^(-r\s*)file:", r"\1", line), line.origin) for line in value if not is_null(line))
        pip_files.read_lines(lines, folder, contents)
    elif key != "pip" or not is_null(value):
        raise InputError(f"{key.origin}: expected a package, or `pip:` with a list of requirements")


def _add(entry: Text, marker: str, contents: Contents) -> None:
    if is_null(entry):
        return
    if not (match := _MATCH_SPEC.fullmatch(re.sub(r"(?<=[<>=,|])\s+|\s+(?=[,|])", "", entry.strip()))):
        raise InputError(f"{entry.origin}: expected a conda package such as numpy=2.1, found {str(entry)!r}")
    name, version = match["name"].lower(), match["version"] or "*"
    specifier = ",".join(
        _specifier(part, is_exact=bool(match["build"])) for part in version.split(",") if part.strip("=*")
    )
    if name == "python":
        contents.require_python(specifier, entry.origin)
    else:
        contents.conda.append(CondaPackage(name, specifier, marker, entry.origin))


def _specifier(part: str, *, is_exact: bool) -> str:
    """Translate one of conda's version constraints. `=1.2` means any 1.2.x, unless a build follows."""
    version = part.lstrip("<>=!~")
    operator, bare = part.removesuffix(version), version.rstrip(".*")
    if operator in ("", "=", "==", "!="):
        is_series = bare != version or (operator == "=" and not is_exact)
        return f"{'!=' if operator == '!=' else '=='}{bare}{'.*' * is_series}"
    return operator + bare


def equivalents_of(packages: Iterable[CondaPackage], site_equivalents: Mapping[str, str | None]) -> list[str]:
    """Return the requirements that stand for conda's packages. Raise InputError if any has no known equivalent."""
    table, lines, errors = _table(), [], []
    own = {name.lower(): equivalent for name, equivalent in site_equivalents.items()}
    known = {name: name for name in table["same"]} | table["renamed"] | own
    for name, specifier, marker, origin in packages:
        if name in known:
            if equivalent := known[name]:
                lines.append(_requirement(equivalent, CondaPackage(name, specifier, marker, origin)))
        elif not any(fnmatchcase(name, pattern) for pattern in table["provided"]):
            errors.append(f"{origin}: the conda package {name} has no known equivalent; {_remedy(name)}")
    if errors:
        raise InputError(*errors)
    return lines


def _requirement(equivalent: str, package: CondaPackage) -> str:
    # An equivalent with a version of its own is numbered otherwise than conda's package.
    requirement = parse_requirement(equivalent, package.origin)
    try:
        if not requirement.specifier and not requirement.url:
            requirement.specifier = SpecifierSet(package.specifier)
    except InvalidSpecifier:
        remedy = f"give a version that pip accepts, with `conda_equivalents: {{{package.name}: {equivalent}==VERSION}}`"
        raise InputError(f"{package.origin}: the version of {package.name} has no equivalent; {remedy}") from None
    return f"{requirement} ; {package.marker}" if package.marker else str(requirement)


def _remedy(name: str) -> str:
    leave_out = f"`conda_equivalents: {{{name}: null}}`"
    for row in _table()["otherwise"]:
        if any(fnmatchcase(name, pattern) for pattern in row["names"]):
            return f"{row['instead']}, and set {leave_out}"
    return f"give its name for pip in `conda_equivalents: {{{name}: NAME}}`, or leave it out with {leave_out}"


@cache
def _table() -> dict[str, Any]:
    return schema.load_rules("requirements/conda.yml")
