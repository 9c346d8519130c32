"""Finds a release among the packages of the proved generations, and checks that its files can be used again."""

import configparser
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from labrig.shared.files import read_json
from labrig.shared.paths import PATCHED
from labrig.shared.requirements import package_of
from worker import file_lists, system
from worker.generations import integrity
from worker.generations.integrity import Row
from worker.sharing.sealed import Sealed

UNPATCHED = "unpatched"
"""A generation's folder for the originals of its patched files, so that other generations can use those packages."""
COMMAND_GROUPS = ("console_scripts", "gui_scripts")


@dataclass(frozen=True)
class Package:
    """A package of a generation. All paths are relative to `folder`.

    `files` maps each file to the path that has its content, and leaves out the RECORD and the `commands`, which
    name their generation. `accepted` and `bytecode` are the hashes that the RECORD has wrong, and does not have.
    """

    folder: Path
    dist_info: str
    rows: list[Row]
    commands: Mapping[str, Mapping[str, str]]
    files: Mapping[str, str]
    accepted: Mapping[str, str]
    bytecode: Mapping[str, str]
    empty_folders: list[str]
    size: int


class Packages:
    """The packages of one generation. If `reads_files`, a package is checked by its hashes, and not only its dates."""

    def __init__(self, generation: Sealed, *, reads_files: bool) -> None:
        self.generation, self._folder, self._reads_files = generation, generation.folder, reads_files
        self.dist_infos = {}
        for path in generation.record["files"]:
            if path.endswith(".dist-info"):
                name, _, version = Path(path).stem.rpartition("-")
                self.dist_infos[f"{package_of(name)}=={version}"] = path

    def url_of(self, release: str) -> str | None:
        """Return the URL that a release was required by, or None if it came from an index."""
        return read_json(self._folder / self.dist_infos[release] / "direct_url.json").get("url")

    def whole(self, release: str) -> Package | None:
        """Return a release's package, unless a file is not as the wheel had it."""
        self.generation.prepare()
        dist_info = self.dist_infos[release]
        if not (rows := self._rows.get(dist_info)):
            return None
        commands = _commands_in(self._folder / dist_info / "entry_points.txt")
        made_anew = {self._program(command) for group in commands.values() for command in group}
        made_anew.add(f"{dist_info}/RECORD")
        wanted = {row.name: row.sha256 for row in rows if row.name not in made_anew}
        files = {name: f"{UNPATCHED}/{name}" if name in self._originals else name for name in wanted}
        if any(files[name] == name for name in self._patched & files.keys()) or any(map(self._names_itself, files)):
            return None
        accepted = {name: self._accepted[name] for name in self._accepted.keys() & files.keys() - self._originals}
        bytecode = {name: digest for source in files.values() for name, digest in self._bytecode.get(source, ())}
        files |= {name: name for name in bytecode}
        statuses = [self.generation.untouched(path) for path in files.values()]
        if not all(statuses):
            return None
        expected = wanted | accepted | bytecode
        # Where two packages have different files of one name, only the hash tells whose file this is.
        unsure = [name for name in files if self._reads_files or name in self._contested or files[name] != name]
        found = integrity.hashes_of(self._folder, (files[name] for name in unsure))
        if any(expected[name] not in (None, found[files[name]]) for name in unsure):
            return None
        size = sum(status.st_size for status in statuses if status)
        empty = [name for name, top in self._empty_folders.items() if any(file.startswith(top) for file in files)]
        return Package(self._folder, dist_info, rows, commands, files, accepted, bytecode, empty, size)

    def _program(self, command: str) -> str:
        return f"{self._programs}{command}{system.PROGRAM_SUFFIX}"

    def _names_itself(self, name: str) -> bool:
        """Return whether a file is a script whose first line has the generation's path."""
        if not name.startswith(self._programs) or not self.generation.untouched(name):
            return False
        with (self._folder / name).open("rb") as file:
            return self._folder.name.encode() in file.read(4096)

    @cached_property
    def _programs(self) -> str:
        return f"{system.venv_python(self._folder).parent.name}/"

    @cached_property
    def _rows(self) -> dict[str, list[Row]]:
        records = {dist_info: f"{dist_info}/RECORD" for dist_info in self.dist_infos.values()}
        return {
            dist_info: list(integrity.rows_of(self._folder, self._folder / record))
            for dist_info, record in records.items()
            if self.generation.untouched(record)
        }

    @cached_property
    def _empty_folders(self) -> dict[str, str]:
        """Return the empty folders, which no RECORD lists, each with the top folder of its package."""
        listed = file_lists.listed(self._folder)
        in_records = {row.name for rows in self._rows.values() for row in rows}
        leaves = listed - in_records - {name.rpartition("/")[0] for name in listed}
        tops = {name: re.match(r".*?/site-packages/[^/]+/", name) for name in leaves}
        return {name: top[0] for name, top in tops.items() if top and (self._folder / name).is_dir()}

    @cached_property
    def _contested(self) -> set[str]:
        first: dict[str, str | None] = {}
        rows = (row for rows in self._rows.values() for row in rows)
        return {row.name for row in rows if first.setdefault(row.name, row.sha256) != row.sha256}

    @cached_property
    def _patched(self) -> set[str]:
        return set(file_lists.read_hashes(self._folder / PATCHED))

    @cached_property
    def _originals(self) -> set[str]:
        folder = self._folder / UNPATCHED
        return set(file_lists.files_in(folder)) if folder.is_dir() else set()

    @cached_property
    def _accepted(self) -> dict[str, str]:
        return read_json(self._folder / integrity.ACCEPTED)

    @cached_property
    def _bytecode(self) -> dict[str, list[tuple[str, str]]]:
        """Return the bytecode files of each source file, with their hashes."""
        found = defaultdict(list)
        for name, digest in file_lists.read_hashes(self._folder / integrity.OTHER_FILES).items():
            if source := source_of(name):
                found[source].append((name, digest))
        return found


def source_of(name: str) -> str | None:
    """Return the source file of a bytecode file, or None for any other file."""
    match = re.fullmatch(r"(.*/)__pycache__/([^/]+)\.[^./]+\.pyc", name)
    return f"{match[1]}{match[2]}.py" if match else None


def of_same_python(generations: list[Sealed], venv: Path, *, has_damage: bool) -> Iterator[Packages]:
    """Yield the packages of the generations that have the venv's Python.

    Only a live generation is watched by the probe and by `labrig verify`, so the files of any other are read.
    """
    for generation in generations:
        if generation.record.get("has_python") and _python_of(generation.folder) == _python_of(venv):
            yield Packages(generation, reads_files=has_damage or not generation.is_live)


def _python_of(venv: Path) -> list[str]:
    """Return the folder and the minor version of a venv's Python."""
    config = venv / "pyvenv.cfg"
    text = config.read_text("utf-8", "replace") if config.is_file() else ""
    return re.findall(r"(?m)^(?:home = .*|version_info = \d+\.\d+)", text)


def _commands_in(entry_points: Path) -> dict[str, dict[str, str]]:
    parser = configparser.RawConfigParser(delimiters="=", strict=False, allow_no_value=True)
    parser.optionxform = str  # type: ignore[assignment,method-assign]
    try:
        parser.read(entry_points, "utf-8")
    except (configparser.Error, UnicodeError):
        return {}
    return {group: dict(parser[group]) for group in COMMAND_GROUPS if group in parser}
