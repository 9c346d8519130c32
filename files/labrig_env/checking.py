"""Runs the proofs of the live generations as the calling user."""

import json
import os
import textwrap
from collections.abc import Iterator, Sequence

from labrig.shared.files import Json
from labrig_env.errors import FAILED, OK, WORK_REMAINS, BadInput
from labrig_env.stack import Generation
from worker.generations import proving


def check(live: Sequence[Generation], names: Sequence[str], *, as_json: bool) -> int:
    proved = {name: gen for gen in live for name, part in gen.record["parts"].items() if part["proof"]}
    if unknown := [name for name in names if name not in proved]:
        raise BadInput(f"there is no proof of {', '.join(unknown)}; there are those of {', '.join(proved)}")
    checks = []
    for result in _checks({name: proved[name] for name in names or proved}):
        checks.append(result)
        if not as_json:
            print(_line(result), flush=True)
    failed = [result for result in checks if not result["passed"]]
    summary = f"{len(checks) - len(failed)} of {len(checks)} checks passed."
    print(json.dumps({"format": 1, "checks": checks}) if as_json else summary)
    if not failed:
        return OK
    return WORK_REMAINS if all(result.get("deferred") for result in failed) else FAILED


def _checks(parts: dict[str, Generation]) -> Iterator[Json]:
    for name, generation in parts.items():
        proof = generation.record["parts"][name]["proof"]
        for result in proving.prove(generation.folder, generation.record, proof, os.environ["PATH"]) if proof else ():
            yield {"component": name, **result}


def _line(result: Json) -> str:
    verdict = "ok" if result["passed"] else "waiting" if result.get("deferred") else "FAILED"
    error = result.get("relative_error")
    details = [result.get("dtype"), result.get("gpu"), result.get("kernel"), error is not None and f"error {error:.1e}"]
    line = f"{verdict:8}{result['component']}: {', '.join(map(str, filter(None, [result['name'], *details])))}"
    return line if result["passed"] else f"{line}\n{textwrap.indent(result['message'], ' ' * 8)}"
