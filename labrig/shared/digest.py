"""Hashes of files and of JSON values."""

import hashlib
import json
from functools import cache
from pathlib import Path


def key_of(*inputs: object) -> str:
    """Return a short hash that changes whenever any of the JSON-like `inputs` does."""
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:16]


@cache
def cached_sha256_of(path: Path) -> str:
    """Return the file's hash as it was when this run first read the file."""
    return sha256_of(path)


def sha256_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
