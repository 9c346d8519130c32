"""What all builds share: a folder that survives an interruption, a patched tree, limits, and a checked result."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Generic, TypeVar

from labrig.shared.errors import JobError, SourceError
from labrig.shared.files import read_record, remove, write_json
from labrig.shared.records import FetchedSource
from labrig.shared.requests import ArtefactRequest, CompileRequest, Request
from labrig.shared.sources import Source
from worker import system
from worker.build import artefacts, gpu_code, msvc, patching, work_dirs
from worker.build.compiling import compile_within
from worker.build.memory_shares import Share, sharing
from worker.fetch import sources
from worker.job import Job

R_co = TypeVar("R_co", bound=ArtefactRequest, covariant=True)
R = TypeVar("R", bound=ArtefactRequest)


class BuildDir(Generic[R_co]):
    """The `folder` that a build runs in, and the `state_folder`, named after the artefact, that the probe reads."""

    def __init__(self, job: Job[R_co], share: Share | None) -> None:
        self.job, self.state_folder, self._share = job, job.root / "work" / job.request.artefact, share
        self.folder = work_dirs.prepare(self.state_folder, job.root)
        remove(self.folder / "tmp")
        self.scratch = system.grant_folder(self.folder / "tmp")
        self.env = self._environment()

    def _environment(self) -> dict[str, str]:
        request, env = self.job.request, {"PATH": self.job.settings.path}
        if not isinstance(request, CompileRequest):
            return env
        if request.toolset:
            env = msvc.environment(self.job, request.toolset, self.scratch)
            if request.toolkit:  # the toolkit's compiler loads DLLs from there
                env["PATH"] = os.pathsep.join([str(Path(request.toolkit.path, "bin")), env["PATH"]])
        # /tmp can be in memory. Without a ceiling, a build that asks git for its commit could find one above it.
        env |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.scratch))
        return {**env, "GIT_CEILING_DIRECTORIES": str(self.folder), **request.env}

    def patched_tree(self: BuildDir[CompileRequest], vendored: Mapping[str, Source]) -> tuple[Path, FetchedSource]:
        """Return the patched tree and its source. It is fetched and patched once, however often the build resumes."""
        job, request = self.job, self.job.request
        if not (source := read_record(self.state_folder / "source.json", FetchedSource)):
            self.check_disk("the build")
            source = self._fetch(request.sources, "source")
            for folder, submodule in vendored.items():
                target = Path(source["tree"], folder)
                if not any(target.glob("*")):
                    remove(target)
                    Path(self._fetch([submodule], "vendored")["tree"]).rename(target)
            patching.apply(request.patches, Path(source["tree"]), job.phase)
            write_json(self.state_folder / "source.json", source)
        return Path(source.pop("tree")), source

    def _fetch(self, alternatives: Sequence[Source], folder: str) -> FetchedSource:
        with download_lock(self.job):
            return sources.fetch(self.job, alternatives, self.folder / folder)

    def check_disk(self, subject: str) -> None:
        free, needed = shutil.disk_usage(self.folder).free >> 20, self.job.request.disk_megabytes
        if free < needed:
            raise JobError(f"{subject} needs {needed} MB of disk, and {self.job.root} has {free} MB free")

    def compile(self: BuildDir[CompileRequest], run: Callable[[int], object]) -> None:
        """Call `run` with a number of jobs, as often as that number has to change."""
        assert self._share
        compile_within(self.job, self._share, run)

    def finish(self, result: Path, source: FetchedSource, subject: str = "the result") -> None:
        """Store the folder `result`, unless it lacks code for a GPU that it was made for."""
        require_gpu_code(result.rglob("*"), self.job.request.targets, subject)
        artefacts.store(self.job.root, self.job.request.artefact, result, source)
        self.abandon()

    def abandon(self) -> None:
        """Delete the build's folders, so that no later run resumes the build."""
        work_dirs.delete(self.state_folder)


def download_lock(job: Job[Request]) -> AbstractContextManager[object]:
    """Return the lock on downloads. Two builds can need the same archive, and would write to the same partial file."""
    return system.waiting_for(job.folder.parent / "downloading", lambda: job.phase("waiting for another download"))


def require_gpu_code(files: Iterable[Path], targets: Sequence[str], subject: str) -> None:
    present = gpu_code.targets_of(files) if targets else set()
    if lacking := gpu_code.lacking(targets, present):
        evidence = f"{subject} has code for {', '.join(sorted(present)) or 'no GPU'}"
        raise SourceError(f"{subject} has no code for {', '.join(lacking)}", [evidence])


def in_build_dir(make: Callable[[BuildDir[R]], None]) -> Callable[[Job[R]], None]:
    def work(job: Job[R]) -> None:
        # Another job may have made the artefact while this job waited.
        if artefacts.is_intact(job.root, job.request.artefact):
            return
        request = job.request
        with sharing(job.with_request(request)) if isinstance(request, CompileRequest) else nullcontext() as share:
            build_dir = BuildDir(job, share)
            # The probe reports this file, so that no other host starts the same build.
            (build_dir.state_folder / "running").touch()
            try:
                make(build_dir)
            finally:
                (build_dir.state_folder / "running").unlink(missing_ok=True)

    return work
