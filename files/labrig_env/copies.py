"""Keeps a user's writable copies of a site's plug-ins up to date, and keeps what the plug-ins have written there."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from labrig.shared.digest import key_of, sha256_of
from labrig.shared.files import read_json, remove, write_json
from worker import file_lists

_RECORD = ".labrig-copy.json"


def update(site: Path, own: Path, key: str) -> None:
    """Copy each plug-in's folder from `site`, which `key` identifies, to be among the user's plug-ins in `own`.

    What is left of a plug-in that the site has dropped waits in `<own>.removed`, where the application does not look.
    """
    sources = {folder.name: folder for folder in site.glob("*") if folder.is_dir()}
    removed = own.with_name(f"{own.name}.removed")
    for copy in map(_Copy, list(own.iterdir())):
        if copy.folder.name not in sources and copy.is_labrigs():
            copy.drop(removed / copy.folder.name)
    for name, source in sources.items():
        copy, former = _Copy(own / name), _Copy(removed / name)
        if copy.is_absent() and former.is_labrigs():
            remove(copy.folder)
            former.folder.rename(copy.folder)
        if copy.is_absent() or copy.is_labrigs():
            copy.update(source, key)
        else:
            print(f"Your own {copy.folder} is used in place of the site's {name}.")


@dataclass
class _Copy:
    """A plug-in's folder. A copy has a record of the files as they were copied."""

    folder: Path

    def is_labrigs(self) -> bool:
        """Return whether labrig made this folder. A folder that a user has renamed, copied or linked is the user's."""
        is_folder = self.folder.is_dir() and not self.folder.is_symlink()
        return is_folder and read_json(self.folder / _RECORD).get("name") == self.folder.name

    def is_absent(self) -> bool:
        """Return whether the folder is missing, or is as empty as an interrupted start leaves it."""
        has_content = any(_RECORD not in path.name for path in self.folder.glob("*"))
        return not (has_content or self.folder.is_symlink() or self.folder.is_file())

    def update(self, source: Path, key: str) -> None:
        """Follow `source`. A file that was changed in the copy stays until the site changes that file too."""
        record = read_json(self.folder / _RECORD)
        if record.get("key") == key:
            return
        former: dict[str, str] = record.get("files", {})
        self._write_record(None, former)
        wanted = {name: _digest(source / name) for name in _names_in(source)}
        self._delete_unchanged({name: digest for name, digest in former.items() if not wanted.get(name)})
        for name, digest in wanted.items():
            if self._is_behind_link(name):
                continue
            if digest:
                _update_file(source / name, self.folder / name, digest, former.get(name))
            elif not (self.folder / name).is_dir():
                file_lists.move_aside(self.folder / name)
                (self.folder / name).mkdir()
        self._write_record(key, {name: digest for name, digest in wanted.items() if digest})

    def drop(self, target: Path) -> None:
        """Delete the files that are as they were copied, and move any others to `target`."""
        former = read_json(self.folder / _RECORD).get("files", {})
        self._write_record(None, former)
        self._delete_unchanged(former)
        if set(_names_in(self.folder)) == {_RECORD}:
            remove(self.folder)
        else:
            target.parent.mkdir(exist_ok=True)
            file_lists.move_aside(target)
            self.folder.rename(target)

    def _write_record(self, key: str | None, files: dict[str, str]) -> None:
        write_json(self.folder / _RECORD, {"format": 1, "name": self.folder.name, "key": key, "files": files})

    def _is_behind_link(self, name: str) -> bool:
        """Return whether a path leads through a link, as when a user keeps a plug-in's models on another disk."""
        return any((self.folder / parent).is_symlink() for parent in Path(name).parents)

    def _delete_unchanged(self, files: dict[str, str]) -> None:
        for name, digest in files.items():
            if not self._is_behind_link(name) and _digest(path := self.folder / name) == digest:
                path.unlink()
                while (path := path.parent) != self.folder and not any(_names_in(path)):
                    remove(path)


def _update_file(source: Path, copy: Path, wanted: str, former: str | None) -> None:
    present = _digest(copy)
    if present == wanted or (present and former == wanted):
        return
    if present and present == former:
        copy.unlink()
    file_lists.move_aside(copy)
    # A start that is interrupted must not leave half a file, which would pass for the user's own change.
    draft = copy.with_name(f".{copy.name}.labrig-draft")
    draft.unlink(missing_ok=True)
    shutil.copy(source, draft, follow_symlinks=False)
    if not draft.is_symlink():
        draft.chmod(draft.stat().st_mode | 0o200)
    draft.replace(copy)


def _names_in(folder: Path) -> Iterator[str]:
    """Yield each relative path but for bytecode. A folder comes before its contents."""
    return (name for name, _ in file_lists.entries_in(folder) if not file_lists.is_bytecode(name))


def _digest(path: Path) -> str | None:
    """Return the hash of a file or of a link's target path, and None for anything else."""
    if path.is_symlink():
        return key_of(str(path.readlink()))
    return sha256_of(path) if path.is_file() else None
