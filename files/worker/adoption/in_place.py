"""Replaces packages in an install that labrig has adopted, and backs up the old packages.

To go back to the packages from before labrig, close the application and run the copy of this file that is in the
backup, restore.py, with the install's own Python. That is why this file imports nothing from labrig.

The backup has a folder of files for each package; an empty folder means that the package was not installed. Replaced
packages are first moved to `pending`. `undo` moves them back, and `keep` adds them to `original`. Every step can be
interrupted and repeated. `placed.json` lists the files that labrig installed. A package that the owner has changed
since then goes to `changed-TIME`.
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
"""The source of each file, by the file's relative path in the environment."""


class Environment:
    """A venv, or a Python that is laid out like a venv. Its files are named by their paths relative to `prefix`."""

    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix.resolve()
        self._backup = self.prefix / BACKUP
        self._pending, self._proved, self.original = (self._backup / name for name in ("pending", "proved", "original"))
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
            inside = (path for path in paths if path.is_relative_to(self.prefix) and path.parent.name != "__pycache__")
            files = (path.relative_to(self.prefix).as_posix() for path in inside if path.is_file())
            found.setdefault(name, set()).update(files)
        return found

    def summary(self, patched: Collection[str]) -> dict[str, Any]:
        """Return a summary of the installed packages. `patched` are paths relative to site-packages."""
        endings = tuple(f"/site-packages/{file}" for file in patched)
        packages = self.packages() if endings else {}
        return {
            "prefix": str(self.prefix),
            "versions": {name: version for name, version, _ in self._records()},
            "patched": [name for name, files in packages.items() if any(file.endswith(endings) for file in files)],
            "unfinished": self._pending.exists() or self._proved.exists(),
        }

    def conflicting_pins(self, names: Collection[str]) -> list[tuple[str, str, str]]:
        """Return (package, name, release) for each package that pins one of `names` to another release."""
        present, found = {name: version.partition("+")[0] for name, version, _ in self._records()}, []
        for name, _, record in self._records():
            with suppress(OSError):
                pins = _PIN.findall((record / "METADATA").read_text(encoding="utf-8", errors="replace"))
                found += [(name, dep, pin) for dep, pin in pins if dep in names and not _is_release(present[dep], pin)]
        return found

    def take_from(self, source: str, removed: Iterable[str]) -> None:
        """Install every package of the environment at `source`, and uninstall the `removed` packages."""
        other = Environment(Path(source))
        incoming = {name: {file: other.prefix / file for file in files} for name, files in other.packages().items()}
        self._backup.mkdir(exist_ok=True)
        (self._backup / "restore.py").unlink(missing_ok=True)
        shutil.copyfile(__file__, self._backup / "restore.py")
        self._replace({name: {} for name in removed} | incoming)

    def _replace(self, packages: Mapping[str, Files]) -> None:
        present = self.packages()
        changed = {
            name: files for name, files in packages.items() if not self._matches(files, present.get(name, set()))
        }
        unchanged = {file for name in packages.keys() - changed.keys() for file in packages[name]}
        outgoing = {name: present.get(name, set()) - unchanged | set(files) for name, files in changed.items()}
        self._refuse_links(file for files in outgoing.values() for file in files)

        self._pending.mkdir()
        for name, files in outgoing.items():
            (self._pending / name).mkdir()
            for file in files:
                if os.path.lexists(self.prefix / file):
                    _move(self.prefix / file, self._pending / name / file)
            self._remove_empty_folders(files)
        incoming = {file: source for files in changed.values() for file, source in files.items()}
        _write_atomically(self._arriving, json.dumps(list(incoming)))
        for file, source in incoming.items():
            (self.prefix / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, self.prefix / file, follow_symlinks=False)

    def undo(self) -> None:
        if self._proved.exists():
            self.keep()
        if self._arriving.exists():
            arrived = json.loads(self._arriving.read_text(encoding="utf-8"))
            for file in arrived:
                _retry_while_in_use(partial((self.prefix / file).unlink, missing_ok=True))
            self._remove_empty_folders(arrived)
            self._arriving.unlink()
        for saved in self._pending.glob("*"):
            for file, path in files_in(saved).items():
                _move(path, self.prefix / file)
        shutil.rmtree(self._pending, ignore_errors=True)
        if not self.original.exists():
            self._clear_backup()

    def keep(self) -> str | None:
        """Keep the change, deleting only labrig's copies. Return the folder of any packages that the owner changed."""
        if self._pending.exists():
            _move(self._pending, self._proved)
        self.original.mkdir(exist_ok=True)
        placed = json.loads(self._placed.read_text(encoding="utf-8")) if self._placed.exists() else {}
        changed = self._backup / f"changed-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        for saved in sorted(self._proved.iterdir()):
            if not (self.original / saved.name).exists():
                _move(saved, self.original / saved.name)
            elif any(placed.get(file) != _size_and_time(path) for file, path in files_in(saved).items()):
                _move(saved, changed / saved.name)
            else:
                shutil.rmtree(saved)
        if self._arriving.exists():
            arrived = json.loads(self._arriving.read_text(encoding="utf-8"))
            placed |= {file: _size_and_time(path) for file in arrived if os.path.lexists(path := self.prefix / file)}
            _write_atomically(self._placed, json.dumps(placed))
            self._arriving.unlink()
        self._proved.rmdir()
        return str(changed) if changed.exists() else None

    def fingerprints(self, files: Iterable[str]) -> dict[str, str]:
        """Return each file's size and modification time, in the state file's format."""
        found = {file: (self.prefix / file).stat() for file in files}
        return {file: f"{status.st_size} {int(status.st_mtime)}" for file, status in found.items()}

    def restore(self) -> list[str]:
        self.undo()
        originals = {saved.name: files_in(saved) for saved in self.original.glob("*")}
        if originals:
            self._replace(originals)
            self.keep()
            _move(self.original, self._backup / "restored")  # or a half-deleted backup could pass for a whole one
        self._clear_backup()
        return sorted(originals)

    def _clear_backup(self) -> None:
        shutil.rmtree(self._backup / "restored", ignore_errors=True)
        with suppress(OSError):
            for name in ("placed.json", "placed.draft", "arriving.draft", "restore.py"):
                (self._backup / name).unlink(missing_ok=True)
            self._backup.rmdir()

    def _matches(self, files: Files, present: set[str]) -> bool:
        return present == set(files) and all(filecmp.cmp(files[file], self.prefix / file, False) for file in files)

    def _refuse_links(self, files: Iterable[str]) -> None:
        """Raise if a link leads out of the environment, since its target could be a user's own work."""
        for folder in {(self.prefix / file).parent for file in files} | {self._backup}:
            if not folder.resolve().is_relative_to(self.prefix):
                raise OSError(f"{folder} leads out of {self.prefix}")

    def _remove_empty_folders(self, removed: Iterable[str]) -> None:
        """Remove the folders that `removed` leaves empty, because Python imports an empty folder as a package."""
        folders = {folder for file in removed for folder in Path(file).parents if folder.parts}
        for folder in sorted(folders, reverse=True):
            if folder.name != "site-packages":
                shutil.rmtree(self.prefix / folder / "__pycache__", ignore_errors=True)
                with suppress(OSError):
                    (self.prefix / folder).rmdir()


def files_in(folder: Path) -> dict[str, Path]:
    files = (path for path in folder.rglob("*") if path.is_symlink() or path.is_file())
    return {path.relative_to(folder).as_posix(): path for path in files}


def _size_and_time(path: Path) -> str:
    status = path.lstat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _is_release(version: str, pin: str) -> bool:
    return f"{version}.".startswith(f"{pin}.")


def _move(path: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    _retry_while_in_use(partial(path.replace, target))


def _retry_while_in_use(action: Callable[[], object]) -> None:
    """Retry `action` on Windows, which refuses while a virus scanner or an exiting process has the file open."""
    deadline = time.monotonic() + _IN_USE_SECONDS
    while os.name == "nt" and time.monotonic() < deadline:
        with suppress(PermissionError):
            action()
            return
        time.sleep(0.05)
    action()


def _write_atomically(path: Path, text: str) -> None:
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
