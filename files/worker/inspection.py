"""For `labrig verify`: checks one generation with the controller's own kit, whichever labrig made the generation."""

from __future__ import annotations

import json
import os
import time
from pathlib import Path

from worker import integrity, layout, proving
from worker.storage import Json, kit, read_json

_MOST = 20


def check_files(generation: str) -> Json:
    start, damage = time.monotonic(), integrity.damage(Path(generation))
    message = "\n".join([*damage[:_MOST], *[f"and {len(damage) - _MOST} more"] * (len(damage) > _MOST)])
    check = {"name": "files", "passed": not damage, "message": message, "seconds": round(time.monotonic() - start, 3)}
    return {"checks": [check]}


def prove_as_planned(generation: str, part: str, proof: str) -> Json:
    """For a part that had no proof when the generation was made."""
    folder = Path(generation)
    record = read_json(folder / layout.RECORD) | {"parts": {part: {"proof": json.loads(proof)}}, "kit": str(kit())}
    return {"checks": proving.prove(folder, record, part, os.environ["PATH"], lambda _: None)}
