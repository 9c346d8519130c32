"""Runs a part's proof, in a separate process for each GPU, with a time limit and empty caches."""

import json
import os
import re
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import cast

from labrig.shared.paths import WORKER_ZIP
from labrig.shared.records import Check, GenerationRecord, ProofRecord, ProofRun
from worker import logs, system

MARK = "@@check "
# A proof prints these lines when it starts torch's profiler, and when it finds the component itself at fault.
_PROFILING, _CONCLUSIVE = "@@profiling", "@@conclusive"
_LACK_OF_ROOM = re.compile("memory|alloc|busy|no answer|crashed: Killed", re.IGNORECASE)
_CACHES = (
    *("HOME", "TMPDIR", "XDG_CACHE_HOME", "USERPROFILE", "LOCALAPPDATA", "TEMP", "TMP"),
    *(
        "TRITON_CACHE_DIR",
        "TORCHINDUCTOR_CACHE_DIR",
        "TORCH_EXTENSIONS_DIR",
        "CUDA_CACHE_PATH",
        "MIOPEN_CUSTOM_CACHE_DIR",
        "MIOPEN_USER_DB_PATH",
    ),
)


def prove(
    generation: Path,
    record: GenerationRecord,
    proof: ProofRecord,
    path: str,
    note: Callable[[str], None] = lambda _: None,
    watch: Callable[[int], None] | None = None,
    *,
    proofs_zip: Path | None = None,
) -> list[Check]:
    """Run a proof and return its checks. Each run gives at least one, and any kind of failure gives a failed check."""
    if lacking := set(record.get("cpu_flags", ())) - system.cpu_flags():
        return [_failed(f"it was built for {', '.join(sorted(lacking))}, which this CPU lacks") | {"gpu": None}]
    proofs_zip = proofs_zip or generation / WORKER_ZIP
    checks: list[Check] = []
    for run in proof["runs"]:
        found, suspects_profiler = _run(generation, record, proof, run, path, note, watch, proofs_zip)
        if suspects_profiler:
            note("The proof stopped after starting torch's profiler. Repeating the proof without the profiler.")
            proof = proof | {"options": proof["options"] | {"profiler": False}}
            found, _ = _run(generation, record, proof, run, path, note, watch, proofs_zip)
        checks += [check | {"gpu": run["gpu"]} for check in found]
    if "together" in proof and all(check["passed"] for check in checks):
        joint = cast(ProofRecord, proof["together"])
        checks += prove(generation, record, joint, path, note, watch, proofs_zip=proofs_zip)
    return checks


def _run(
    generation: Path,
    record: GenerationRecord,
    proof: ProofRecord,
    run: ProofRun,
    path: str,
    note: Callable[[str], None],
    watch: Callable[[int], None] | None,
    proofs_zip: Path,
) -> tuple[list[Check], bool]:
    """Return one run's checks, and whether the profiler may be at fault. It can crash or hang a process that works."""
    python = system.venv_python(generation) if record.get("has_python") else sys.executable
    options = proof["options"] | {"generation": str(generation), "arch": run["arch"]}
    if adopted := record.get("adopted"):
        python, options["generation"] = adopted["python"], adopted["prefix"]
    folder = tempfile.TemporaryDirectory(
        prefix="labrig-proof-", dir=system.temporary_folder(generation.parent), ignore_cleanup_errors=True
    )
    with folder as name, tempfile.TemporaryFile() as output:
        scratch = Path(name)
        with zipfile.ZipFile(proofs_zip) as archive:
            archive.extractall(scratch, [member for member in archive.namelist() if member.startswith("proofs/")])
        system.grant_folder(scratch)
        env = {name: os.environ[name] for name in system.INHERITED if name in os.environ}
        env |= {"PATH": os.pathsep.join([*record.get("search_path", ()), path]), "PYTHONIOENCODING": "utf-8"}
        env |= {**record["env"], **run["env"], **dict.fromkeys(_CACHES, name)}
        module, options_json = f"proofs.{proof['script']}", json.dumps(options)
        abruptly = [str(scratch / "proofs" / "abruptly.py"), options_json, module]
        command = [str(python), "-B", *(abruptly if os.name == "nt" else ["-m", module, options_json])]
        try:
            status = system.run_unprivileged(command, proof["seconds"], watch, cwd=scratch, env=env, output=output)
        except OSError as error:
            return [_failed(f"an ordinary account cannot run {python}: {error.strerror}")], False
        output.seek(0)
        lines = logs.lines_of(output.read())
    marks = {mark for mark in (_PROFILING, _CONCLUSIVE) if any(mark in line for line in lines)}
    lines = [line for line in lines if line.strip() not in marks]
    note("\n".join(lines))
    checks: list[Check] = [json.loads(line.partition(MARK)[2]) for line in lines if MARK in line]
    rest = logs.error_excerpt([line for line in lines if MARK not in line])
    if status is None:
        checks.append(_failed(f"the proof gave no answer in {proof['seconds']} seconds"))
    elif crash_reason := system.crash_reason(status):
        checks.append(_failed("\n".join([f"the proof crashed: {crash_reason}", *rest])))
    elif status or not checks:
        checks.append(_failed("\n".join(rest) or "the proof checked nothing"))
    return checks, marks == {_PROFILING} and not all(check["passed"] for check in checks)


def may_have_lacked_room(checks: Iterable[Check]) -> bool:
    """Return whether a proof may have failed only because other proofs took the memory or the time."""
    failed = [check for check in checks if not check["passed"]]
    return any(check.get("deferred") or _LACK_OF_ROOM.search(check["message"] or "") for check in failed)


def evidence_of(failed: Iterable[Check]) -> list[str]:
    return [line for check in failed for line in f"{check['name']}: {check['message']}".splitlines()]


def _failed(message: str) -> Check:
    return Check(name="proof", dtype=None, passed=False, kernel=None, relative_error=None, seconds=0, message=message)
