"""Finds the file of a wheel that an index has for this host's Python."""

from dataclasses import replace
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.logins import with_login_of
from labrig.shared.requests import DownloadWheel
from labrig.shared.sources import Source
from worker.fetch import bundle
from worker.install import uv
from worker.job import Job


def locate(job: Job[DownloadWheel], source: Source, scratch: Path) -> Source:
    """Return a `wheel` source as an `archive` source with a URL. The lock's hash overrides the index's hash."""
    wheelhouse = job.root / "wheelhouse"
    if job.settings.wheelhouse and (copy := bundle.copy_of(wheelhouse, source)):
        return replace(source, kind="archive", location=copy.as_uri())
    searches: list[tuple[str | None, list[str]]] = []
    if job.settings.wheelhouse:
        searches.append((None, ["--offline", "--no-index", "--find-links", str(wheelhouse), "--generate-hashes"]))
    if not job.settings.offline:
        searches += [(index, []) for index in source.indexes]

    job.phase(f"looking for {source.name}")
    only_wheels = ["--python", job.request.python, "--only-binary", ":all:"]
    evidence: list[str] = []
    hash_error: JobError | None = None
    for index, flags in searches:
        try:
            listed = uv.list_files(job, [source.location], [*only_wheels, *flags], scratch, "", index)
        except JobError as error:
            evidence = error.evidence
            continue
        if not (wheel := next((file for package in listed for file in package.get("wheels", ())), None)):
            continue
        sha256 = wheel.get("hashes", {}).get("sha256")
        if source.sha256 and sha256 not in (None, source.sha256):
            # PyTorch publishes a file of the same name for each CUDA release, so a later index may have the right file.
            hash_error = JobError(f"its SHA-256 is {sha256}, not the expected {source.sha256}")
            continue
        url = wheel.get("url") or (scratch / wheel["path"]).resolve().as_uri()
        url = with_login_of([index] if index else uv.indexes(job), url)
        return replace(source, kind="archive", location=url, sha256=source.sha256 or sha256)
    if job.settings.offline:
        raise hash_error or JobError(f"the host is offline, and the wheelhouse has no wheel of {source.location}")
    raise hash_error or JobError(f"{source.name} was not found", evidence)
