"""Fills a venv with the packages that proved generations have already, so that uv installs only the rest.

While uv works, such a package is a stub that has only its metadata. Its files are linked last, when no unprivileged
process can write in the venv any more.
"""

import csv
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from labrig.shared.files import read_json, remove, write_json
from labrig.shared.records import Hashes
from labrig.shared.requests import Request
from labrig.shared.requirements import package_of
from worker import file_lists, system
from worker.generations import integrity
from worker.install import hashes
from worker.job import Job
from worker.sharing import packages, sealed
from worker.sharing.packages import Package, Packages

_MARK = "LABRIG_REUSED"
_METADATA = ("METADATA", "WHEEL", "INSTALLER", "direct_url.json")


class Reuse:
    """The packages that one venv takes from generations. Without `may_link` the venv gets clones or copies."""

    def __init__(self, job: Job[Request], venv: Path, *, may_link: bool) -> None:
        self._venv, self._may_link = venv, may_link
        generations = sealed.generations(job.root)
        self._sources = list(packages.of_same_python(generations, venv, has_damage=job.settings.has_damage))
        self._taken: list[Package] = []
        self._copied: set[str] = set()
        self._command_rows: dict[str, list[str]] = {}
        self._steps: dict[str, int] = {}  # for each dist-info, the number of the install that brought it

    @property
    def packages(self) -> list[Package]:
        """Return the packages whose stubs uv has not replaced by another version."""
        return [package for package in self._taken if (self._venv / package.dist_info / _MARK).exists()]

    @contextmanager
    def install_step(self) -> Iterator[None]:
        """Note which packages the block adds. If the block fails, remove its stubs, as another index is tried next."""
        count = len(self._taken)
        try:
            yield
        except Exception:
            for package in self._taken[count:]:
                if (self._venv / package.dist_info / _MARK).exists():
                    remove(self._venv / package.dist_info)
            del self._taken[count:]
            raise
        step = 1 + max(self._steps.values(), default=0)
        for folder in system.site_packages(self._venv).glob("*.dist-info"):
            self._steps.setdefault(folder.relative_to(self._venv).as_posix(), step)

    def take_release(self, release: str, known: Hashes) -> bool:
        """Take a release if a generation has it from one of the `known` files, and return whether it was taken."""
        allowed = set(hashes.listed(known, release))
        for source in self._sources:
            digests = hashes.listed(source.generation.record.get("hashes", {}), release)
            is_same = digests and allowed.issuperset(digests) and release in source.dist_infos
            if is_same and not source.url_of(release) and self._take(source, release):
                return True
        return False

    def take_url(self, name: str, url: str, known: Hashes) -> dict[str, list[str]]:
        """Take the package that a generation has from this URL. Return its release and hashes, if it was taken."""
        locked = {release for files in known.values() for release in files if release.startswith(f"{name}==")}
        for source in self._sources if url.startswith("http") else ():
            for release in source.dist_infos:
                if release.startswith(f"{name}==") and source.url_of(release) == url and locked <= {release}:
                    digests = hashes.listed(source.generation.record.get("hashes", {}), release)
                    is_same = digests and set(hashes.listed(known, release) or digests).issuperset(digests)
                    if is_same and self._take(source, release):
                        return {release: digests}
        return {}

    def _take(self, source: Packages, release: str) -> bool:
        installed = system.site_packages(self._venv).glob("*.dist-info")
        if release.partition("==")[0] in {package_of(folder.stem.rpartition("-")[0]) for folder in installed}:
            return False  # uv has to uninstall the other version
        if not (package := source.whole(release)):
            return False
        stub = system.grant_folder(self._venv / package.dist_info)
        names = [name for name in _METADATA if f"{package.dist_info}/{name}" in package.files]
        for name in names:
            shutil.copyfile(package.folder / package.files[f"{package.dist_info}/{name}"], stub / name)
        (stub / _MARK).touch()
        (stub / "RECORD").write_text("".join(f"{stub.name}/{name},,\n" for name in (*names, _MARK, "RECORD")), "utf-8")
        self._taken.append(package)
        return True

    def bytes_to_copy(self) -> int:
        """Return the disk that the taken packages will need, which is none if their files can be linked or cloned."""
        taken = self.packages
        if not taken or sealed.is_free(taken[0].folder / integrity.OTHER_FILES, self._venv, may_link=self._may_link):
            return 0
        return sum(package.size for package in taken)

    def entry_points(self) -> str:
        """Return the commands of the taken packages, in the format of entry_points.txt."""
        lines, taken = [], self.packages
        for group in packages.COMMAND_GROUPS:
            if found := {name: call for package in taken for name, call in package.commands.get(group, {}).items()}:
                lines += [f"[{group}]", *(f"{name} = {call}" for name, call in found.items())]
        return "".join(f"{line}\n" for line in lines)

    def note_commands(self, rows: Iterable[integrity.Row]) -> None:
        self._command_rows = {row.name: row.fields for row in rows}

    def copy_now(self, names: Iterable[str]) -> None:
        """Give the venv its own copy of some files, because they are to be patched."""
        taken = self.packages
        for name in sorted(set(names) - self._copied):
            if package := next((package for package in taken if name in package.files), None):
                self._copied.add(name)
                path = self._venv / name
                if not os.path.lexists(path):
                    system.grant_folder(path.parent)
                    system.copy_file(str(package.folder / package.files[name]), str(path))

    def finish(self) -> None:
        """Replace the stubs by the packages' files, and add the files' hashes to the venv's own records."""
        accepted = read_json(self._venv / integrity.ACCEPTED)
        others = file_lists.read_hashes(self._venv / integrity.OTHER_FILES)
        others = {name: digest for name, digest in others.items() if not name.endswith(f"/{_MARK}")}
        folders = {""}
        for package in self.packages:
            for file in (self._venv / package.dist_info).iterdir():
                if f"{package.dist_info}/{file.name}" not in self._copied and not file.is_dir():
                    file.unlink()
            for name in package.empty_folders:
                self._make_folder(name, folders)
            added = set(self._add_files(package, folders))
            accepted |= {name: digest for name, digest in package.accepted.items() if name in added}
            others |= {name: digest for name, digest in package.bytecode.items() if name in added}
            self._write_record(package)
        write_json(self._venv / integrity.ACCEPTED, accepted | integrity.hashes_of(self._venv, self._copied))
        file_lists.write_digests(self._venv / integrity.OTHER_FILES, others)

    def _add_files(self, package: Package, folders: set[str]) -> Iterator[str]:
        """Add a package's files, and yield those that are now this package's."""
        programs = f"{system.venv_python(self._venv).parent.name}/"
        old, new = str(package.folder), str(self._venv)
        replaced: set[str | None] = set()
        for name, source in package.files.items():
            if name in self._copied:
                continue
            self._make_folder(name.rpartition("/")[0], folders)
            # A program stays the venv's own, because a program that runs marks its generation as in use.
            may_link = self._may_link and not name.startswith(programs)
            try:
                sealed.share(f"{old}/{source}", f"{new}/{name}", may_link=may_link)
            except FileExistsError:
                if packages.source_of(name) not in replaced and not self._overwrites(package, name):
                    continue
                replaced.add(name)
                os.unlink(f"{new}/{name}")
                sealed.share(f"{old}/{source}", f"{new}/{name}", may_link=may_link)
            yield name

    def _overwrites(self, package: Package, name: str) -> bool:
        """Return whether a package's file replaces another package's file. As with uv, the later install wins."""
        owners = {dist_info for dist_info, names in self._files_of.items() if name in names} - {package.dist_info}
        steps = [self._steps[owner] for owner in owners]
        return bool(steps) and max(steps) <= self._steps[package.dist_info]

    @cached_property
    def _files_of(self) -> dict[str, set[str]]:
        """Return the files of each package in the venv, by its dist-info."""
        records = {dist_info: self._venv / dist_info / "RECORD" for dist_info in self._steps}
        rows = {name: integrity.rows_of(self._venv, record) for name, record in records.items() if record.exists()}
        rows |= {package.dist_info: iter(package.rows) for package in self.packages}
        return {dist_info: {row.name for row in listed} for dist_info, listed in rows.items()}

    def _make_folder(self, name: str, made: set[str]) -> None:
        if name not in made:
            self._make_folder(name.rpartition("/")[0], made)
            path = f"{self._venv}/{name}"
            try:
                os.mkdir(path)
            except FileExistsError:
                if not Path(path).resolve().is_relative_to(self._venv.resolve()):
                    raise OSError(f"{path} points outside its environment") from None
            made.add(name)

    def _write_record(self, package: Package) -> None:
        rows = self._command_rows
        with (self._venv / package.dist_info / "RECORD").open("x", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows.get(row.name, row.fields) for row in package.rows)
