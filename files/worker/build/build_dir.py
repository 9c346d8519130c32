"""What all builds share: a folder that outlives an interruption, a patched tree, limits, and a checked result."""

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
    """The probe finds its `records` under the artefact's name. The `folder` that it builds in may be elsewhere."""

    def __init__(self, job: Job[R_co], share: Share | None) -> None:
        self.job, self.records, self._share = job, job.root / "work" / job.request.artefact, share
        self.folder = work_dirs.take(self.records, job.root)
        remove(self.folder / "tmp")
        self.scratch = system.lend(self.folder / "tmp")
        self.env = self._environment()

    def _environment(self) -> dict[str, str]:
        request, env = self.job.request, {"PATH": self.job.settings.path}
        if not isinstance(request, CompileRequest):
            return env
        if request.toolset:
            env = msvc.environment(self.job, request.toolset, self.scratch)
            if request.toolkit:  # its compiler's own DLLs are there
                env["PATH"] = os.pathsep.join([str(Path(request.toolkit.path, "bin")), env["PATH"]])
        # /tmp can be in memory. Without a ceiling, a build that asks git for its commit could find one above it.
        env |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.scratch))
        return {**env, "GIT_CEILING_DIRECTORIES": str(self.folder), **request.env}

    def patched_tree(self: BuildDir[CompileRequest], vendored: Mapping[str, Source]) -> tuple[Path, FetchedSource]:
        """The tree, and what it came from. It is fetched and patched once, however often the build is resumed."""
        job, request = self.job, self.job.request
        if not (source := read_record(self.records / "source.json", FetchedSource)):
            self._check_disk()
            source = self._fetch(request.sources, "source")
            for folder, submodule in vendored.items():
                place = Path(source["tree"], folder)
                if not any(place.glob("*")):
                    remove(place)
                    Path(self._fetch([submodule], "vendored")["tree"]).rename(place)
            patching.apply(request.patches, Path(source["tree"]), job.phase)
            write_json(self.records / "source.json", source)
        return Path(source.pop("tree")), source

    def _fetch(self, wanted: Sequence[Source], folder: str) -> FetchedSource:
        with download_lock(self.job):
            return sources.fetch(self.job, wanted, self.folder / folder)

    def _check_disk(self) -> None:
        free, needed = shutil.disk_usage(self.folder).free >> 20, self.job.request.disk_megabytes
        if free < needed:
            raise JobError(f"the build needs {needed} MB of disk, and {self.job.root} has {free} MB free")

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
        """Keep nothing for a later run to resume."""
        work_dirs.delete(self.records)


def download_lock(job: Job[Request]) -> AbstractContextManager[object]:
    """Two builds can want the same archive, and would write to the same partial file."""
    return system.waiting_for(job.folder.parent / "downloading", lambda: job.phase("waiting for another download"))


def require_gpu_code(files: Iterable[Path], targets: Sequence[str], subject: str) -> None:
    held = gpu_code.held_by(files) if targets else set()
    if lacking := gpu_code.lacking(targets, held):
        has = f"it has code for {', '.join(sorted(held)) or 'no GPU'}"
        raise SourceError(f"{subject} has no code for {', '.join(lacking)}", [has])


def in_build_dir(make: Callable[[BuildDir[R]], None]) -> Callable[[Job[R]], None]:
    def work(job: Job[R]) -> None:
        # Another job may have made it while this one waited.
        if artefacts.is_intact(job.root, job.request.artefact):
            return
        request = job.request
        with sharing(job.with_request(request)) if isinstance(request, CompileRequest) else nullcontext() as share:
            build_dir = BuildDir(job, share)
            # For the probe, so that no other host starts what this one is doing.
            (build_dir.records / "running").touch()
            try:
                make(build_dir)
            finally:
                (build_dir.records / "running").unlink(missing_ok=True)

    return work
