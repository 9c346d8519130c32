"""The host's half of making a folder the same as one on the controller."""

import json
import sys
from pathlib import Path

from worker import made
from worker.storage import Json, sha256_of


def mirror(_root: str, name: str) -> Json:
    """Standard input has the SHA-256 of each file that belongs there. The others that labrig has sent are deleted."""
    folder, wanted = Path(name), json.load(sys.stdin.buffer)
    sent = made.listed(folder)
    intact = {
        file for file, digest in wanted.items() if (folder / file).is_file() and sha256_of(folder / file) == digest
    }
    for file in wanted.keys() - intact - sent:
        made.move_aside(folder / file)
    if sent:
        made.remove_listed(folder, intact)
    places = {it.as_posix() for file in wanted for it in (Path(f"{file}.draft"), *Path(file).parents[:-1])}
    made.write(folder, {*wanted, *places})
    return {"lacking": [file for file in wanted if file not in intact]}
