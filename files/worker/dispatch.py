"""The detached process of a job, and the table of the kinds of job."""

import os
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from labrig.shared import llama_cpp, requests
from labrig.shared.attention import KeepAttention, MeasureAttention
from labrig.shared.errors import JobError, PrebuiltError, SourceError
from labrig.shared.files import Json, read_json
from labrig.shared.models import MakeRoomForRepository, ShareRepository
from labrig.shared.publishing import PublishFiles
from labrig.shared.requests import ArtefactRequest, CompileRequest, JobSettings, Request, load
from worker import attention, publishing, services, system
from worker.adoption import adopt
from worker.build import cmake, toolkit, wheels
from worker.build.build_dir import download_lock, in_build_dir
from worker.generations import candidates, rollback
from worker.install import binary_archives, environment, preflight, program
from worker.job import Job
from worker.llama_cpp import bench, inspection, models
from worker.models import shared_cache

R = TypeVar("R", bound=Request)
Row = tuple[type[Request], Callable[[Job[Any]], None]]


def _row(kind: type[R], handler: Callable[[Job[R]], None]) -> tuple[str, Row]:
    """Return a row of the table. Its signature has mypy check that the handler takes this kind of request."""
    return kind.__name__, (kind, handler)


JOBS = dict(
    [
        _row(requests.CompilePrograms, in_build_dir(cmake.build_programs)),
        _row(requests.CompileWheel, in_build_dir(wheels.build)),
        _row(requests.DownloadWheel, in_build_dir(wheels.download)),
        _row(requests.DownloadArchives, in_build_dir(binary_archives.download)),
        _row(requests.InstallToolkit, toolkit.install),
        _row(requests.Preflight, preflight.check),
        _row(requests.InstallPackages, rollback.reusing(environment.install)),
        _row(requests.InstallBuild, rollback.reusing(program.install_build)),
        _row(requests.InstallArchives, rollback.reusing(program.install_archives)),
        _row(requests.WriteLaunchers, candidates.write_launchers),
        _row(requests.AdoptInstall, adopt.adopt),
        _row(requests.ReleaseInstall, adopt.release),
        _row(requests.RollBack, rollback.roll_back),
        _row(requests.EndHold, rollback.end_hold),
        _row(requests.StartService, services.start),
        _row(requests.RetireService, services.retire),
        _row(PublishFiles, publishing.publish),
        _row(llama_cpp.FetchModel, models.fetch),
        _row(llama_cpp.MakeRoomForModel, models.make_room),
        _row(ShareRepository, shared_cache.share),
        _row(MakeRoomForRepository, shared_cache.make_room),
        _row(llama_cpp.InspectLlama, inspection.inspect),
        _row(llama_cpp.BenchLlama, bench.measure),
        _row(MeasureAttention, attention.measure),
        _row(KeepAttention, attention.keep),
    ]
)


def load_job(folder: Path, message: Json) -> Job[Request]:
    """Return the job that `labrig.shared.requests.to_message` has described."""
    return Job(folder, load(JobSettings, message["settings"]), load(JOBS[message["kind"]][0], message["request"]))


def work(root: str, name: str) -> Json:
    folder = Path(root, "jobs", name)
    with system.waiting_for(folder / "lock", lambda: None):
        job = load_job(folder, read_json(folder / "request.json"))
        (folder / "request.json").unlink()
        _run(job)
    return {}


def _lock_for(job: Job[Request]) -> AbstractContextManager[object]:
    """Return the lock that a job needs. Jobs change a host one at a time, but storing an artefact changes nothing."""
    if isinstance(job.request, ArtefactRequest):
        return nullcontext() if isinstance(job.request, CompileRequest) else download_lock(job)
    return job.lock_host()


def _run(job: Job[Request]) -> None:
    system.lower_priority()
    os.environ.update(job.settings.proxy_env)
    try:
        with _lock_for(job):
            JOBS[type(job.request).__name__][1](job)
        job.update({"state": "done"})
    except JobError as error:
        job.note(f"== {error}")
        if isinstance(error, PrebuiltError):
            job.update({"rejected": error.artefact})
        blames_source = isinstance(error, SourceError)
        job.update(
            {"state": error.state, "message": str(error), "evidence": error.evidence, "blames_source": blames_source}
        )
    except Exception as error:
        job.note(traceback.format_exc())
        job.update({"state": "failed", "message": f"{type(error).__name__}: {error}"})
