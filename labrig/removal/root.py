"""Which things in an install root labrig made. A name alone does not show that, unless it holds a hash of labrig's."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

_KEY, _NAME, _BELOW = "[0-9a-f]{16}", "([^/]+)", "(?:/.+)?"
# A root is labrig's as long as it has one of these, so they are deleted last.
MARK = re.compile(rf"tools/uv-[\d.]+(\.exe)?|lib/kit-{_KEY}\.zip|lib/owner\.json")
# A personal environment keeps a generation with one of these: ENVIRONMENT+GENERATION+TOKEN.
HOLD = re.compile(rf"holds/([\w.-]+)\+([\w.-]+)\+{_KEY}")
LIST = r"\.labrig-files"


class Made(NamedTuple):
    """What matches `pattern` is labrig's, if one of its `records` is there too. They use the pattern's groups."""

    pattern: str
    records: tuple[str, ...] = ()


# In the order of deletion. The survey adds what it knows by content: launchers and pointers.
_MADE = (
    Made(r"path/labrig-env(\.cmd)?|lib/labrig-env\.sha256"),
    Made(rf"holds/README|{HOLD.pattern}|holds/[\w.-]+\+[\w.-]+-\d+\+shell-[^/]*"),
    Made(r"live/(\.history\.json|\.hold\.json|[^/]+/\.launchers)"),
    Made(
        rf"generations/{_NAME}/([^/]+-\d+){_BELOW}",
        (r"generations/\1/\2/generation.json", r"generations/\1/\2/.labrig-files", r"generations/\1/.\2.unfinished"),
    ),
    Made(r"generations/[^/]+/\.[^/]+-\d+\.unfinished"),
    Made(rf"cache/builds/[^/]+-{_KEY}\.(tar\.gz|sha256)|cache/sources/\.?[0-9a-f]{{16,64}}(\.part|\.offer)?"),
    Made(rf"cache/home/\..+|cache/uv/([a-z-]+-v\d+|CACHEDIR\.TAG|\.gitignore|\.lock|\.tmp\w+){_BELOW}"),
    Made(rf"jobs/{_NAME}/(lock|starting|output|(status|request|claim)\.json|claim\.lock)", (r"jobs/\1/starting",)),
    Made("jobs/(lock|downloading|claiming)"),
    Made(rf"(logs|wheelhouse){_BELOW}", (r"\1/.labrig-files",)),
    Made(r"logs/\d{8}-\d{6}-[^/]+\.log"),
    Made(rf"python/(cpython-3\.\d[^/]*-(linux|windows)-[^/]+|\.gitignore|\.lock|\.temp){_BELOW}"),
    Made(
        rf"services/{_NAME}/(kit\.zip|private/(definition|proved)\.json|port/addresses\.json"
        rf"|(port/)?(task\.xml|run{_BELOW}))",
        (r"state/service-\1.json", r"services/\1/private/definition.json"),
    ),
    Made(rf"state/{_NAME}\.json", (r"state/\1.files",)),
    Made(rf"state/{_NAME}\.files", (r"state/\1.json",)),
    Made(rf"toolkits/{_NAME}/(ready|root|venv{_BELOW})", (r"toolkits/\1/venv/pyvenv.cfg",)),
    Made(rf"w/lr[0-9a-f]{{6}}{_BELOW}"),
    Made(rf"work/([^/]+-{_KEY}){_BELOW}", (r"work/\1/bench",)),
    Made(MARK.pattern),
)
FOLDERS = (
    *("bin", "cache", "envs", "generations", "holds", "jobs", "lib", "live", "logs", "path", "python", "services"),
    *("state", "toolkits", "tools", "w", "wheelhouse", "work"),
)
# These go once they are empty, even if nothing of labrig's is left in them.
_EMPTIED = (
    Made("|".join([*FOLDERS, "bin/powershell", "cache/(builds|home|sources|uv)"])),
    Made(rf"(?:generations|envs)/{_NAME}(/bin(/powershell)?)?", (r"live/\1/.launchers",)),
    Made(rf"services/{_NAME}/(private|port)", (r"state/service-\1.json",)),
)
_RECORD = re.compile(rf".*/({LIST}|generation\.json|starting|pyvenv\.cfg|bench)")


@dataclass(frozen=True)
class Contents:
    """`ours` are in the order of deletion. `shared` are the folders around them, innermost first."""

    ours: list[str]
    shared: list[str]
    others: list[str]

    @classmethod
    def sort(
        cls, folders: Collection[str], leaves: Collection[str], known: Collection[str], strangers: set[str]
    ) -> Contents:
        """A link is a leaf, so nothing behind one is ever named.

        `known` are labrig's by their content. `strangers` lie in a folder of labrig's, whose list lacks them.
        """
        paths = {*folders, *leaves, *known, *strangers}  # some lie deeper than the survey goes
        if not any(map(MARK.fullmatch, paths)):
            return cls([], [], sorted(path for path in paths if "/" not in path))
        candidates = (path for path in paths if strangers.isdisjoint([path, *_folders_above([path])]))
        ranks = {path: -1 if path in known else _rank(_MADE, path, paths) for path in candidates}
        made = {path: rank for path, rank in ranks.items() if rank is not None}
        # A folder's records go after the rest of it, so that a removal that was cut off can be repeated.
        divided = _folders_above([*strangers, *filter(_RECORD.fullmatch, made)])
        around = _folders_above(made)
        ours, shared, others = [], {""}, []
        for path in sorted(paths):
            if path.rpartition("/")[0] not in shared:
                continue
            if path in made and path not in divided:
                ours.append(path)
            elif path in folders and (path in made or path in around or _rank(_EMPTIED, path, paths) is not None):
                shared.add(path)
            else:
                others.append(path)
        ours.sort(key=lambda path: (made[path], bool(_RECORD.fullmatch(path)), path.endswith("/.labrig-files")))
        return cls(ours, sorted(shared - {""}, reverse=True), others)

    def in_order(self) -> list[str]:
        """With each folder, ending in a slash, as soon as it may be empty. After a cut, its records would be gone."""
        last = {folder: number for number, path in enumerate(self.ours) for folder in _folders_above([path])}
        turns = [*enumerate(self.ours), *((last.get(folder, -1), f"{folder}/") for folder in self.shared)]
        return [path for _, path in sorted(turns, key=lambda turn: turn[0])]

    def outline(self) -> list[str]:
        """`ours`, with a folder standing for its contents where all of them go, or all that its list names."""
        mixed = _folders_above(self.others)
        listed = {path.removesuffix("/.labrig-files") for path in self.ours if path.endswith("/.labrig-files")}

        def outermost(path: str) -> str:
            return next((it for it in sorted(_folders_above([path]), key=len) if it not in mixed or it in listed), path)

        return sorted(set(map(outermost, self.ours)))


def _rank(rules: Collection[Made], path: str, paths: Collection[str]) -> int | None:
    finished = re.sub(r"(^|/)\.([^/]+)\.draft$", r"\1\2", path), path.removesuffix(".draft")
    for rank, rule in enumerate(rules):
        for found in filter(None, (re.fullmatch(rule.pattern, it) for it in (path, *finished))):
            if not rule.records or any(found.expand(record) in paths for record in rule.records):
                return rank
    return None


def _folders_above(paths: Collection[str]) -> set[str]:
    return {path[: slash.start()] for path in paths for slash in re.finditer("/", path)}
