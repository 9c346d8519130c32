"""Finds out, without downloading any large file, whether an environment can work on this host."""

import re
from collections.abc import Mapping
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.records import GenerationRecord, ProofRecord
from labrig.shared.requests import Preflight, Request
from labrig.shared.requirements import package_of
from worker import system
from worker.build import work_dirs
from worker.generations import proving
from worker.install import venvs
from worker.job import Job
from worker.resources import worker_zip

_WOULD_INSTALL = re.compile(r"^ \+ ([\w.-]+)==(\S+)", re.MULTILINE)


def check(job: Job[Preflight]) -> None:
    with work_dirs.scratch(job.root, "preflight") as scratch:
        venv = system.grant_folder(scratch / "venv")
        venvs.create(job, venv)
        for name, proof in job.request.prechecks.items():
            job.phase(f"checking that {name} can use the GPU")
            prove_early(job, venv, name, proof, job.request.env)
        with venvs.keeping_urls_private(job, venv):
            _resolve(job, venv)


def prove_early(job: Job[Request], venv: Path, name: str, proof: ProofRecord, env: Mapping[str, str]) -> None:
    """Run a part's proof in a venv that is not a generation. A GPU that is only full does not count as a failure."""
    record = GenerationRecord(env=env, has_python=True)
    checks = proving.prove(venv, record, proof, job.settings.path, job.note, proofs_zip=worker_zip())
    if failed := [check for check in checks if not check["passed"] and not check.get("deferred")]:
        raise JobError(f"{name} does not work on this host", proving.evidence_of(failed))


def _resolve(job: Job[Preflight], venv: Path) -> None:
    """Resolve the parts one after another, as the install will. Stubs stand for the packages of earlier parts."""
    request = job.request
    failed: set[str] = set()
    venvs.write_locked(job, venv)
    # labrig builds these wheels itself, so other packages' requirements on them are not resolved.
    venvs.write_overrides(venv, [package_of(part.requirement) for part in request.parts.values() if part.artefact])
    venvs.write_stubs(venv, request.base_packages)
    for name, part in request.parts.items():
        if not part.indexes or not failed.isdisjoint(part.needs):
            continue
        start = job.log.stat().st_size
        try:
            venvs.install(job, venv, name, part.indexes)
        except JobError:
            if not part.optional:
                raise
            failed.add(name)  # the install leaves the part out, and reports why
        else:
            resolved = dict(_WOULD_INSTALL.findall(job.logged_since(start).rpartition("\n$ ")[2]))
            venvs.write_stubs(venv, resolved)
            venvs.pin_versions(job, venv, part.indexes, resolved)
