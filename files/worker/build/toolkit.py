"""Installs a CUDA or ROCm toolkit from its vendor's wheels, and links the request's `top` to the toolkit's root."""

import sys
from pathlib import Path

from labrig.shared.files import remove, replace_text
from labrig.shared.paths import TOOLKIT
from labrig.shared.records import StateRecord
from labrig.shared.requests import InstallToolkit, Request
from worker import file_lists, state_files, system
from worker.install import installing, uv
from worker.job import Job

# The probe checks these on every run, so the thousands of headers are left out.
_WATCHED = ("*", "bin/*", "nvvm/bin/*", "lib/*.so")


def install(job: Job[InstallToolkit]) -> None:
    request = job.request
    folder = job.root / "toolkits" / request.folder
    if (folder / "ready").exists() and _is_intact(job):
        return
    (folder / "ready").unlink(missing_ok=True)
    remove(folder / "venv")
    venv = system.grant_folder(folder / "venv")
    uv.run(
        job,
        ["venv", "--no-project", "--python", sys.executable, venv],
        "the toolkit's folder could not be created",
        venv,
    )
    installing.install(
        job, request.index.requirements[0], [request.index], ["--python", system.venv_python(venv)], venv
    )
    top = _cuda(venv) if request.kind == "cuda" else _rocm(job, venv)
    system.reclaim(venv)
    file_lists.write(venv, file_lists.names_in(venv))
    link = folder / request.top
    if link.is_symlink():  # an earlier install may have used another version of Python
        link.unlink()
    if not link.exists():
        link.symlink_to(top)
    watched = [path for pattern in _WATCHED for path in sorted(link.glob(pattern)) if path.exists()]
    state_files.write(job.root, TOOLKIT + request.folder, StateRecord(), watched)
    replace_text(folder / "ready", "")


def _is_intact(job: Job[InstallToolkit]) -> bool:
    files = state_files.read(job.root, TOOLKIT + job.request.folder, StateRecord).get("files", {})
    return all(Path(path).exists() and state_files.fingerprint(Path(path)) == files[path] for path in files)


def _cuda(venv: Path) -> Path:
    """Add the names that linkers and CMake look for, which the wheels lack, and return the toolkit's root."""
    top = next(system.site_packages(venv).glob("nvidia/cu[0-9]*"))
    (top / "lib64").symlink_to("lib")
    for library in sorted(top.glob("lib/lib*.so.*")):
        unversioned = library.with_name(library.name.partition(".so")[0] + ".so")
        if not unversioned.exists():
            unversioned.symlink_to(library.name)
    return top


def _rocm(job: Job[Request], venv: Path) -> Path:
    sdk = system.venv_python(venv).with_name(f"rocm-sdk{system.PROGRAM_SUFFIX}")
    job.run([sdk, "init"], "ROCm's development files could not be unpacked", venv)
    return Path(job.run([sdk, "path", "--root"], "rocm-sdk could not report ROCm's folder", venv)[-1])
