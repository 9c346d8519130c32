"""Runs operations, scripts, uploads and worker jobs on a host for a plan's steps."""

from __future__ import annotations

import copy
import hashlib
import io
import json
import time
import uuid
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from gevent.lock import RLock, Semaphore
from pyinfra.api import Host
from pyinfra.operations import files as file_operations

from labrig.apply import failed_commands, identity
from labrig.apply.wheel_sender import WheelSender
from labrig.credentials import redact, secrets_to_hide
from labrig.errors import Deferred, HostError, PlanAgain, Rejected
from labrig.fetch import archives, controller_jobs
from labrig.fetch.resolving import files_in
from labrig.fetch.worker_zip import piped_call, worker_zip
from labrig.inputs.settings import Settings
from labrig.machine.model import Machine
from labrig.output import console, records
from labrig.plan.model import HostPlan
from labrig.resources import shipped_and_site_files
from labrig.shared.digest import cached_sha256_of
from labrig.shared.models import CachedFile, CacheModel, Listing, ListRepository
from labrig.shared.paths import SENT_WHEELS, WHEELS_ARE_SENT, stored_build
from labrig.shared.records import JobStatus
from labrig.shared.requests import InstallPackages, JobSettings, PackagesRequest, Request, to_message
from labrig.shared.sources import Source, Wheel
from labrig.shared.specs import site_options
from labrig.site.site import Site
from labrig.systems import system_of
from labrig.transport import channel, internals

T = TypeVar("T")

_FOLLOW_SECONDS = 120
_RECONNECT_PAUSES = (1, 2, 5, 10, 20, 30)
_ASK_SECONDS = 3600  # pruning waits for an install that is running
_BOOT_SECONDS = 900
_COMMANDS_AT_ONCE = 6


@dataclass
class _SetupState:
    """The work that is done only once for all the steps of a plan."""

    worker_zip_path: str = ""
    has_checked_sudo: bool = False
    folders: set[tuple[Path, str]] = field(default_factory=set)


