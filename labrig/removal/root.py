"""Decides which paths in an install root labrig made. A name alone proves that only if it contains labrig's hash."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

_KEY, _NAME, _BELOW = "[0-9a-f]{16}", "([^/]+)", "(?:/.+)?"
# These files mark a root as labrig's, so they are deleted last.
ROOT_MARKER = re.compile(rf"tools/uv-[\d.]+(\.exe)?|lib/kit-{_KEY}\.zip|lib/owner\.json")
# A personal environment's lease on a generation: ENVIRONMENT+GENERATION+TOKEN.
LEASE = re.compile(rf"holds/([\w.-]+)\+([\w.-]+)\+{_KEY}")
_FILE_LIST = r"\.labrig-files"


class PathRule(NamedTuple):
    """A rule for labrig's paths. A path must match `pattern`, and one of `records` must exist if any are given."""

    pattern: str
    records: tuple[str, ...] = ()  # templates that use the pattern's groups


# In the order of deletion. Launchers and pointers are missing because the probe knows them by content.
_OWNED_PATHS = (
    PathRule(r"path/labrig-env(\.cmd)?|lib/labrig-env\.sha256"),
    PathRule(rf"holds/README|{LEASE.pattern}|holds/[\w.-]+\+[\w.-]+-\d+\+shell-[^/]*"),
    PathRule(r"live/(\.history\.json|\.hold\.json|[^/]+/\.launchers)"),
    PathRule(
        rf"generations/{_NAME}/([^/]+-\d+){_BELOW}",
        (r"generations/\1/\2/generation.json", r"generations/\1/\2/.labrig-files", r"generations/\1/.\2.unfinished"),
    ),
    PathRule(r"generations/[^/]+/\.[^/]+-\d+\.unfinished"),
    PathRule(rf"cache/builds/[^/]+-{_KEY}\.(tar\.gz|sha256)|cache/sources/\.?[0-9a-f]{{16,64}}(\.part|\.offer)?"),
    PathRule(rf"cache/home/\..+|cache/uv/([a-z-]+-v\d+|CACHEDIR\.TAG|\.gitignore|\.lock|\.tmp\w+){_BELOW}"),
    PathRule(
        rf"cache/uv\.lock|cache/uv-aside/archive-v\d+{_BELOW}|cache/wheels/(sent|links\.html|[^/]+\.whl(\.piece)?)"
    ),
    PathRule(rf"jobs/{_NAME}/(lock|starting|output|(status|request|claim)\.json|claim\.lock)", (r"jobs/\1/starting",)),
    PathRule("jobs/(lock|downloading|claiming)"),
    PathRule(rf"(logs|wheelhouse){_BELOW}", (r"\1/.labrig-files",)),
    PathRule(r"logs/\d{8}-\d{6}-[^/]+\.log"),
    PathRule(rf"python/(cpython-3\.\d[^/]*-(linux|windows)-[^/]+|\.gitignore|\.lock|\.temp){_BELOW}"),
    PathRule(
        rf"services/{_NAME}/(kit\.zip|private/(definition|proved)\.json|port/addresses\.json"
        rf"|(port/)?(task\.xml|run{_BELOW}))",
        (r"state/service-\1.json", r"services/\1/private/definition.json"),
    ),
    PathRule(rf"state/{_NAME}\.json", (r"state/\1.files",)),
    PathRule(rf"state/{_NAME}\.files", (r"state/\1.json",)),
    PathRule(rf"toolkits/{_NAME}/(ready|root|venv{_BELOW})", (r"toolkits/\1/venv/pyvenv.cfg",)),
    PathRule(rf"w/lr[0-9a-f]{{6}}{_BELOW}"),
    PathRule(rf"work/([^/]+-{_KEY}){_BELOW}", (r"work/\1/bench",)),
    PathRule(ROOT_MARKER.pattern),
)
FOLDERS = (
    *("bin", "cache", "envs", "generations", "holds", "jobs", "lib", "live", "logs", "path", "python", "services"),
    *("state", "toolkits", "tools", "w", "wheelhouse", "work"),
)
# These folders are deleted once they are empty, even if nothing of labrig's is left in them.
_EMPTY_FOLDERS = (
    PathRule("|".join([*FOLDERS, "bin/powershell", "cache/(builds|home|sources|uv|uv-aside|wheels)"])),
    PathRule(rf"(?:generations|envs)/{_NAME}(/bin(/powershell)?)?", (r"live/\1/.launchers",)),
    PathRule(rf"services/{_NAME}/(private|port)", (r"state/service-\1.json",)),
)
_RECORD = re.compile(rf".*/({_FILE_LIST}|generation\.json|starting|pyvenv\.cfg|bench)")


