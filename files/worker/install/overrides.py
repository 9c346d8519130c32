"""Writes uv's overrides, with which the wheels that labrig built replace any requirement of the same name."""

from labrig.shared.requests import Part
from labrig.shared.requirements import package_of

FILE = "overrides.txt"


def never(package: str) -> str:
    """Return a line that keeps the package from being installed."""
    return f"{package}; sys_platform == 'never'"


def without(part: Part) -> list[str]:
    """Return the line that blocks a built part's package while its wheel is not available."""
    return [never(package_of(part.requirement))] if part.artefact else []
