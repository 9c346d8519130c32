"""Makes, proves and switches to a Python environment."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from labrig.shared.checkouts import Checkout
from labrig.shared.errors import JobError, PrebuiltError
from labrig.shared.files import remove, replace_text, write_json
from labrig.shared.paths import IN_USE_LOCK, PATCHED
from labrig.shared.records import Failure
from labrig.shared.requests import InstallPackages, Part
from labrig.shared.requirements import package_of
from labrig.shared.specs import Index, default_index
from worker import file_lists, system
from worker.build import artefacts, patching
from worker.build.build_dir import require_gpu_code
from worker.generations import candidates
from worker.generations.candidates import Candidate
from worker.install import checkouts, hashes, installed_files, uv, venvs
from worker.job import Job
from worker.resources import template

_WHEELS, _EXTRAS = "wheels", "python_packages"
# uv's messages for a wheel that is damaged, is for another system, or has requirements that cannot be met.
_BAD_WHEEL = re.compile(r"unsatisfiable|incompatible|Failed to (read|install|extract)")
Failures = dict[str, Failure]
"""The parts that are left out, each with the reason."""


class LeftOut(Exception):
    pass


def install(job: Job[InstallPackages]) -> None:
    def attempt(left_out: Failures) -> None:
        with candidates.candidate(job) as candidate:
            _make(job, candidate, left_out)
            candidate.switch()

    leaving_out_failures(job, attempt)


def leaving_out_failures(job: Job[InstallPackages], attempt: Callable[[Failures], None]) -> None:
    """Call `attempt` until it succeeds, starting from scratch without each optional part that fails."""
    pending = job.request.pending
    left_out: Failures = {name: {"message": "it is still to be compiled", "evidence": []} for name in pending}
    built = {name: part.artefact for name, part in _remaining(job, left_out).items() if part.artefact}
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
    request, parts = job.request, _remaining(job, left_out)

    venvs.create(job, venv)
    fill(job, candidate, left_out)
    _add_startup(venv, request)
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
        with leaving_out(failure[0], job, left_out), _rejecting(failure[0], job):
            raise failure[1]


def _remaining(job: Job[InstallPackages], left_out: Failures) -> dict[str, Part]:
    return {name: part for name, part in job.request.parts.items() if name not in left_out}


def fill(job: Job[InstallPackages], candidate: Candidate, left_out: Failures) -> None:
    """Install and patch the parts in an empty environment, and add the packages to the candidate's record."""
    venv = candidate.folder
    request, parts = job.request, _remaining(job, left_out)
    # The trees come first, so that an unavailable tree fails before a long install.
    applications = {name: part.checkout for name, part in parts.items() if part.checkout}
    patched = [file for name, checkout in applications.items() for file in checkouts.unpack(candidate, name, checkout)]
    venvs.write_locked(job, venv)
    with (
        venvs.keeping_urls_private(job, venv) as rewritten,
        _built_wheels(job, candidate, parts) as wheels,
        venvs.with_base_stubs(job, venv),
    ):
        for name, part in parts.items():
            with leaving_out(name, job, left_out):
                if name in wheels:
                    job.phase(f"installing the wheel of {name}")
                    with _rejecting(name, job, _blames_the_wheel):
                        _install(job, venv, f"what {name} needs", [default_index([wheels[name]])])
                elif name in applications:
                    _install_requirements(job, venv, name, applications[name])
                else:
                    candidate.add_part(name, {"source": _install(job, venv, name, part.indexes)})
        # A vendor's index may have had other versions of the small packages than the lock names.
        installed = venvs.installed(venv)
        if differing := [name for name, version in installed.items() if request.locked.get(name, version) != version]:
            _install(job, venv, "the locked versions", [default_index(differing)])

    if unproved := left_out.keys() & venvs.installed(venv).keys():
        failure = left_out[min(unproved)]
        raise JobError(f"{failure['message']}, and other packages depend on it", failure["evidence"])
    _patch(job, venv, parts, left_out, patched)
    installed_files.check(job, venv, [*patched, *rewritten], wheels.values())
    system.reclaim(venv)

    # A wheel that labrig built is pinned by its build's key, and its version depends on who compiled it.
    built = {*wheels.values(), checkouts.LAUNCHER}
    packages = {name: version for name, version in venvs.installed(venv).items() if name not in built}
    reasons = {name: failure["message"] for name, failure in left_out.items()}
    candidate.record |= {"has_python": True, "packages": packages, "left_out": reasons}
    candidate.record["hashes"] = hashes.of_installed(request.hashes, venvs.exactly_installed(venv))


