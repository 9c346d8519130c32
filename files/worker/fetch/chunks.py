"""The host's half of sending a large file in pieces."""

import shutil
from pathlib import Path

from labrig.shared.files import Json


def join(_root: str, name: str, start: str = "") -> Json:
    """Put the piece that has come at `start` of the file. Says how long that is, or None if there is no such file."""
    path, piece = Path(name), Path(f"{name}.piece")
    if not path.is_file():
        return {"size": None}
    if start:
        with path.open("r+b") as file, piece.open("rb") as content:
            file.truncate(file.seek(int(start)))
            shutil.copyfileobj(content, file)
    piece.unlink(missing_ok=True)
    return {"size": path.stat().st_size}
