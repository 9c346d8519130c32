"""uv's overrides, by which labrig's own wheels take the place of whatever other packages ask for under their names."""

from labrig.shared.requests import Part
from labrig.shared.requirements import package_of

FILE = "overrides.txt"


def never(package: str) -> str:
    """A line that keeps the package from being installed."""
    return f"{package}; sys_platform == 'never'"


def without(part: Part) -> list[str]:
    """The line for a part that labrig builds, while its wheel is not at hand."""
    return [never(package_of(part.requirement))] if part.artefact else []
