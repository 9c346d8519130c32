"""Runs the proofs of what is live, as whoever asks."""

import json
import os
import textwrap
from collections.abc import Iterator, Sequence

from labrig.shared.files import Json
from labrig_env.errors import FAILED, OK, WORK_REMAINS, BadInput
from labrig_env.stack import Generation
from worker.generations import proving


def check(live: Sequence[Generation], names: Sequence[str], *, as_json: bool) -> int:
    proved = {name: it for it in live for name, part in it.record["parts"].items() if part["proof"]}
    if unknown := [name for name in names if name not in proved]:
        raise BadInput(f"there is no proof of {', '.join(unknown)}; there are those of {', '.join(proved)}")
    checks = []
    for found in _checks({name: proved[name] for name in names or proved}):
        checks.append(found)
        if not as_json:
            print(_line(found), flush=True)
    failed = [found for found in checks if not found["passed"]]
    summary = f"{len(checks) - len(failed)} of {len(checks)} checks passed."
    print(json.dumps({"format": 1, "checks": checks}) if as_json else summary)
    if not failed:
        return OK
    return WORK_REMAINS if all(found.get("deferred") for found in failed) else FAILED


def _checks(parts: dict[str, Generation]) -> Iterator[Json]:
    for name, generation in parts.items():
        proof = generation.record["parts"][name]["proof"]
        for found in proving.prove(generation.folder, generation.record, proof, os.environ["PATH"]) if proof else ():
            yield {"component": name, **found}


def _line(found: Json) -> str:
    verdict = "ok" if found["passed"] else "waiting" if found.get("deferred") else "FAILED"
    error = found.get("relative_error")
    details = [found.get("dtype"), found.get("gpu"), found.get("kernel"), error is not None and f"error {error:.1e}"]
    line = f"{verdict:8}{found['component']}: {', '.join(map(str, filter(None, [found['name'], *details])))}"
    return line if found["passed"] else f"{line}\n{textwrap.indent(found['message'], ' ' * 8)}"
