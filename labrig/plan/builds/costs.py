"""Looks up how long a component takes to compile and how large it is, and scales the time to a host."""

from dataclasses import dataclass

from packaging.version import InvalidVersion, Version

from labrig.catalogue import Row
from labrig.component.choices import Choice
from labrig.component.context import Context
from labrig.versions import within

# For a site's own component that has no row.
_UNKNOWN_COMPILE: Row = {"job_seconds": 60, "least_seconds": 60}


@dataclass(frozen=True)
class Size:
    """The size of a download and of its installed files, in megabytes."""

    download: int = 0
    disk: int = 0


def compile_time(context: Context, name: str, choice: Choice, targets: int) -> tuple[float, float, int]:
    """Return `job_seconds` and `least_seconds`, scaled for the host's system and GPU targets, and `most_jobs` or 0."""
    row = _row(context, "compile_times", name, choice) or _UNKNOWN_COMPILE
    slowdown = context.catalogue.row("compile_slowdowns", system=context.system.kind)
    scale = float(slowdown["factor"]) if slowdown else 1
    scale *= 1 + float(row.get("further_target", 0)) * max(targets - 1, 0)
    return float(row["job_seconds"]) * scale, float(row["least_seconds"]) * scale, int(row.get("most_jobs", 0))


def size_of(context: Context, name: str, choice: Choice | None = None, *, compiled: bool = False) -> Size:
    row = _row(context, "sizes", name, choice, compiled=compiled)
    return Size(int(row["download"]), int(row["disk"])) if row else Size()


def _row(context: Context, table: str, name: str, choice: Choice | None, *, compiled: bool = False) -> Row | None:
    variant, version = (choice.variant, choice.version or "") if choice else (None, "")
    facts = {"variant": variant, "vendor": context.vendor, "system": context.system.kind, "compiled": compiled}
    rows = context.catalogue.rows(table, component=name)
    matching = (row for row in rows if all(row.get(key, value) == value for key, value in facts.items()))
    return next((row for row in matching if "versions" not in row or _is_release(version, row["versions"])), None)


def _is_release(version: str, releases: str) -> bool:
    """Return whether `version` is a release in this range. A fork's version is the start of a commit, so it is not."""
    try:
        return len(Version(version).release) > 1 and within(version, releases)
    except InvalidVersion:
        return False
