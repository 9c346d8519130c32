"""Runs the proofs of the live generations as the calling user."""

import json
import os
import textwrap
from collections.abc import Sequence

from labrig.shared.files import Json
from labrig_env.errors import FAILED, OK, WORK_REMAINS, BadInput
from labrig_env.stack import Generation
from worker.generations import proving


def check(live: Sequence[Generation], names: Sequence[str], *, as_json: bool) -> int:
    proofs = {name: (gen, part["proof"]) for gen in live for name, part in gen.record["parts"].items() if part["proof"]}
    if unknown := [name for name in names if name not in proofs]:
        raise BadInput(f"cannot check {', '.join(unknown)}; choose from {', '.join(proofs)}")
    checks: list[Json] = []
    for name in dict.fromkeys(names or proofs):
        generation, proof = proofs[name]
        for found in proving.prove(generation.folder, generation.record, proof, os.environ["PATH"]):
            checks.append({"component": name, **found})
            if not as_json:
                print(_line(checks[-1]), flush=True)
    failed = [result for result in checks if not result["passed"]]
    summary = f"{len(checks) - len(failed)} of {len(checks)} checks passed."
    print(json.dumps({"format": 1, "checks": checks}) if as_json else summary)
    if not failed:
        return OK
    return WORK_REMAINS if all(result.get("deferred") for result in failed) else FAILED


def _line(result: Json) -> str:
    verdict = "ok" if result["passed"] else "waiting" if result.get("deferred") else "FAILED"
    error = result.get("relative_error")
    details = [result.get("dtype"), result.get("gpu"), result.get("kernel"), error is not None and f"error {error:.1e}"]
    line = f"{verdict:8}{result['component']}: {', '.join(map(str, filter(None, [result['name'], *details])))}"
    return line if result["passed"] else f"{line}\n{textwrap.indent(result['message'], ' ' * 8)}"