def _install_requirements(job: Job[InstallPackages], venv: Path, name: str, checkout: Checkout) -> None:
    wanted = checkouts.requirements_of(venv, checkout)
    with checkouts.protecting_the_stack(venv, wanted):
        if lines := [line for lines in wanted.values() for line in lines]:
            _install(job, venv, f"the requirements of {name}", [default_index(lines)])
    checkouts.add_command(job, venv, name)


@contextmanager
def _built_wheels(
    job: Job[InstallPackages], candidate: Candidate, parts: Mapping[str, Part]
) -> Iterator[dict[str, str]]:
    """Unpack the built wheels, and yield each part's package name. A wheel overrides any requirement of that name."""
    venv = candidate.folder
    packages, wheels = {}, []
    # A package that depends on a pending library must not pull another build of that library from an index.
    pending = (job.request.parts[name] for name in job.request.pending)
    blocked = [package_of(part.requirement) for part in pending if part.artefact]
    for name, part in parts.items():
        if part.artefact:
            with _rejecting(name, job):
                candidate.add_build(name, venv / _WHEELS / name)
                require_gpu_code((venv / _WHEELS / name).rglob("*"), part.unchecked_targets, "its wheel")
            (wheel,) = (venv / _WHEELS / name).glob("wheel/*.whl")
            package = packages[name] = package_of(wheel.name.partition("-")[0])
            extras = "".join(part.requirement.partition("[")[1:])
            wheels.append(f"{package}{extras} @ {wheel.as_uri()}")
            blocked += part.replaces
    venvs.write_overrides(venv, blocked, wheels)
    yield packages
    remove(venv / _WHEELS)
    (venv / venvs.OVERRIDES).unlink()
    if packages:
        uv.forget(job, packages.values(), venv)  # or uv would keep a copy of each wheel for every generation


def _install(job: Job[InstallPackages], venv: Path, subject: str, indexes: Sequence[Index]) -> str | None:
    if not indexes:
        return None
    # Users cannot write in a generation, so what is not compiled now would be compiled at every import.
    source = venvs.install(job, venv, subject, indexes, "--compile-bytecode")
    venvs.pin_versions(job, venv, indexes, venvs.exactly_installed(venv))
    return source


def _patch(
    job: Job[InstallPackages], venv: Path, parts: Mapping[str, Part], left_out: Failures, patched: list[Path]
) -> None:
    """Apply the parts' patches, and list the patched files in sha256sum's format, so that the probe can check them."""
    for name, part in parts.items():
        with leaving_out(name, job, left_out):
            files = patching.apply(part.patches, system.site_packages(venv), job.phase)
            if modules := [file for file in files if file.suffix == ".py"]:
                command = [system.venv_python(venv), "-m", "compileall", "-q", "-f", *modules]
                job.run(command, f"a patch of {name} leaves a file that is not Python", venv)
            patched += files
    file_lists.write_hashes(venv / PATCHED, venv.resolve(), filter(Path.exists, patched))


def _add_startup(venv: Path, request: InstallPackages) -> None:
    packages = system.site_packages(venv)
    settings = {"env": request.env, "layers": request.base_folders, "hold": str(venv / IN_USE_LOCK)}
    replace_text(packages / "_labrig.py", template("startup.py"))
    write_json(packages / "_labrig.json", settings)
    replace_text(packages / "_labrig.pth", "import _labrig\n")


def _blames_the_wheel(error: JobError) -> bool:
    """Return whether the wheel caused an error, as opposed to a silent index. The last attempt's output decides."""
    return any(map(_BAD_WHEEL.search, error.evidence[2:] or error.evidence))


@contextmanager
def _rejecting(
    name: str, job: Job[InstallPackages], is_to_blame: Callable[[JobError], bool] = lambda _: True
) -> Iterator[None]:
    """Discard a prebuilt wheel if the block fails, so that a later run does not reuse the wheel."""
    part = job.request.parts[name]
    try:
        yield
    except JobError as error:
        if not part.has_a_fallback or error.state != "failed" or not is_to_blame(error):
            raise
        artefacts.discard(job.root, part.artefact)
        raise PrebuiltError(part.artefact, f"the prebuilt {name} cannot be used: {error}", error.evidence) from error


@contextmanager
def leaving_out(name: str, job: Job[InstallPackages], left_out: Failures) -> Iterator[None]:
    parts = job.request.parts
    try:
        yield
    except JobError as error:
        if not parts[name].optional or error.state != "failed":
            raise
        left_out[name] = {"message": str(error), "evidence": error.evidence}
        for other, part in parts.items():
            if not left_out.keys().isdisjoint(part.needs):
                left_out.setdefault(other, {"message": f"it needs {name}", "evidence": []})
        job.phase(f"leaving out {name}: {error}")
        raise LeftOut from error
