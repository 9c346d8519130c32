"""Asks the controller for the wheels that uv is about to download, so that a fleet fetches each wheel once."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from labrig.shared.digest import sha256_of
from labrig.shared.files import Json, remove, write_lines
from labrig.shared.paths import SENT_WHEELS, WHEELS_ARE_SENT
from labrig.shared.records import WantedWheel
from labrig.shared.requests import Request
from worker.job import Job

# A controller that has lost its connection tries again for about a minute.
_SILENCE_SECONDS = 300


@contextmanager
def from_controller(job: Job[Request], packages: Iterable[Json]) -> Iterator[list[str]]:
    """Yield uv's arguments for the wheels that have arrived. uv downloads any other wheel itself."""
    wanted = list(_wheels_of(packages)) if job.settings.wheels_via_controller else []
    if not wanted:
        yield []
        return
    folder = job.root / SENT_WHEELS
    folder.mkdir(exist_ok=True)
    for path in folder.iterdir():  # the start of a wheel stays, so that an interrupted upload goes on
        if path.name not in {wheel["name"] for wheel in wanted}:
            path.unlink()
    for wheel in wanted:
        (folder / wheel["name"]).touch()
    _wait_for(job, wanted)
    links = []
    for wheel in wanted:
        if sha256_of(folder / wheel["name"]) == wheel["sha256"]:
            links.append(f'<a href="{quote(wheel["name"])}#sha256={wheel["sha256"]}">{wheel["name"]}</a>')
        else:
            job.phase(f"the controller has not sent {wheel['name']}, so this host downloads it")
    # uv prefers the index's file to a folder's file, unless a page gives the hash of the folder's file.
    write_lines(folder / "links.html", links)
    try:
        yield ["--find-links", (folder / "links.html").as_uri()]
    finally:
        remove(folder)


def _wheels_of(packages: Iterable[Json]) -> Iterator[WantedWheel]:
    for wheel in (wheel for package in packages for wheel in package.get("wheels", ())):
        url = urlsplit(wheel.get("url", ""))
        if url.scheme in ("http", "https") and (sha256 := wheel.get("hashes", {}).get("sha256")):
            yield WantedWheel(name=Path(unquote(url.path)).name, url=url.geturl(), sha256=sha256)


def _wait_for(job: Job[Request], wanted: list[WantedWheel]) -> None:
    """Wait for the wheels, for as long as a controller follows the job."""
    followed = job.folder / "starting"
    followed.touch()
    job.update({"wanted": {"id": str(time.time_ns()), "wheels": wanted}})
    job.phase(f"asking the controller for {len(wanted)} wheel{'s' * (len(wanted) > 1)}")
    while not (job.root / WHEELS_ARE_SENT).exists() and time.time() - followed.stat().st_mtime < _SILENCE_SECONDS:
        time.sleep(0.05)
    job.update({"wanted": None})
