"""Unpacks a finished build or a prebuilt program into a generation, proves the generation and switches to it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from labrig.shared.requests import GenerationRequest, InstallArchives, InstallBuild
from worker.build import artefacts
from worker.generations import candidates
from worker.generations.candidates import Candidate
from worker.install import binary_archives
from worker.job import Job
from worker.sharing import duplicates


def install_build(job: Job[InstallBuild]) -> None:
    request = job.request
    with _generation(job) as candidate:
        candidate.record |= {"cpu_flags": request.cpu_flags, "search_path": request.search_path}
        candidate.add_build(request.slot, candidate.folder)
        for pattern in request.libraries:
            for file in Path(request.toolkit_path).glob(pattern) if request.toolkit_path else ():
                shutil.copyfile(file, candidate.folder / "bin" / file.name)


def install_archives(job: Job[InstallArchives]) -> None:
    with _generation(job) as candidate:
        binary_archives.add(job, candidate)


@contextmanager
def _generation(job: Job[GenerationRequest]) -> Iterator[Candidate]:
    """Yield a generation to fill, and then prove that generation and make it live."""
    name = job.request.slot
    artefact = job.request.parts[name].artefact
    artefacts.discard_damaged(job.root, [artefact])
    artefacts.require(job.root, name, artefact)
    with candidates.candidate(job) as candidate:
        yield candidate
        candidate.seal()
        duplicates.share_identical(job.root, candidate.folder)
        candidate.prove(name)
        candidate.switch()
