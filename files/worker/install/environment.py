"""Makes, proves and switches to a Python environment."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.files import replace_text, write_json
from labrig.shared.models import SHARED_MODELS
from labrig.shared.paths import IN_USE_LOCK
from labrig.shared.requests import InstallPackages
from worker import system
from worker.build import artefacts
from worker.generations import candidates
from worker.generations.candidates import Candidate
from worker.install import checkouts, commands, filling, installed_files, uv_cache, venvs
from worker.install.left_out import Failures, LeftOut, leaving_out, rejecting, remaining
from worker.job import Job
from worker.resources import template

_EXTRAS = "python_packages"


def install(job: Job[InstallPackages]) -> None:
    def attempt(left_out: Failures) -> None:
        with uv_cache.keeping_downloads_on_error(job), candidates.candidate(job) as candidate:
            _make(job, candidate, left_out)
            uv_cache.drop(job)
            candidate.switch()

    leaving_out_failures(job, attempt)


def leaving_out_failures(job: Job[InstallPackages], attempt: Callable[[Failures], None]) -> None:
    """Call `attempt` until it succeeds, starting from scratch without each optional part that fails."""
    pending = job.request.pending
    left_out: Failures = {name: {"message": "it is still to be compiled", "evidence": []} for name in pending}
    built = {name: part.artefact for name, part in remaining(job, left_out).items() if part.artefact}
    artefacts.discard_damaged(job.root, built.values())
    for name, artefact in built.items():
        with suppress(LeftOut), leaving_out(name, job, left_out):
            artefacts.require(job.root, name, artefact)
    while True:
        job.update({"left_out": {name: failure for name, failure in left_out.items() if name not in pending}})
        if left_out and sorted(left_out) == sorted(job.request.left_out_before):
            return  # the result would be the generation that is live
        with suppress(LeftOut, installed_files.CacheCleared):
            attempt(left_out)
            return


def _make(job: Job[InstallPackages], candidate: Candidate, left_out: Failures) -> None:
    venv = candidate.folder
    request, parts = job.request, remaining(job, left_out)

    venvs.create(job, venv)
    wanted = [part.commands for part in parts.values() if part.commands]
    commands.add_programs(job, venv, wanted)
    filling.fill(job, candidate, left_out, is_generation=True)
    _add_startup(venv, request, commands.search_paths(job, venv, wanted))
    candidate.seal()
    if request.pending:
        candidate.record["pending"] = request.pending
        if _EXTRAS in parts:
            candidate.add_proof_options(_EXTRAS, pending=request.pending)

    def prove(name: str) -> None:
        if checkout := parts[name].checkout:
            checkouts.prove(candidate, name, checkout.launch)
        else:
            candidate.prove(name)

    candidate.prove_side_by_side([name for name, part in parts.items() if not part.checkout])
    prove_all(job, list(parts), prove, left_out)


def prove_all(
    job: Job[InstallPackages], names: Sequence[str], prove: Callable[[str], None], left_out: Failures
) -> None:
    """Prove the parts in order, and blame the last part that fails.

    A library can fail only because it imports a later library, as xformers imports flash-attn. So after a failure the
    prebuilt wheels are still proved, and the last wheel to fail is replaced.
    """
    passed: set[str] = set()
    failure: tuple[str, JobError] | None = None
    for name in names:
        part = job.request.parts[name]
        if failure and not (part.has_a_fallback and part.needs and passed.issuperset(part.needs)):
            continue
        try:
            prove(name)
            passed.add(name)
        except JobError as error:
            if error.state != "failed":
                raise
            failure = name, error
    if failure:
        with leaving_out(failure[0], job, left_out), rejecting(failure[0], job):
            raise failure[1]


def _add_startup(venv: Path, request: InstallPackages, search_paths: Mapping[str, Sequence[str]]) -> None:
    packages = system.site_packages(venv)
    settings = {"env": request.env, "layers": request.base_folders, "hold": str(venv / IN_USE_LOCK)}
    replace_text(packages / "_labrig.py", template("startup.py"))
    if SHARED_MODELS in request.env:
        replace_text(packages / "_labrig_huggingface.py", template("huggingface.py"))
    write_json(packages / "_labrig.json", {**settings, "search_paths": search_paths})
    replace_text(packages / "_labrig.pth", "import _labrig\n")