@dataclass(frozen=True)
class Contents:
    """The paths of a root. `owned` are in deletion order, and `shared` are the folders around them, innermost first."""

    owned: list[str]
    shared: list[str]
    foreign: list[str]

    @classmethod
    def classify(
        cls, folders: Collection[str], leaves: Collection[str], known: Collection[str], unlisted: set[str]
    ) -> Contents:
        """Classify a root's paths. A symbolic link is a leaf, so nothing behind a link is ever listed.

        `known` are labrig's by their content. `unlisted` are in a folder of labrig's but not in its list of files.
        """
        paths = {*folders, *leaves, *known, *unlisted}  # the last two can be deeper than the probe's listing
        if not any(map(ROOT_MARKER.fullmatch, paths)):
            return cls([], [], sorted(path for path in paths if "/" not in path))
        candidates = (path for path in paths if unlisted.isdisjoint([path, *_folders_above([path])]))
        ranks = {path: -1 if path in known else _rank(_OWNED_PATHS, path, paths) for path in candidates}
        made = {path: rank for path, rank in ranks.items() if rank is not None}
        # A folder's records go after the rest of it, so that an interrupted removal can be repeated.
        divided = _folders_above([*unlisted, *filter(_RECORD.fullmatch, made)])
        around = _folders_above(made)
        owned, shared, foreign = [], {""}, []
        for path in sorted(paths):
            if path.rpartition("/")[0] not in shared:
                continue
            if path in made and path not in divided:
                owned.append(path)
            elif path in folders and (path in made or path in around or _rank(_EMPTY_FOLDERS, path, paths) is not None):
                shared.add(path)
            else:
                foreign.append(path)
        owned.sort(key=lambda path: (made[path], bool(_RECORD.fullmatch(path)), path.endswith("/.labrig-files")))
        return cls(owned, sorted(shared - {""}, reverse=True), foreign)

    def deletion_order(self) -> list[str]:
        """Return the paths to delete, with each shared folder (ending in a slash) as soon as it may be empty.

        A folder that waited until the end would have lost its records if the removal were interrupted.
        """
        last = {folder: position for position, path in enumerate(self.owned) for folder in _folders_above([path])}
        ordered = [*enumerate(self.owned), *((last.get(folder, -1), f"{folder}/") for folder in self.shared)]
        return [path for _, path in sorted(ordered, key=lambda pair: pair[0])]

    def outline(self) -> list[str]:
        """Return `owned` for display. A folder replaces its contents if all of them, or all that it lists, go."""
        mixed = _folders_above(self.foreign)
        listed = {path.removesuffix("/.labrig-files") for path in self.owned if path.endswith("/.labrig-files")}

        def outermost(path: str) -> str:
            folders = [folder for folder in _folders_above([path]) if folder not in mixed or folder in listed]
            return min(folders, key=len, default=path)

        return sorted(set(map(outermost, self.owned)))


def _rank(rules: Collection[PathRule], path: str, paths: Collection[str]) -> int | None:
    """Return the position of the first rule that matches `path`, or None."""
    finished = re.sub(r"(^|/)\.([^/]+)\.draft$", r"\1\2", path), path.removesuffix(".draft")
    for rank, rule in enumerate(rules):
        for match in filter(None, (re.fullmatch(rule.pattern, name) for name in (path, *finished))):
            if not rule.records or any(match.expand(record) in paths for record in rule.records):
                return rank
    return None


def _folders_above(paths: Collection[str]) -> set[str]:
    return {path[: slash.start()] for path in paths for slash in re.finditer("/", path)}
