"""Keeps a list, in a folder, of the files that labrig put there. labrig deletes nothing else from such a folder."""

import os
import stat
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from labrig.shared.digest import sha256_of
from labrig.shared.files import write_lines

LIST = ".labrig-files"


def entries_in(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Yield everything below a folder with its relative path, and follow no link.

    Paths are strings here, because pathlib takes seconds for the 40,000 files of an environment.
    """
    with os.scandir(folder) as scan:
        entries = list(scan)
    for entry in entries:
        yield prefix + entry.name, entry
        if _is_folder(entry):
            yield from entries_in(entry.path, f"{prefix}{entry.name}/")


def files_in(folder: Path) -> dict[str, os.stat_result]:
    """Return the status of each regular file below a folder. Only `os.lstat` counts a file's links on Windows."""
    return {name: os.lstat(entry) for name, entry in entries_in(folder) if entry.is_file(follow_symlinks=False)}


def names_in(folder: Path) -> Iterator[str]:
    """Yield the relative paths in a folder, except Python's bytecode, which belongs to its source files."""
    return (name for name, _ in entries_in(folder) if not is_bytecode(name) and name.isprintable())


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

    def clear(parent: Path | str, prefix: str) -> None:
        for entry in sorted(os.scandir(parent), key=lambda entry: entry.name):
            name = prefix + entry.name
            if name not in known and not is_bytecode(name):
                unlisted.append(name)
            elif name != LIST and name not in keep:
                with suppress(OSError):
                    if _is_folder(entry):
                        clear(entry.path, f"{name}/")
                        os.rmdir(entry)
                    else:
                        _unlink(entry)

    clear(folder, "")
    return unlisted


def write_hashes(listing: Path, top: Path, files: Iterable[Path]) -> None:
    write_digests(listing, {path.relative_to(top).as_posix(): sha256_of(path) for path in files})


def write_digests(listing: Path, digests: Mapping[str, str]) -> None:
    """Write the hash of each relative path in sha256sum's format, so that the probe can check them."""
    write_lines(listing, (f"{digest}  {name}" for name, digest in digests.items()))


def read_hashes(listing: Path) -> dict[str, str]:
    lines = listing.read_text(encoding="utf-8").splitlines() if listing.exists() else ()
    return {name: digest for digest, _, name in (line.partition("  ") for line in lines)}


def move_aside(path: Path) -> None:
    """Rename a file that labrig did not write, because labrig needs its name."""
    if os.path.lexists(path):
        path.rename(path.with_name(f"{path.name}.before-labrig-{int(time.time())}"))


def is_bytecode(name: str) -> bool:
    parent, _, leaf = name.rpartition("/")
    return leaf == "__pycache__" or (leaf.endswith(".pyc") and parent.rpartition("/")[2] == "__pycache__")


def _is_folder(entry: os.DirEntry[str]) -> bool:
    """Return whether an entry is a real folder, and not a link or a junction."""
    if not entry.is_dir(follow_symlinks=False):
        return False
    return os.name != "nt" or not getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", False)


def _unlink(entry: os.DirEntry[str]) -> None:
    if os.name == "nt" and not entry.is_symlink():  # Windows does not delete a read-only file
        os.chmod(entry, stat.S_IWRITE)
    os.unlink(entry)
