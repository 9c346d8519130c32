"""Checks a generation for `labrig verify` with the controller's worker zip, whichever labrig made the generation."""

import json
import os
import time
from pathlib import Path

from labrig.shared.files import Json
from worker.generations import integrity, layout, proving
from worker.resources import worker_zip

_MAX_LINES = 20


def check_files(generation: str) -> Json:
    start, damage = time.monotonic(), integrity.damage(Path(generation))
    message = "\n".join([*damage[:_MAX_LINES], *[f"and {len(damage) - _MAX_LINES} more"] * (len(damage) > _MAX_LINES)])
    check = {"name": "files", "passed": not damage, "message": message, "seconds": round(time.monotonic() - start, 3)}
    return {"checks": [check]}


def prove_as_planned(generation: str, part: str, proof: str) -> Json:
    """Run the given proof, for a part that had no proof when the generation was made."""
    folder = Path(generation)
    record = layout.record_of(folder)
    return {"checks": proving.prove(folder, record, json.loads(proof), os.environ["PATH"], proofs_zip=worker_zip())}


def prove(generation: str, part: str) -> Json:
    record = layout.record_of(Path(generation))
    proof = record["parts"][part]["proof"]
    assert proof
    return {"checks": proving.prove(Path(generation), record, proof, os.environ["PATH"])}
