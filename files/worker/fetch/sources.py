"""Gets a source tree from the first source that answers, and checks it by commit or hash."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from labrig.shared.digest import sha256_of
from labrig.shared.downloads import Download, NotFound, discard_unfinished
from labrig.shared.errors import JobError
from labrig.shared.files import remove, replace_text
from labrig.shared.git import check_out
from labrig.shared.logins import with_login_of
from labrig.shared.open_versions import NO_SOLUTION
from labrig.shared.records import FetchedSource
from labrig.shared.requests import Request
from labrig.shared.sources import Source
from worker import system
from worker.fetch import bundle
from worker.install import uv
from worker.job import Job
from worker.resources import worker_zip

_SILENCE_SECONDS = 60
_OFFLINE = "the host is offline, and the wheelhouse has no copy"


def fetch(job: Job[Request], sources: Sequence[Source], folder: Path) -> FetchedSource:
    """Unpack a source into `folder`, and return its `name`, its `tree` and, for an archive, its `sha256`.

    Raise `NotFound` if every source answers that it has no such file.
    """
    local_copies = {id(source): _local_copy(job, source) for source in sources}
    evidence, missing = [], 0
    for source in sorted(sources, key=lambda source: not local_copies[id(source)]):
        archive = local_copies[id(source)]
        if job.settings.offline and not archive:
            evidence.append(f"{source.name}: {_OFFLINE}")
            continue
        job.phase(f"getting the source from {source.name}")
        remove(folder)
        system.grant_folder(folder)
        try:
            if source.kind == "git" and not archive:
                return _clone(job, source, folder)
            archive = archive or _download(job, source, folder)
            with _discarding_on_error(job, source):
                return _unpack(job, source, archive, folder)
        except JobError as error:
            evidence += [f"{source.name}: {error}", *error.evidence[:3]]
            missing += isinstance(error, NotFound)
    raise (NotFound if missing == len(sources) else JobError)("the download failed from every source", evidence)


def fetch_file(job: Job[Request], source: Source, scratch: Path) -> tuple[Path, FetchedSource]:
    """Return a source's file, not unpacked, with its `name` and `sha256`. Raise `NotFound` if there is no such file."""
    if not (file := _local_copy(job, source)):
        if job.settings.offline:
            raise JobError(f"{source.name}: {_OFFLINE}")
        job.phase(f"getting {source.name}")
        file = _download(job, source, scratch)
    if _is_unchecked(source):  # otherwise a damaged copy would be stored, and sent to the whole fleet
        with _discarding_on_error(job, source):
            job.run([sys.executable, "-ISB", worker_zip(), "read", file], f"{source.name} is damaged", job.root)
    return file, {"name": source.name, "sha256": sha256_of(file)}


def _is_unchecked(source: Source) -> bool:
    return source.kind != "sent" and not source.sha256


@contextmanager
def _discarding_on_error(job: Job[Request], source: Source) -> Iterator[None]:
    """Discard a download that has no known hash if the block fails, so that the next run downloads it again."""
    try:
        yield
    except JobError:
        if _is_unchecked(source):
            forget(job, source)
        raise


def forget(job: Job[Request], source: Source) -> None:
    _cache_path(job, source).unlink(missing_ok=True)
    discard_unfinished(_cache_path(job, source))


def _cache_path(job: Job[Request], source: Source) -> Path:
    return job.root / "cache" / "sources" / source.identity


def _local_copy(job: Job[Request], source: Source) -> Path | None:
    if job.settings.wheelhouse and (bundled := bundle.copy_of(job.root / "wheelhouse", source)):
        return bundled
    if source.kind == "git":
        return None
    paths = [_cache_path(job, source)]
    if job.settings.wheelhouse and source.kind != "sent":
        paths.insert(0, job.root / "wheelhouse" / source.file_name)
    return next((path for path in paths if path.is_file() and source.sha256 in (None, sha256_of(path))), None)


def _clone(job: Job[Request], source: Source, folder: Path) -> FetchedSource:
    env = {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_HTTP_LOW_SPEED_LIMIT": "1000",
        "GIT_HTTP_LOW_SPEED_TIME": str(_SILENCE_SECONDS),
    }

    def run_git(arguments: list[str]) -> None:
        job.run(["git", *arguments], f"git {arguments[0]} failed", folder, env)

    check_out(source.location, str(source.commit), run_git, job.note)
    return {"name": source.name, "tree": str(folder), "sha256": None}


def _download(job: Job[Request], source: Source, scratch: Path) -> Path:
    download = Download(_sdist_url(job, source, scratch) if source.kind == "sdist" else source.location)
    download.save(path := _cache_path(job, source), source.sha256, job.note)
    return path


def _sdist_url(job: Job[Request], source: Source, scratch: Path) -> str:
    """Return an sdist's URL in uv's index. Given the metadata, uv finds the file without building it."""
    name, _, version = source.location.partition("==")
    project = system.grant_folder(scratch / ".query")
    replace_text(
        project / "pyproject.toml", f'[[tool.uv.dependency-metadata]]\nname = "{name}"\nversion = "{version}"\n'
    )
    flags = ["--python", sys.executable, "--no-binary", name]
    try:
        listed = uv.list_files(job, [source.location], flags, project, "the index could not be asked for it")
    except JobError as error:
        if any(NO_SOLUTION in line for line in error.evidence):
            raise NotFound("the index does not have it", error.evidence) from None
        raise
    remove(project)
    if not (url := listed[0].get("sdist", {}).get("url")):
        raise JobError("the index gives no URL for it")
    return with_login_of(uv.indexes(job), url)


def unpack_archive(job: Job[Request], archive: Path, folder: Path, subject: str) -> None:
    """Unpack as the build account, so that a hostile archive can overwrite nothing that matters."""
    job.run([sys.executable, "-ISB", worker_zip(), "unpack", archive], f"{subject} could not be unpacked", folder)


def _unpack(job: Job[Request], source: Source, archive: Path, folder: Path) -> FetchedSource:
    unpack_archive(job, archive, folder, "it")
    top, *others = sorted(folder.iterdir()) or [folder]
    tree = (top if top.is_dir() and not others else folder) / source.folder
    sha256 = None if source.kind == "git" else sha256_of(archive)
    return {"name": source.name, "tree": str(tree), "sha256": sha256}
