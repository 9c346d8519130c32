"""Installs a CUDA or ROCm toolkit from its vendor's wheels, and links the request's `top` to the toolkit's root."""

import os
import sys
from pathlib import Path

from labrig.shared.files import remove, replace_text
from labrig.shared.requests import InstallToolkit, Request
from worker import file_lists, system
from worker.install import installing, uv
from worker.job import Job


def install(job: Job[InstallToolkit]) -> None:
    request = job.request
    folder = job.root / "toolkits" / request.folder
    if (folder / "ready").exists():
        return
    remove(folder / "venv")
    venv = system.grant_folder(folder / "venv")
    uv.run(
        job, ["venv", "--no-project", "--python", sys.executable, venv], "the toolkit's folder could not be made", venv
    )
    installing.install(
        job, request.index.requirements[0], [request.index], ["--python", system.venv_python(venv)], venv
    )
    top = _cuda(venv) if request.kind == "cuda" else _rocm(job, venv)
    system.reclaim(venv)
    file_lists.write(venv, file_lists.names_in(venv))
    if not os.path.lexists(folder / request.top):
        (folder / request.top).symlink_to(top)
    replace_text(folder / "ready", "")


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
    return Path(job.run([sdk, "path", "--root"], "ROCm does not say where it is", venv)[-1])
