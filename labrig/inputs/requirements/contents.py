"""What a requirements file, a pyproject.toml or an environment.yml asks for."""

from dataclasses import dataclass, field
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from labrig.errors import InputError, Origin
from labrig.inputs import exposure
from labrig.shared import url_tokens


class CondaPackage(NamedTuple):
    """A package of environment.yml. `specifier` and `marker` are in pip's notation, or empty."""

    name: str
    specifier: str
    marker: str
    origin: Origin


@dataclass
class Contents:
    """The requirements of a file and of the files that it includes. `python` is a specifier, and `flags` are uv's."""

    requirements: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    hashes: dict[str, list[str]] = field(default_factory=dict)
    index_url: str | None = None
    extra_index_urls: list[str] = field(default_factory=list)
    find_links: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    python: str = ""
    conda: list[CondaPackage] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def require_python(self, specifier: str, origin: Origin) -> None:
        """Note the Python versions that the file asks for. labrig chooses only the minor version, as in 3.12."""
        try:
            parts = [(part.operator, part.version.removesuffix(".*")) for part in SpecifierSet(specifier)]
        except InvalidSpecifier:
            raise InputError(f"{origin}: expected Python versions such as >=3.11, found {specifier!r}") from None
        self.python = ",".join(sorted(filter(None, (_for_minor_versions(*part) for part in parts))))


class RequirementsFile(str):
    """An entry of `python_requirements` as it was written, with its `contents`."""

    contents: Contents


def _for_minor_versions(operator: str, version: str) -> str:
    numbers = version.split(".")
    series = ".".join(numbers[:2])
    if len(numbers) > 2:  # the latest release of a series meets a bound within that series
        bound = "<" if operator == "<" and numbers[2] == "0" else "<="
        return {"!=": "", ">": f">={series}", ">=": f">={series}", "<": bound + series, "<=": f"<={series}"}.get(
            operator, f"=={series}.*"
        )
    return {"==": f"=={series}.*", "!=": f"!={series}.*", ">": f">={series}"}.get(operator, operator + series)


def parse_requirement(text: str, origin: Origin) -> Requirement:
    """Parse a requirement, and refuse a file that only the controller has."""
    url_tokens.learn(text)
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        raise InputError(f"{origin}: expected a requirement such as numpy>=2, found {text!r}") from None
    if requirement.url and ("://" not in requirement.url or requirement.url.startswith("file:")):
        raise local_path_error(requirement.url, origin)
    exposure.check_paths([text] if "git+" in text else [], "git", str(origin))
    return requirement


def as_constraint(requirement: Requirement, origin: Origin) -> str:
    """Return a constraint's text. The lock stores that text, so a URL with its password must not be in it."""
    if requirement.extras or requirement.url:
        raise InputError(f"{origin}: expected the constraint on {requirement.name} to have no extras and no URL")
    return str(requirement)


def local_path_error(path: str, origin: Origin) -> InputError:
    return InputError(
        f"{origin}: {path} is a path, which hosts cannot install from; put its wheel in the `wheelhouse` and name "
        "the package, or list its pyproject.toml in python_requirements to get only its dependencies"
    )
