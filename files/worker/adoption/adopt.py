"""Installs the stack into a user's existing install and proves it there. A failure restores the old packages."""

import json
import os
import pkgutil
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from labrig.shared.checkouts import Mode
from labrig.shared.errors import JobError
from labrig.shared.files import Json, replace_text
from labrig.shared.paths import ADOPTED
from labrig.shared.records import AdoptedPaths, AdoptionRecord
from labrig.shared.requests import AdoptInstall, ReleaseInstall, Request
from worker import logs, state_files, system
from worker.adoption import staging
from worker.build import work_dirs
from worker.generations.candidates import Candidate
from worker.generations.modes import prove_some_mode
from worker.install import environment, uv_cache, venvs
from worker.install.left_out import Failures
from worker.job import Job


class Install:
    """An adopted install. Only in_place.py touches it, running as the owner and with none of the job's variables."""

    def __init__(self, job: Job[Request], places: AdoptedPaths, scratch: Path) -> None:
        self.path, self.prefix, self._checkout = map(Path, (places["path"], places["prefix"], places["checkout"]))
        self._job, self.scratch = job, scratch

    @contextmanager
    def as_owner(self) -> Iterator[None]:
        with ExitStack() as stack:
            try:
                stack.enter_context(system.as_owner_of(self.path, self.prefix, self._checkout))
            except OSError as error:
                raise JobError(f"labrig cannot work in {self.path}", [str(error)]) from None
            yield

    def call(self, method: str, *arguments: object) -> Any:
        script = self.scratch / "in_place.py"
        replace_text(script, (pkgutil.get_data("worker.adoption", script.name) or b"").decode())
        command = [sys.executable, "-ISB", str(script), json.dumps([str(self.prefix), method, arguments])]
        env = {name: os.environ[name] for name in system.INHERITED if name in os.environ}
        with tempfile.TemporaryFile() as output:
            status = system.run_unprivileged(command, None, cwd=self.scratch, env=env, output=output)
            output.seek(0)
            lines = logs.lines_of(output.read())
        if status != 0:
            self._job.note("\n".join(lines))
            raise JobError(f"the packages of {self.path} could not be replaced", lines[-1:])
        return json.loads(lines[-1])

    def recover(self, patched: list[str]) -> Json:
        """Check that the install is idle, undo any interrupted change, and return a summary of its packages."""
        summary: Json = self.call("summary", patched)
        if system.is_in_use(self.prefix, Path(summary["prefix"])):
            raise JobError(
                f"{self.path} is in use", ["ask its owner to close the application, then deploy again"], "deferred"
            )
        if summary["unfinished"]:
            self._job.phase("an earlier run was interrupted; restoring the backup")
            self.call("undo")
            summary = self.call("summary", patched)
        return summary


def adopt(job: Job[AdoptInstall]) -> None:
    """Install the stack into an existing install. An optional part that fails is left out, as in a generation."""
    request, name = job.request, ADOPTED + job.request.environment
    if state_files.read(job.root, name, AdoptionRecord).get("places", request.places) != request.places:
        release(job.with_request(ReleaseInstall(request.environment)))
    patched = [edit.file for part in request.parts.values() for patch in part.patches for edit in patch.edits]

    def attempt(install: Install, left_out: Failures) -> None:
        job.phase(f"inspecting {install.path}")
        with install.as_owner():
            summary = install.recover(patched)
        previous = _set_unfinished(job, False)
        staged = staging.stage(job, install.scratch / "venv", summary, previous, left_out)
        with install.as_owner():
            _report_downgrades(job, install.recover([])["versions"], venvs.installed(staged.candidate.folder))
            _swap_and_prove(job, install, staged, left_out)

    with work_dirs.scratch(job.root, name) as scratch:
        environment.leaving_out_failures(job, partial(attempt, Install(job, job.request.places, scratch)))
    uv_cache.trim(job)


def _report_downgrades(job: Job[Request], present: dict[str, str], incoming: dict[str, str]) -> None:
    """Report each package that gets an older version. The plan knows only the version of the install's torch."""
    for name in sorted(present.keys() & incoming.keys()):
        if _release(incoming[name]) < _release(present[name]):
            job.phase(f"{name} {present[name]} is downgraded to {incoming[name]}")


def _release(version: str) -> list[int]:
    """Return the numbers that a version begins with. 1.2.0 is the same release as 1.2."""
    numbers = re.sub(r"(\.0+)+$", "", re.split(r"\.?[^\d.]", version)[0])
    return [int(number) for number in numbers.split(".") if number]


def _swap_and_prove(job: Job[AdoptInstall], install: Install, staged: staging.Staged, left_out: Failures) -> None:
    candidate = staged.candidate
    _set_unfinished(job, True)
    try:
        job.phase(f"replacing packages in {install.path}, and backing up the old packages")
        install.call("take_from", str(candidate.folder), staged.removed)
        for package, name, release in install.call("conflicting_pins", candidate.record["held"]):
            job.phase(f"{package} was kept, but requires {name} {release}; add it to the stack, or uninstall it")
        _prove(job, candidate, left_out)
        stamps = install.call("fingerprints", staged.watched)
    except Exception:
        job.phase("restoring the backup")
        install.call("undo")
        _set_unfinished(job, False)
        raise
    if saved := install.call("keep"):
        job.phase(f"the packages that the owner had changed were saved in {saved}")
    # The folder comes first, because the probe reads these paths as the owner of the first path.
    watched = {str(install.path): "folder"} | {str(install.prefix / file): stamps[file] for file in staged.watched}
    record = candidate.record | {"places": job.request.places, "proved": int(time.time())}
    state_files.write_fingerprinted(job.root, ADOPTED + job.request.environment, record, watched)
    job.phase(f"installed the stack in {install.path}")


def _prove(job: Job[AdoptInstall], candidate: Candidate, left_out: Failures) -> None:
    application = job.request.environment
    libraries = [name for name in candidate.record["parts"] if name != application]
    candidate.prove_side_by_side(libraries)
    environment.prove_all(job, libraries, candidate.prove, left_out)

    def configure(mode: Mode) -> None:
        candidate.add_proof_options(application, arguments=mode.arguments)

    prove_some_mode(candidate, application, job.request.modes, configure)


def _set_unfinished(job: Job[AdoptInstall], unfinished: bool) -> AdoptionRecord:
    """Record a change in progress, so that the next plan undoes it whatever the settings are. Return the record."""
    name = ADOPTED + job.request.environment
    record = state_files.read(job.root, name, AdoptionRecord) | {"places": job.request.places, "unfinished": unfinished}
    if unfinished or "key" in record:
        state_files.write_fingerprinted(job.root, name, record, record.get("files", {}))
    else:
        state_files.erase(job.root, name)
    return record


def release(job: Job[ReleaseInstall]) -> None:
    """Stop managing an install. It keeps its packages and its backup, but an interrupted change is undone."""
    name = ADOPTED + job.request.environment
    record = state_files.read(job.root, name, AdoptionRecord)
    if record.get("unfinished") and os.path.lexists(record["places"]["path"]):
        with work_dirs.scratch(job.root, name) as scratch:
            install = Install(job, record["places"], scratch)
            with install.as_owner():
                install.recover([])
    state_files.erase(job.root, name)
