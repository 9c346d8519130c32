"""Keeps a user's writable copy of a site's plug-ins up to date, and keeps what the plug-ins have written there."""

import os
import shutil
from pathlib import Path

from labrig.shared.digest import key_of, sha256_of
from labrig.shared.files import read_json, remove, write_json
from worker import file_lists

_RECORD = ".labrig-copy.json"


def update(source: Path, copy: Path, key: str) -> None:
    """Copy the plug-ins in `source`, which `key` identifies, to `copy`.

    A file that was changed in the copy stays until the site changes that file too, and is then renamed. What is left of
    a plug-in that the site has dropped waits in `<copy>.removed`, where the application does not look.
    """
    record = read_json(copy / _RECORD)
    if record.get("key") == key:
        return
    former: dict[str, str] = record.get("files", {})
    wanted = {name: digest for name in file_lists.names_in(source) if (digest := _digest(source / name))}
    removed = copy.with_name(f"{copy.name}.removed")
    copy.mkdir(exist_ok=True)

    for name in former.keys() - wanted.keys():
        if _digest(copy / name) == former[name]:
            (copy / name).unlink()
            _remove_empty_folders((copy / name).parent, copy)
    for plug_in in _plug_ins(former) - _plug_ins(wanted):
        _move(copy / plug_in, removed / plug_in)
    for plug_in in _plug_ins(wanted) - _plug_ins(former):
        if not (copy / plug_in).exists():
            _move(removed / plug_in, copy / plug_in)
    for name, digest in wanted.items():
        _update_file(source / name, copy / name, digest, former.get(name))
    write_json(copy / _RECORD, {"format": 1, "key": key, "files": wanted})


def _update_file(source: Path, copy: Path, wanted: str, former: str | None) -> None:
    present = _digest(copy)
    if present == wanted or (present and former == wanted):
        return
    if present and present == former:
        copy.unlink()
    file_lists.move_aside(copy)
    copy.parent.mkdir(parents=True, exist_ok=True)
    # A start that is interrupted must not leave half a file, which would pass for the user's own change.
    draft = copy.with_name(f".{copy.name}.labrig-draft")
    draft.unlink(missing_ok=True)
    shutil.copy(source, draft, follow_symlinks=False)
    if not draft.is_symlink():
        draft.chmod(draft.stat().st_mode | 0o200)
    draft.replace(copy)


def _digest(path: Path) -> str | None:
    """Return the hash of a file or of a link's target path, and None for anything else."""
    if path.is_symlink():
        return key_of(str(path.readlink()))
    return sha256_of(path) if path.is_file() else None


def _plug_ins(files: dict[str, str]) -> set[str]:
    return {name.partition("/")[0] for name in files}


def _move(path: Path, target: Path) -> None:
    if os.path.lexists(path):
        target.parent.mkdir(exist_ok=True)
        file_lists.move_aside(target)
        path.rename(target)


def _remove_empty_folders(folder: Path, top: Path) -> None:
    while folder != top and not any(file_lists.names_in(folder)):
        remove(folder)
        folder = folder.parent
