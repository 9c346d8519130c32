"""Imported by each Python of a personal environment as it starts, to put a generation's packages after its own."""

import json
import os
import site
import sys
from contextlib import suppress


class _RealRecords:
    """A finder that returns the real metadata of a generation's package, instead of the stub that uv needs."""

    def find_spec(self, *_: object, **__: object) -> None:
        return None

    def find_distributions(self, context: object) -> list[object]:
        if not getattr(context, "name", None):
            return []
        from importlib.metadata import MetadataPathFinder

        found = list(MetadataPathFinder().find_distributions(context))  # type: ignore[arg-type]
        return [*found[1:2]] if found and found[0].read_text("LABRIG_STUB") is not None else []


def _is_here(generation: str, key: str) -> bool:
    """Return whether this host has the generation. A host that mounts this folder may have another of the same name."""
    for record in ("generation.json", "candidate.json"):
        with suppress(OSError, ValueError, KeyError), open(os.path.join(generation, record), encoding="utf-8") as file:
            return bool(json.load(file)["key"] == key)
    return False


with open(os.path.join(sys.prefix, "labrig-env.json"), encoding="utf-8") as _file:
    _record = json.load(_file)

if _is_here(_record["generation_folder"], _record["key"]):
    site.addsitedir(_record["site_packages"])
    sys.meta_path.insert(0, _RealRecords())
else:
    print(f"labrig-env: this host lacks the stack of {sys.prefix}; `labrig-env rebase` mends that", file=sys.stderr)
