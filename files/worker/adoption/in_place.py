"""Exchanges the packages of an install that labrig has adopted, and keeps those that they replace.

To go back to the packages from before labrig, close the application and run the copy of this file that is in the
backup, restore.py, with the install's own Python. So it imports nothing of labrig's.

The backup has a folder for each package, with that package's files; an empty one means that there was no such package.
They gather in `pending`, which `undo` empties again and `keep` adds to `original`. Each can be cut short and repeated.
`placed.json` notes the files that labrig put in. A package that the owner has changed since goes to `changed-TIME`.
"""

import csv
import filecmp
import json
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

BACKUP = "labrig-backup"
_IN_USE_SECONDS = 30
_PIN = re.compile(r"^Requires-Dist: ([\w.-]+) ?\(?==(\d+(?:\.\d+)*)[^;\n]*$", re.MULTILINE)

Files = Mapping[str, Path]
"""Where each file is to come from, by its place in the environment."""


class Environment:
    """A venv, or a Python that is laid out like one. Its files are named by their places below `prefix`."""

    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix.resolve()
        self._backup = self.prefix / BACKUP
        self._pending, self._proved, self.original = (self._backup / it for it in ("pending", "proved", "original"))
        self._arriving, self._placed = self._backup / "arriving.json", self._backup / "placed.json"

    def _records(self) -> Iterable[tuple[str, str, Path]]:
        pattern = "Lib/site-packages/*-info" if os.name == "nt" else "lib/python3*/site-packages/*-info"
        for record in sorted(self.prefix.glob(pattern)):
            name, version, *_ = *record.stem.split("-"), ""
            yield re.sub(r"[_.]+", "-", name).lower(), version, record

    def packages(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for name, _, record in self._records():
            paths = [record, *record.rglob("*")]
            for listing, base in (("RECORD", record.parent), ("installed-files.txt", record)):
                with suppress(OSError), (record / listing).open(encoding="utf-8", errors="replace") as lines:
                    paths += [Path(os.path.normpath(base / row[0])) for row in csv.reader(lines) if row]
            own = (it for it in paths if it.is_relative_to(self.prefix) and it.parent.name != "__pycache__")
            found.setdefault(name, set()).update(it.relative_to(self.prefix).as_posix() for it in own if it.is_file())
        return found

    def survey(self, patched: Collection[str]) -> dict[str, Any]:
        """`patched` are places below site-packages."""
        endings = tuple(f"/site-packages/{file}" for file in patched)
        packages = self.packages() if endings else {}
        return {
            "prefix": str(self.prefix),
            "versions": {name: version for name, version, _ in self._records()},
            "patched": [name for name, files in packages.items() if any(file.endswith(endings) for file in files)],
            "unfinished": self._pending.exists() or self._proved.exists(),
        }

    def made_for_others(self, names: Collection[str]) -> list[tuple[str, str, str]]:
        """Each package that asks for exactly another release of one of `names`, with that name and release."""
        present, found = {name: version.partition("+")[0] for name, version, _ in self._records()}, []
        for name, _, record in self._records():
            with suppress(OSError):
                pins = _PIN.findall((record / "METADATA").read_text(encoding="utf-8", errors="replace"))
                found += [(name, it, pin) for it, pin in pins if it in names and not _is_release(present[it], pin)]
        return found

    def take_from(self, source: str, removed: Iterable[str]) -> None:
        """Take every package of another environment."""
        other = Environment(Path(source))
        arriving = {name: {file: other.prefix / file for file in files} for name, files in other.packages().items()}
        self._backup.mkdir(exist_ok=True)
        (self._backup / "restore.py").unlink(missing_ok=True)
        shutil.copyfile(__file__, self._backup / "restore.py")
        self.exchange({name: {} for name in removed} | arriving)

    def exchange(self, packages: Mapping[str, Files]) -> None:
        present = self.packages()
        changed = {name: files for name, files in packages.items() if not self._has(files, present.get(name, set()))}
        staying = {file for name in packages.keys() - changed.keys() for file in packages[name]}
        leaving = {name: present.get(name, set()) - staying | set(files) for name, files in changed.items()}
        self._refuse_links(file for files in leaving.values() for file in files)

        self._pending.mkdir()
        for name, files in leaving.items():
            (self._pending / name).mkdir()
            for file in files:
                if os.path.lexists(self.prefix / file):
                    _move(self.prefix / file, self._pending / name / file)
            self._sweep(files)
        arriving = {file: source for files in changed.values() for file, source in files.items()}
        _write_whole(self._arriving, json.dumps(list(arriving)))
        for file, source in arriving.items():
            (self.prefix / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, self.prefix / file, follow_symlinks=False)

    def undo(self) -> None:
        if self._proved.exists():
            self.keep()
        if self._arriving.exists():
            arrived = json.loads(self._arriving.read_text(encoding="utf-8"))
            for file in arrived:
                _patiently(partial((self.prefix / file).unlink, missing_ok=True))
            self._sweep(arrived)
            self._arriving.unlink()
        for saved in self._pending.glob("*"):
            for file, path in files_in(saved).items():
                _move(path, self.prefix / file)
        shutil.rmtree(self._pending, ignore_errors=True)
        if not self.original.exists():
            self._clear_backup()

    def keep(self) -> str | None:
        """Only labrig's own copies are deleted. Returns the folder of any packages that the owner had changed."""
        if self._pending.exists():
            _move(self._pending, self._proved)
        self.original.mkdir(exist_ok=True)
        placed = json.loads(self._placed.read_text(encoding="utf-8")) if self._placed.exists() else {}
        changed = self._backup / f"changed-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        for saved in sorted(self._proved.iterdir()):
            if not (self.original / saved.name).exists():
                _move(saved, self.original / saved.name)
            elif any(placed.get(file) != _stamp(path) for file, path in files_in(saved).items()):
                _move(saved, changed / saved.name)
            else:
                shutil.rmtree(saved)
        if self._arriving.exists():
            arrived = json.loads(self._arriving.read_text(encoding="utf-8"))
            placed |= {file: _stamp(path) for file in arrived if os.path.lexists(path := self.prefix / file)}
            _write_whole(self._placed, json.dumps(placed))
            self._arriving.unlink()
        self._proved.rmdir()
        return str(changed) if changed.exists() else None

    def fingerprints(self, files: Iterable[str]) -> dict[str, str]:
        """As a ledger has them."""
        found = {file: (self.prefix / file).stat() for file in files}
        return {file: f"{status.st_size} {int(status.st_mtime)}" for file, status in found.items()}

    def restore(self) -> list[str]:
        self.undo()
        originals = {saved.name: files_in(saved) for saved in self.original.glob("*")}
        if originals:
            self.exchange(originals)
            self.keep()
            _move(self.original, self._backup / "restored")  # in one step, so that no half is taken for the whole
        self._clear_backup()
        return sorted(originals)

    def _clear_backup(self) -> None:
        shutil.rmtree(self._backup / "restored", ignore_errors=True)
        with suppress(OSError):
            for name in ("placed.json", "placed.draft", "arriving.draft", "restore.py"):
                (self._backup / name).unlink(missing_ok=True)
            self._backup.rmdir()

    def _has(self, files: Files, present: set[str]) -> bool:
        return present == set(files) and all(filecmp.cmp(it, self.prefix / file, False) for file, it in files.items())

    def _refuse_links(self, files: Iterable[str]) -> None:
        """What is behind one could be somebody's own work."""
        for folder in {(self.prefix / file).parent for file in files} | {self._backup}:
            if not folder.resolve().is_relative_to(self.prefix):
                raise OSError(f"{folder} leads out of {self.prefix}")

    def _sweep(self, gone: Iterable[str]) -> None:
        """Python would take an empty folder for a package."""
        folders = {folder for file in gone for folder in Path(file).parents if folder.parts}
        for folder in sorted(folders, reverse=True):
            if folder.name != "site-packages":
                shutil.rmtree(self.prefix / folder / "__pycache__", ignore_errors=True)
                with suppress(OSError):
                    (self.prefix / folder).rmdir()


def files_in(folder: Path) -> dict[str, Path]:
    return {it.relative_to(folder).as_posix(): it for it in folder.rglob("*") if it.is_symlink() or it.is_file()}


def _stamp(path: Path) -> str:
    status = path.lstat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _is_release(version: str, pin: str) -> bool:
    return f"{version}.".startswith(f"{pin}.")


def _move(path: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    _patiently(partial(path.replace, place))


def _patiently(action: Callable[[], object]) -> None:
    """Windows refuses while a virus scanner, or a process that is ending, has the file open."""
    deadline = time.monotonic() + _IN_USE_SECONDS
    while os.name == "nt" and time.monotonic() < deadline:
        with suppress(PermissionError):
            action()
            return
        time.sleep(0.05)
    action()


def _write_whole(path: Path, text: str) -> None:
    with path.with_suffix(".draft").open("w", encoding="utf-8") as draft:
        draft.write(text)
        draft.flush()
        os.fsync(draft.fileno())
    _move(path.with_suffix(".draft"), path)


if __name__ == "__main__" and len(sys.argv) > 1:
    prefix, method, arguments = json.loads(sys.argv[1])
    print(json.dumps(getattr(Environment(Path(prefix)), method)(*arguments)))
elif __name__ == "__main__":
    if (backup := Path(__file__).resolve().parent).name != BACKUP:
        sys.exit(f"this works only from {BACKUP}, in the folder of the install's Python")
    print("as before labrig:", ", ".join(Environment(backup.parent).restore()) or "everything")
    for kept in sorted(backup.glob("changed-*")):
        print("packages that you had changed are in", Path(BACKUP, kept.name))
