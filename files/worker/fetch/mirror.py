"""The host's half of mirroring a folder of the controller."""

import json
import sys
from pathlib import Path

from labrig.shared.digest import sha256_of
from labrig.shared.files import Json
from worker import file_lists


def mirror(_root: str, name: str) -> Json:
    """Return the missing files and delete stale files that labrig sent. Standard input has each file's SHA-256."""
    folder, wanted = Path(name), json.load(sys.stdin.buffer)
    sent = file_lists.listed(folder)
    intact = {
        file for file, digest in wanted.items() if (folder / file).is_file() and sha256_of(folder / file) == digest
    }
    for file in wanted.keys() - intact - sent:
        file_lists.move_aside(folder / file)
    if sent:
        file_lists.remove_listed(folder, intact)
    related = {path.as_posix() for file in wanted for path in (Path(f"{file}.draft"), *Path(file).parents[:-1])}
    file_lists.write(folder, {*wanted, *related})
    return {"lacking": [file for file in wanted if file not in intact]}
