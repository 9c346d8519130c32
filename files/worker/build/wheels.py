"""Downloads a wheel, or builds it in a separate environment with the same torch that will load it."""

import os
import shutil
import zipfile
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.files import remove, replace_text, write_lines
from labrig.shared.requests import ArtefactRequest, CompileWheel, DownloadWheel
from labrig.shared.specs import Toolkit, default_index
from worker import system
from worker.build import cmake
from worker.build.build_dir import BuildDir
from worker.fetch import index_wheels, sources
from worker.install import installing, preflight, uv, venvs
from worker.resources import template
from worker.sharing.reuse import Reuse

_FILLED = "filled"


def download(build_dir: BuildDir[DownloadWheel]) -> None:
    (source,) = build_dir.job.request.sources
    if source.kind == "wheel":
        source = index_wheels.locate(build_dir.job, source, build_dir.scratch)
    file, fetched = sources.fetch_file(build_dir.job, source, build_dir.folder)
    result = _empty_result(build_dir)
    try:
        if not zipfile.is_zipfile(file):
            raise JobError(f"{source.name} is not a wheel")
        shutil.copyfile(file, result / source.file_name)
        build_dir.finish(result, fetched, source.name)
    except JobError:
        build_dir.abandon()
        raise
    finally:
        sources.forget(build_dir.job, source)


def build(build_dir: BuildDir[CompileWheel]) -> None:
    job, request = build_dir.job, build_dir.job.request
    venv, toolkit = build_dir.folder / "venv", request.toolkit
    # The packages of a base interpreter, such as ninja, have their commands beside that interpreter.
    programs = [system.venv_python(venv).parent]
    programs += [Path(request.python).parent] if request.base_folders else []
    programs += [Path(toolkit.path, "bin")] if toolkit else []
    if "PATH" not in request.env:
        build_dir.env["PATH"] = os.pathsep.join([*map(str, programs), build_dir.env["PATH"]])
    if toolkit:
        _try_toolchain(build_dir, toolkit)
    tree, source = build_dir.patched_tree(request.vendored)
    if not (project := tree / request.folder).is_dir():
        raise JobError(f"{source['name']} has no folder {request.folder}, where the project was expected")
    if not (venv / _FILLED).exists():
        with job.lock_host():  # or a generation could be pruned while its packages are taken
            _make_environment(build_dir, venv)
    for name, proof in request.prechecks.items():
        job.phase(f"proving {name}, before compiling against it")
        preflight.prove_early(job, venv, name, proof, request.precheck_env)
    arguments = request.arguments
    if request.options:
        cmake.compile_targets(build_dir, cmake.configure(build_dir, project, request.options), ["all"])
        arguments = ()
    result = _empty_result(build_dir)
    # With a cache, uv would keep that cache locked and block the installs that run meanwhile.
    command = ["build", "--wheel", "--no-build-isolation", "--no-config", "--offline", "--no-cache"]
    command += ["--python", str(system.venv_python(venv)), "--out-dir", str(result), *arguments, str(project)]

    def run(jobs: int) -> None:
        many = request.many_jobs
        env = build_dir.env | {"MAX_JOBS": str(jobs)} | (dict(many.env) if many and jobs >= many.jobs else {})
        uv.run(job, command, "the compile failed", project, env)

    build_dir.compile(run)
    build_dir.finish(result, source)


def _empty_result(build_dir: BuildDir[ArtefactRequest]) -> Path:
    remove(build_dir.folder / "wheel")
    return system.grant_folder(build_dir.folder / "wheel")


def _try_toolchain(build_dir: BuildDir[CompileWheel], toolkit: Toolkit) -> None:
    """Compile a small file, so that a mismatched compiler, C library and toolkit fail within seconds."""
    targets, scratch = build_dir.job.request.targets, build_dir.scratch
    replace_text(scratch / "trial.cu", template("trial.cu"))
    if toolkit.kind == "cuda":
        flags = [f"-gencode=arch=compute_{target[3:]},code={target}" for target in targets]
        # torch's extension builds pass the same flags.
        if build_dir.job.request.toolset:
            flags.append("--use-local-env")
        elif "CC" in build_dir.env:
            flags += ["-ccbin", build_dir.env["CC"]]
    else:
        flags = ["-x", "hip", *(f"--offload-arch={target}" for target in targets)]
    build_dir.job.phase("trying the toolchain on one small file")
    failure = f"{toolkit.compiler} cannot compile even a small file here"
    build_dir.job.run([toolkit.compiler, *flags, "-c", "trial.cu"], failure, scratch, build_dir.env)


def _make_environment(build_dir: BuildDir[CompileWheel], venv: Path) -> None:
    job, request = build_dir.job, build_dir.job.request
    remove(venv)
    venvs.create(job, system.grant_folder(venv))
    wanted = {name: part.indexes for name, part in request.parts.items() if part.indexes}
    wanted["what the build needs"] = (default_index(request.requires),)
    # Hard links save copying gigabytes of torch that the build only reads. On Windows, the build's rights in this
    # folder would spread to the linked files of a generation.
    reuse = Reuse(job, venv, may_link=system.is_administrator() and os.name != "nt")
    arguments = ["--python", system.venv_python(venv), "--link-mode", "hardlink", "-c", venvs.CONSTRAINTS]
    with venvs.with_base_stubs(job, venv):
        for name, indexes in wanted.items():
            installing.install(job, name, indexes, arguments, venv, cached=True, reuse=reuse)
    venvs.add_reused_commands(job, venv, reuse)
    reuse.finish()
    write_lines(system.site_packages(venv) / "_base.pth", request.base_folders)
    replace_text(venv / _FILLED, "")
