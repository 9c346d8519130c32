"""Installs prebuilt programs from archives. The artefact stores the archives, and a generation has their contents."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.files import remove, replace_text
from labrig.shared.requests import DownloadArchives, InstallArchives, Part
from worker import system
from worker.build import artefacts
from worker.build.build_dir import BuildDir, require_gpu_code
from worker.fetch import sources
from worker.generations.candidates import Candidate
from worker.generations.shells import Sh
from worker.job import Job

_ARCHIVES = "archives"
_FOLDERS_TAKEN = ("bin", "lib", "lib64", "libexec", "share")


def download(build_dir: BuildDir[DownloadArchives]) -> None:
    job, result = build_dir.job, build_dir.folder / _ARCHIVES
    build_dir.check_disk("it")
    fetched = [sources.fetch_file(job, source, build_dir.folder) for source in job.request.sources]
    remove(result)
    result.mkdir()
    for number, (file, _) in enumerate(fetched):
        shutil.copyfile(file, result / str(number))
    build_dir.finish(result, {"hashes": {origin["name"]: str(origin["sha256"]) for _, origin in fetched}})
    for source in job.request.sources:
        sources.forget(job, source)


def add(job: Job[InstallArchives], candidate: Candidate) -> None:
    request, name, folder = job.request, job.request.slot, candidate.folder
    part = request.parts[name]
    scratch, tree = folder / ".archives", system.grant_folder(folder / ".tree")
    hashes = artefacts.unpack(job.root, part.artefact, scratch)["source"]["hashes"]
    _check_against_the_lock(name, part, hashes)
    for number, source in enumerate(hashes):
        job.phase(f"unpacking {source}")
        sources.unpack_archive(job, scratch / _ARCHIVES / str(number), tree, source)
    remove(scratch)
    system.reclaim(folder)
    if request.in_top_folders:
        _drop_top_folders(tree)
    _lay_out(job, tree, folder, request.program)
    if library := request.gpu_library:
        require_gpu_code((folder / "bin").glob(library), request.targets, next(iter(hashes)))
    if request.program_env:
        _wrap(folder / "bin" / request.program, request.program_env)
    candidate.add_part(name, {"source": " and ".join(hashes), "hashes": hashes, "artefact": part.artefact})


def _check_against_the_lock(name: str, part: Part, hashes: Mapping[str, str]) -> None:
    for source, locked in part.hashes.items():
        if hashes.get(source, locked) != locked:
            evidence = [
                f"its SHA-256 was {hashes[source]}, not the expected {locked}",
                f"delete {part.artefact} from the caches",
            ]
            raise JobError(
                f"the stored copy of {name} was made from a copy of {source} that does not match labrig.lock", evidence
            )


def _drop_top_folders(tree: Path) -> None:
    for top in [path for path in tree.iterdir() if path.is_dir() and not path.is_symlink()]:
        for path in list(top.iterdir()):
            # A link that leaves its folder would, one level higher, lead out of the generation.
            if not any(link.is_symlink() and ".." in link.readlink().parts for link in (path, *path.rglob("*"))):
                path.replace(tree / path.name)
        remove(top)


def _lay_out(job: Job[InstallArchives], tree: Path, generation: Path, program: str) -> None:
    """Move an unpacked tree into the generation. The program is in bin/, or at the top with all that it needs."""
    file = f"{program}{system.PROGRAM_SUFFIX}"
    if (tree / "bin" / file).is_file():
        for name in _FOLDERS_TAKEN:
            if (tree / name).is_dir():
                (tree / name).rename(generation / name)
        remove(tree)
    elif (tree / file).is_file():
        tree.rename(generation / "bin")
    else:
        found = ", ".join(sorted(path.name for path in tree.iterdir())[:8]) or "nothing"
        raise JobError(
            f"{job.request.slot} has neither bin/{file} nor {file} in its archive", [f"the archive has {found}"]
        )
    (generation / "bin" / file).chmod(0o755)


def _wrap(program: Path, env: Mapping[str, str]) -> None:
    original = program.rename(program.with_name(f"{program.name}-itself"))
    shell = Sh()
    script = shell.fill("wrapper", PROGRAM=str(original)).replace(
        "#SETTINGS\n", shell.settings({"env": env, "search_path": []})
    )
    replace_text(program, script, 0o755)
