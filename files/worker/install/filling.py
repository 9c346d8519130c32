"""Installs and patches the parts of a Python environment."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from labrig.shared.checkouts import Checkout
from labrig.shared.errors import JobError
from labrig.shared.files import remove
from labrig.shared.paths import PATCHED
from labrig.shared.requests import InstallPackages, Part
from labrig.shared.requirements import package_of
from labrig.shared.specs import Index, default_index, site_options
from worker import file_lists, system
from worker.build import patching
from worker.build.build_dir import require_gpu_code
from worker.generations import integrity
from worker.generations.candidates import Candidate
from worker.install import checkouts, hashes, installed_files, uv, uv_cache, venvs
from worker.install.left_out import Failures, blames_the_wheel, leaving_out, rejecting, remaining
from worker.job import Job
from worker.sharing import duplicates
from worker.sharing.packages import UNPATCHED
from worker.sharing.reuse import Reuse

_WHEELS = "wheels"


def fill(job: Job[InstallPackages], candidate: Candidate, left_out: Failures, *, is_generation: bool) -> None:
    """Install and patch the parts in an empty environment, and add the packages to the candidate's record.

    Only a generation gets hard links, and only an administrator's generation keeps them: nobody else can write there.
    """
    venv = candidate.folder
    request, parts = job.request, remaining(job, left_out)
    reuse = Reuse(job, venv, may_link=is_generation and system.is_administrator())
    # Users cannot write in a generation, so what is not compiled now would be compiled at every import.
    flags = ["--compile-bytecode", "--link-mode", "hardlink" if is_generation else "copy"]

    def install(subject: str, indexes: Sequence[Index]) -> str | None:
        if not indexes:
            return None
        source = venvs.install(job, venv, subject, indexes, flags, reuse)
        venvs.pin_versions(job, venv, indexes, venvs.exactly_installed(venv))
        return source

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
                    with rejecting(name, job, blames_the_wheel):
                        install(f"what {name} needs", [default_index([wheels[name]])])
                elif name in applications:
                    _install_requirements(job, venv, name, applications[name], install)
                else:
                    candidate.add_part(name, {"source": install(name, part.indexes)})
        # A vendor's index may have had other versions of the small packages than the lock names.
        installed = venvs.installed(venv)
        if differing := [name for name, version in installed.items() if request.locked.get(name, version) != version]:
            install(
                "the locked versions",
                [default_index(differing, site_options(index for part in parts.values() for index in part.indexes))],
            )

    if unproved := left_out.keys() & venvs.installed(venv).keys():
        failure = left_out[min(unproved)]
        raise JobError(f"{failure['message']}, and other packages depend on it", failure["evidence"])
    venvs.add_reused_commands(job, venv, reuse)
    if is_generation:
        uv_cache.detach(job, venv)
    _patch(job, venv, reuse, left_out, patched)
    installed_files.check(job, venv, [*patched, *rewritten], wheels.values())
    system.reclaim(venv)
    if is_generation:
        duplicates.share_identical(job.root, venv, integrity.installed_files(venv))
    if count := len(reuse.packages):
        job.phase(f"taking {count} package{'s' * (count > 1)} from earlier generations")
    reuse.finish()

    # A wheel that labrig built is pinned by its build's key, and its version depends on who compiled it.
    built = {*wheels.values(), checkouts.LAUNCHER}
    packages = {name: version for name, version in venvs.installed(venv).items() if name not in built}
    reasons = {name: failure["message"] for name, failure in left_out.items()}
    candidate.record |= {"has_python": True, "packages": packages, "left_out": reasons}
    candidate.record["hashes"] = hashes.of_installed(request.hashes, venvs.exactly_installed(venv))


def _install_requirements(
    job: Job[InstallPackages],
    venv: Path,
    name: str,
    checkout: Checkout,
    install: Callable[[str, Sequence[Index]], object],
) -> None:
    wanted = checkouts.requirements_of(venv, checkout)
    with checkouts.protecting_the_stack(venv, wanted):
        if lines := [line for lines in wanted.values() for line in lines]:
            install(f"the requirements of {name}", [default_index(lines)])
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
            with rejecting(name, job):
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


def _patch(job: Job[InstallPackages], venv: Path, reuse: Reuse, left_out: Failures, patched: list[Path]) -> None:
    """Apply the parts' patches, and list the patched files in sha256sum's format, so that the probe can check them."""
    packages = system.site_packages(venv)
    for name, part in remaining(job, left_out).items():
        with leaving_out(name, job, left_out):
            _keep_originals(venv, reuse, [packages / edit.file for patch in part.patches for edit in patch.edits])
            files = patching.apply(part.patches, packages, job.phase)
            if modules := [file for file in files if file.suffix == ".py"]:
                venvs.compile_sources(
                    job, venv, modules, f"a patch of {name} leaves a file that is not valid Python", "-qf"
                )
            patched += files
    file_lists.write_hashes(venv / PATCHED, venv.resolve(), filter(Path.exists, patched))


def _keep_originals(venv: Path, reuse: Reuse, files: list[Path]) -> None:
    """Give the venv its own copy of each file that is to be patched, and keep a second copy as it is."""
    top = venv.resolve()
    names = [path.relative_to(top).as_posix() for path in map(Path.resolve, files) if path.is_relative_to(top)]
    reuse.copy_now(names)
    for name in names:
        original = top / UNPATCHED / name
        if (top / name).is_file() and original.resolve() == original and not original.exists():
            original.parent.mkdir(parents=True, exist_ok=True)
            system.copy_file(str(top / name), str(original))
