"""Finds out, without downloading any large file, whether an environment can work on this host."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from worker import benches, overrides, proving, system, uv, venvs
from worker.job import Job, JobError
from worker.storage import Json, kit, replace_text

_LOCKED = "locked.txt"
_WOULD_INSTALL = re.compile(r"^ \+ ([\w.-]+)==(\S+)", re.MULTILINE)


def check(job: Job) -> None:
    with benches.scratch(job.root, "preflight") as scratch:
        venv = system.lend(scratch / "venv")
        venvs.create(job, venv)
        for name, part in job.request["prechecks"].items():
            job.phase(f"checking that {name} can use the GPU")
            prove_early(job, venv, name, part, job.request["env"])
        with venvs.keeping_urls_private(job, venv):
            _resolve(job, venv)


def prove_early(job: Job, venv: Path, name: str, part: Json, env: Json) -> None:
    """Run a part's proof in an environment that is no generation. A GPU that is merely full holds nothing up."""
    (venv / "kit.zip").unlink(missing_ok=True)
    shutil.copyfile(kit(), venv / "kit.zip")
    record = {"parts": {name: part}, "env": env, "cpu_flags": [], "has_python": True}
    checks = proving.prove(venv, record, name, job.request["path"], job.note)
    if failed := [check for check in checks if not check["passed"] and not check.get("deferred")]:
        evidence = [line for check in failed for line in f"{check['name']}: {check['message']}".splitlines()]
        raise JobError(f"{name} does not work on this host", evidence)


def _resolve(job: Job, venv: Path) -> None:
    """As the install will, one part after another. Empty records stand for what each would have installed."""
    request = job.request
    failed: set[str] = set()
    replace_text(venv / _LOCKED, "".join(f"{name}=={version}\n" for name, version in request["locked"].items()))
    # labrig brings these as wheels of its own, whatever another package asks for under their names.
    lines = [line for part in request["parts"].values() for line in overrides.without(part)]
    replace_text(venv / overrides.FILE, "".join(f"{line}\n" for line in lines))
    arguments = ["--python", system.venv_python(venv), "-c", venvs.CONSTRAINTS]
    arguments += ["--overrides", overrides.FILE] if lines else []

    venvs.show(venv, request["base"]["packages"])
    for name, part in request["parts"].items():
        if not part["indexes"] or not failed.isdisjoint(part["needs"]):
            continue
        start, locked = job.log.stat().st_size, _LOCKED if request["locked"] else None
        try:
            uv.install(job, name, part["indexes"], arguments, venv, locked=locked, cached=bool(locked))
        except JobError:
            if not part["optional"]:
                raise
            failed.add(name)  # the install leaves it out, and says why
        else:
            printed = job.log.read_bytes()[start:].decode("utf-8", "replace")
            resolved = dict(_WOULD_INSTALL.findall(printed.rpartition("\n$ ")[2]))
            venvs.show(venv, resolved)
            venvs.hold(job, venv, part["indexes"], resolved)
