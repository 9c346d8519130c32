"""Keeps a list, in a folder, of the files that labrig put there. labrig deletes nothing else from such a folder."""

import os
import stat
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from labrig.shared.digest import sha256_of
from labrig.shared.files import write_lines

LIST = ".labrig-files"


def names_in(folder: Path) -> Iterator[str]:
    """Yield the relative paths in a folder, except Python's bytecode, which belongs to its source files."""
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in folders + files):
            if not _is_bytecode(path) and (name := path.relative_to(folder).as_posix()).isprintable():
                yield name


def write(folder: Path, names: Iterable[str]) -> None:
    write_lines(folder / LIST, sorted({*names, LIST}))


def add(folder: Path, name: str) -> None:
    with (folder / LIST).open("a", encoding="utf-8", newline="") as file:
        file.write(f"{name}\n")


def listed(folder: Path) -> set[str]:
    return set((folder / LIST).read_text(encoding="utf-8").splitlines()) if (folder / LIST).exists() else set()


def remove_listed(folder: Path, keep: Collection[str] = ()) -> list[str]:
    """Delete the listed files but for `keep`, and return the unlisted names. The folder and its list stay."""
    known, unlisted = listed(folder), []

    def clear(parent: Path) -> None:
        for path in sorted(parent.iterdir()):
            name = path.relative_to(folder).as_posix()
            if name not in known and not _is_bytecode(path):
                unlisted.append(name)
            elif name != LIST and name not in keep:
                with suppress(OSError):
                    if _is_folder(path):
                        clear(path)
                        path.rmdir()
                    else:
                        _unlink(path)

    clear(folder)
    return unlisted


def write_hashes(listing: Path, top: Path, files: Iterable[Path]) -> None:
    """Write the files' hashes in sha256sum's format, so that the probe can check them."""
    write_lines(listing, (f"{sha256_of(path)}  {path.relative_to(top).as_posix()}" for path in files))


def read_hashes(listing: Path) -> dict[str, str]:
    lines = listing.read_text(encoding="utf-8").splitlines() if listing.exists() else ()
    return {name: digest for digest, _, name in (line.partition("  ") for line in lines)}


def move_aside(path: Path) -> None:
    """Rename a file that labrig did not write, because labrig needs its name."""
    if os.path.lexists(path):
        path.rename(path.with_name(f"{path.name}.before-labrig-{int(time.time())}"))


def _is_bytecode(path: Path) -> bool:
    return path.name == "__pycache__" or (path.parent.name == "__pycache__" and path.suffix == ".pyc")


def _is_folder(path: Path) -> bool:
    """Return whether a path is a real folder, and not a link or a junction."""
    status = path.lstat()
    return stat.S_ISDIR(status.st_mode) and not getattr(status, "st_reparse_tag", False)


def _unlink(path: Path) -> None:
    if os.name == "nt" and not path.is_symlink():  # Windows does not delete a read-only file
        path.chmod(stat.S_IWRITE)
    path.unlink()
