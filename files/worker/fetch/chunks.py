"""The host's half of uploading a large file in chunks."""

import shutil
from pathlib import Path

from labrig.shared.files import Json


def join(_root: str, name: str, start: str = "") -> Json:
    """Write the uploaded chunk at offset `start`, and return the file's size, which is None for a missing file."""
    path, chunk = Path(name), Path(f"{name}.piece")
    if not path.is_file():
        return {"size": None}
    if start:
        with path.open("r+b") as file, chunk.open("rb") as content:
            file.truncate(file.seek(int(start)))
            shutil.copyfileobj(content, file)
    chunk.unlink(missing_ok=True)
    return {"size": path.stat().st_size}
