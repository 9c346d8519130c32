"""Puts the stack into an install that somebody else made, proves it there, and takes it out again if that fails."""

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
from labrig.shared.records import AdoptionRecord, Places
from labrig.shared.requests import AdoptInstall, ReleaseInstall, Request
from worker import logs, state_files, system
from worker.adoption import staging
from worker.build import work_dirs
from worker.generations.candidates import Candidate
from worker.install import checkouts, environment, venvs
from worker.job import Job


class Install:
    """It is touched only by in_place.py, which runs as its owner and gets none of the job's variables."""

    def __init__(self, job: Job[Request], places: Places, bench: Path) -> None:
        self.path, self.prefix, self._checkout = map(Path, (places["path"], places["prefix"], places["checkout"]))
        self._job, self.bench = job, bench

    @contextmanager
    def as_owner(self) -> Iterator[None]:
        with ExitStack() as rights:
            try:
                rights.enter_context(system.as_owner_of(self.path, self.prefix, self._checkout))
            except OSError as error:
                raise JobError(f"labrig cannot work in {self.path}", [str(error)]) from None
            yield

    def ask(self, method: str, *arguments: object) -> Any:
        script = self.bench / "in_place.py"
        replace_text(script, (pkgutil.get_data("worker.adoption", script.name) or b"").decode())
        command = [sys.executable, "-ISB", str(script), json.dumps([str(self.prefix), method, arguments])]
        env = {name: os.environ[name] for name in system.INHERITED if name in os.environ}
        with tempfile.TemporaryFile() as output:
            status = system.run_to_the_end(command, None, cwd=self.bench, env=env, output=output)
            output.seek(0)
            lines = logs.lines_of(output.read())
        if status != 0:
            self._job.note("\n".join(lines))
            raise JobError(f"the packages of {self.path} could not be exchanged", lines[-1:])
        return json.loads(lines[-1])

    def settle(self, patched: list[str]) -> Json:
        """Make sure that it is idle and whole, and say what it has."""
        found: Json = self.ask("survey", patched)
        if system.is_in_use(self.prefix, Path(found["prefix"])):
            raise JobError(f"{self.path} is in use", ["its owner must close the application"], "deferred")
        if found["unfinished"]:
            self._job.phase("an earlier run was cut short; restoring the backup")
            self.ask("undo")
            found = self.ask("survey", patched)
        return found


def adopt(job: Job[AdoptInstall]) -> None:
    """An optional part that fails is left out, as in a generation."""
    request = job.request
    if _record_of(job, request.environment).get("places", request.places) != request.places:
        release(job.with_request(ReleaseInstall(request.environment)))
    patched = [edit.file for part in request.parts.values() for patch in part.patches for edit in patch.edits]

    def attempt(install: Install, left_out: environment.Failures) -> None:
        job.phase(f"looking at {install.path}")
        with install.as_owner():
            found = install.settle(patched)
        before = _note_unfinished(job, False)
        staged = staging.stage(job, install.bench / "venv", found, before, left_out)
        with install.as_owner():
            _report_downgrades(job, install.settle([])["versions"], venvs.installed(staged.candidate.folder))
            _exchange_and_prove(job, install, staged, left_out)

    with work_dirs.scratch(job.root, ADOPTED + job.request.environment) as bench:
        environment.leaving_out_failures(job, partial(attempt, Install(job, job.request.places, bench)))


def _report_downgrades(job: Job[Request], present: dict[str, str], arriving: dict[str, str]) -> None:
    """The plan knows only the install's torch, and its other packages can get older too."""
    for name in sorted(present.keys() & arriving.keys()):
        if _release(arriving[name]) < _release(present[name]):
            job.phase(f"{name} {present[name]} is downgraded to {arriving[name]}")


def _release(version: str) -> list[int]:
    """The numbers that a version begins with. 1.2.0 is the same release as 1.2."""
    numbers = re.sub(r"(\.0+)+$", "", re.split(r"\.?[^\d.]", version)[0])
    return [int(number) for number in numbers.split(".") if number]


def _exchange_and_prove(
    job: Job[AdoptInstall], install: Install, staged: staging.Staged, left_out: environment.Failures
) -> None:
    candidate = staged.candidate
    _note_unfinished(job, True)
    try:
        job.phase(f"exchanging packages in {install.path}; what they replace goes to a backup")
        install.ask("take_from", str(candidate.folder), staged.removed)
        for package, name, release in install.ask("made_for_others", candidate.record["held"]):
            job.phase(f"{package} stays, but was made for {name} {release}; put it in the stack, or uninstall it")
        _prove(job, candidate, left_out)
        files = install.ask("fingerprints", staged.watched)
    except Exception:
        job.phase("restoring the backup")
        install.ask("undo")
        _note_unfinished(job, False)
        raise
    if saved := install.ask("keep"):
        job.phase(f"the packages that the owner had changed are in {saved}")
    # The probe looks at them as the owner of the first.
    watched = {str(install.path): "folder"} | {str(install.prefix / it): files[it] for it in staged.watched}
    record = candidate.record | {"places": job.request.places, "proved": int(time.time())}
    state_files.write_as_found(job.root, ADOPTED + job.request.environment, record, watched)
    job.phase(f"{install.path} has the stack")


def _prove(job: Job[AdoptInstall], candidate: Candidate, left_out: environment.Failures) -> None:
    application = job.request.environment
    libraries = [name for name in candidate.record["parts"] if name != application]
    environment.prove_all(job, libraries, candidate.prove, left_out)

    def configure(mode: Mode) -> None:
        candidate.add_proof_options(application, arguments=mode.arguments)

    checkouts.prove_some_mode(candidate, application, job.request.modes, configure)


def _note_unfinished(job: Job[AdoptInstall], unfinished: bool) -> AdoptionRecord:
    """So that the next plan comes back for the backup, whatever the settings are by then. Returns the record."""
    name = ADOPTED + job.request.environment
    record = _record_of(job, job.request.environment) | {"places": job.request.places, "unfinished": unfinished}
    if unfinished or "key" in record:
        state_files.write_as_found(job.root, name, record, record.get("files", {}))
    else:
        state_files.erase(job.root, name)
    return record


def _record_of(job: Job[Request], environment: str) -> AdoptionRecord:
    return state_files.read(job.root, ADOPTED + environment, AdoptionRecord)


def release(job: Job[ReleaseInstall]) -> None:
    """The install keeps its packages and its backup, unless they were being exchanged."""
    record = _record_of(job, job.request.environment)
    if record.get("unfinished") and os.path.lexists(record["places"]["path"]):
        with work_dirs.scratch(job.root, ADOPTED + job.request.environment) as bench:
            install = Install(job, record["places"], bench)
            with install.as_owner():
                install.settle([])
    state_files.erase(job.root, ADOPTED + job.request.environment)