class Remote:
    """A host as a step sees it. `left_out` collects the optional components that jobs gave up on."""

    def __init__(self, host: Host, site: Site, machine: Machine, plan: HostPlan) -> None:
        self._host, self._site, self._plan = host, site, plan
        self._system = system_of(machine, site.catalogue)
        self._setup = _SetupState()
        # Concurrent steps share the connection. They upload one at a time, and sshd allows ten channels.
        self._send_mutex, self._channels = RLock(), Semaphore(_COMMANDS_AT_ONCE)
        self.report: Callable[[str], None] = partial(console.progress, host.name)
        self.left_out: dict[str, HostError] = {}
        self._elevation = channel.elevation(host, machine.account)

    def with_reporter(self, report: Callable[[str], None]) -> Remote:
        """Return a copy for one step, which shares the connection and has its own `report` and `left_out`."""
        remote = copy.copy(self)
        remote.report, remote.left_out = report, {}
        return remote

    def operation(self, operation: Callable[..., object], /, **arguments: Any) -> None:
        self._check_sudo()
        output: list[str] = []
        name = f"{operation.__module__.removeprefix('pyinfra.operations.')}.{operation.__name__}"
        try:
            with self._send_mutex:
                internals.run_operation(
                    self._host, operation, self._elevation | arguments, self._plan.download_env, output
                )
        except (HostError, *channel.CONNECTION_ERRORS) as error:
            if not isinstance(error, HostError):
                output.append(f"Error: {str(error) or type(error).__name__}")
            action = failed_commands.action_of(name, arguments, list(map(redact, output)))
            raise self._failure(f"{action} failed", output) from error

    def script(self, name: str, *arguments: str) -> str:
        (path,) = shipped_and_site_files(self._site.root, f"files/{name}").values()
        command, stdin = self._system.script_call(path.read_text(encoding="utf-8"), arguments, self._plan.download_env)
        return self._command(command, name, _stdin=stdin)

    def send_source(self, source: Source, path: str) -> None:
        self.report(f"sending {source.name}")
        self._put(archives.source_archive(source), path, "644")

    def resume_upload(self, local: Path, path: str, subject: str = "the file") -> None:
        size, start = local.stat().st_size, self._worker("join", path)["size"]
        with local.open("rb") as file:
            while start is not None and start < size:
                if size >> 20:  # a repository has many small files
                    self.report(f"sending {subject}, {start >> 20} of {size >> 20} MB")
                self._put(cast(IO[bytes], archives.Chunk(file, start)), f"{path}.piece", "644")
                if (end := self._worker("join", path, str(start))["size"]) == start:
                    raise HostError(f"{local} changed while it was being sent")
                start = end

    def cache_model(self, request: CacheModel, settings: Settings) -> list[CachedFile]:
        return cast(list[CachedFile], controller_jobs.run(request, self._site.root, settings, self.report))

    def list_repository(self, request: ListRepository, settings: Settings) -> Listing:
        return cast(Listing, controller_jobs.run(request, self._site.root, settings, self.report))

    def send_folder(self, local: Path, path: str) -> None:
        """Mirror a folder on the host. Do so once for a plan, since the host reads every file to compare."""
        with self._send_mutex:
            if (local, path) in self._setup.folders:
                return
            self.report(f"sending {local}")
            files = {file.relative_to(local).as_posix(): file for file in files_in(local) if file.is_file()}
            hashes = json.dumps({name: cached_sha256_of(file) for name, file in files.items()})
            for name in self._worker("mirror", path, _stdin=hashes)["lacking"]:
                self._put(files[name], self._system.path(path, name), "644")
            self._setup.folders.add((local, path))

    def send_build(self, artefact: str, archive: Path, sha256: str) -> None:
        self._send_worker_zip()  # first, since it marks the install root as labrig's
        self.report(f"sending the build from the build cache, {archive.stat().st_size / 2**20:.1f} MB")
        contents: list[Path | io.BytesIO] = [archive, io.BytesIO(sha256.encode())]
        for content, path in zip(contents, stored_build(artefact), strict=True):
            self._put(content, self._system.path(self._plan.root, path), "644")

    def send_program(self, wheel: Wheel, name: str, path: str) -> None:
        self._put(archives.program_in(wheel, name, self._plan.download_env), path, "755")

    def reboot(self) -> None:
        self._check_sudo()
        # The shutdown can kill this very command, so its failure counts only if the host then stays up.
        succeeded = True
        with suppress(channel.Unreachable):
            succeeded, _, output = self._run(self._system.reboot_command(), _timeout=_FOLLOW_SECONDS)
        start = time.monotonic()
        while time.monotonic() - start < _BOOT_SECONDS:
            time.sleep(2)
            if (boot_id := self._boot_id()) not in (None, self._system.machine.boot_id):
                return
            if boot_id and not succeeded and time.monotonic() - start > _FOLLOW_SECONDS:
                raise self._failure("the host would not reboot", output)
        raise channel.Unreachable(f"the host did not come back within {_BOOT_SECONDS // 60} minutes of its reboot")

    def _boot_id(self) -> str | None:
        with suppress(channel.Unreachable, *channel.CONNECTION_ERRORS):
            internals.reconnect(self._host)
            succeeded, boot_id, _ = channel.run(self._host, self._system.boot_id_command(), _timeout=30)
            return boot_id.splitlines()[-1] if succeeded and boot_id else None
        return None

    def job(self, name: str, settings: JobSettings, request: Request) -> None:
        secrets = tuple(secrets_to_hide(to_message(settings, request)))
        settings = replace(settings, run=identity.RUN, planned_builds=tuple(self._plan.artefacts), redactions=secrets)
        message = json.dumps(to_message(replace(settings, start_id=uuid.uuid4().hex), request))
        self._send_worker_zip()  # a connection that is lost before any job has begun ends the host's run
        status = cast(JobStatus, self.with_reconnect(partial(self._worker, "start", name, _stdin=message)))
        if status["rejoined"]:
            self.report("rejoining the job that an earlier run started")
        status = self._follow(name, status, self._wheel_sender(request) if settings.wheels_via_controller else None)
        if isinstance(request, InstallPackages):
            for component, failure in status.get("left_out", {}).items():
                error = HostError(failure["message"], failure["evidence"], status["log"])
                self.left_out[f"{request.environment}/{component}"] = error
        if status["state"] == "again" and status.get("rejected") in self._plan.artefacts:
            raise Rejected(status["rejected"], status["message"], status.get("evidence", ()), status.get("log"))
        if status["state"] != "done":
            error_type = {"deferred": Deferred, "again": PlanAgain}.get(status["state"], HostError)
            error = error_type(status["message"], status.get("evidence", ()), status.get("log"))
            error.blames_source = status.get("blames_source", False)
            raise error

    def _follow(self, name: str, status: JobStatus, sender: WheelSender | None) -> JobStatus:
        """Report a job's phases, and return its last status."""
        seen = 0
        with closing(sender) if sender else nullcontext():
            while True:
                for phase in status["phases"][seen:]:
                    self.report(phase)
                seen = len(status["phases"])
                if status["state"] != "running":
                    return status
                if sender and (wanted := status.get("wanted")):
                    sender.answer(wanted)
                elif status.get("progress"):
                    self.report(status["progress"])
                status = cast(JobStatus, self.with_reconnect(partial(self._worker, "follow", name, str(seen))))

    def _wheel_sender(self, request: Request) -> WheelSender | None:
        if not isinstance(request, PackagesRequest):
            return None
        path = partial(self._system.path, self._plan.root)

        def upload(local: Path, name: str) -> None:
            self.with_reconnect(partial(self.resume_upload, local, path(SENT_WHEELS, name), name))

        def finish() -> None:
            self.with_reconnect(lambda: self._put(io.BytesIO(), path(WHEELS_ARE_SENT), "644"))

        settings = [stack.context.settings for stack in self._plan.stacks]
        indexes = [index.url for part in request.parts.values() for index in part.indexes]
        options = site_options(index for part in request.parts.values() for index in part.indexes)
        indexes += options.urls if options else ()
        indexes += [environment["python_index_url"] for environment in settings]
        urls = list(filter(None, indexes))
        return WheelSender(self._site.root, settings[0], urls, report=self.report, upload=upload, finish=finish)

    def with_reconnect(self, action: Callable[[], T]) -> T:
        """Call `action`, and retry after a lost connection. A job on the host keeps running meanwhile."""
        for pause in _RECONNECT_PAUSES:
            client = None
            try:
                with self._send_mutex:
                    if not self._host.connected:
                        internals.reconnect(self._host)
                client = internals.client_of(self._host)
                return action()
            except (channel.Unreachable, *channel.CONNECTION_ERRORS):
                self.report("the connection was lost; the job continues while labrig reconnects")
                if client is internals.client_of(self._host):  # or another step has connected again already
                    self._host.connected = False
                time.sleep(pause)
        raise channel.Unreachable("the connection was lost; the job continues, and the next run rejoins it")

    def ask_worker(self, command: str, *arguments: str) -> Any:
        """Return the answer of a worker's command. The worker is not stored in the root, whose disk may be full."""
        words, payload = piped_call(self._site.root, self._python(), command, self._plan.root, *arguments)
        stdout = self._command(self._system.command(*words), "the worker", _stdin=payload, _timeout=_ASK_SECONDS)
        return json.loads(stdout.splitlines()[-1])

    def _python(self) -> str:
        if not self._plan.worker_python:
            raise HostError("the host has no Python to run labrig's worker")
        return self._plan.worker_python

    def _worker(self, command: str, *arguments: str, **options: Any) -> dict[str, Any]:
        words = (self._python(), "-ISB", self._send_worker_zip(), command, self._plan.root, *arguments)
        stdout = self._command(self._system.command(*words), "the worker", _timeout=_FOLLOW_SECONDS, **options)
        status: dict[str, Any] = json.loads(stdout.splitlines()[-1])
        return status

    def _send_worker_zip(self) -> str:
        with nullcontext() if self._setup.worker_zip_path else self._send_mutex:
            if not self._setup.worker_zip_path:
                content = worker_zip(self._site.root)
                path = self._system.path(self._plan.root, "lib", f"kit-{hashlib.sha256(content).hexdigest()[:16]}.zip")
                self._put(io.BytesIO(content), path, "644")
                self._setup.worker_zip_path = path
        return self._setup.worker_zip_path

    def _put(self, content: Path | IO[bytes], path: str, mode: str) -> None:
        """Upload under a temporary name and rename, so that the probe never sees half a file."""
        draft = f"{path}.draft"
        with self._send_mutex:
            self._command(self._system.make_parent_command(path))
            if channel.is_windows(self._host):  # Windows has no sudo, and a file inherits its folder's permissions
                with content.open("rb") if isinstance(content, Path) else content as stream:
                    channel.upload(self._host, stream, draft)
            else:
                source = str(content) if isinstance(content, Path) else content
                self.operation(
                    file_operations.put, src=source, dest=draft, mode=mode, force=True, create_remote_dir=False
                )
            self._command(self._system.rename_command(draft, path))

    def _command(self, command: str, description: str = "a command", **options: Any) -> str:
        succeeded, stdout, output = self._run(command, **options)
        if not succeeded:
            raise self._failure(f"{description} failed", output)
        return stdout

    def _run(self, command: str, **options: Any) -> tuple[bool, str, list[str]]:
        self._check_sudo()
        with self._channels:
            return channel.run(self._host, command, **self._elevation, **options)

    def _check_sudo(self) -> None:
        if not self._setup.has_checked_sudo:
            channel.check_sudo(self._host, self._elevation)
            self._setup.has_checked_sudo = True

    def _failure(self, message: str, output: list[str]) -> HostError:
        output = list(map(redact, output))
        message = failed_commands.with_cause(message, output)
        error = channel.failure(self._host, message, failed_commands.evidence_in(output))
        with suppress(OSError):  # a site that cannot be written must not hide what went wrong
            log = records.new_log(self._site.root, self._host.name)
            with log.open("a", encoding="utf-8") as file:
                file.writelines(f"{line}\n" for line in output)
            error.log = f"{log} on the controller"
        return error
