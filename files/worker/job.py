"""A job: one piece of detached work, with its request, its log, and the status that the controller follows."""

from __future__ import annotations

import copy
import errno
import os
import shlex
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

from labrig.shared.errors import JobError
from labrig.shared.files import write_json
from labrig.shared.logins import Logins, logins_in, without_login
from labrig.shared.records import JobStatus
from labrig.shared.requests import JobSettings, Request
from worker import file_lists, logs, system
from worker.credentials import with_logins

_LOGS_KEPT = 100


R_co = TypeVar("R_co", bound=Request, covariant=True)
R = TypeVar("R", bound=Request)


class Job(Generic[R_co]):
    """A running job. `logins` last for the whole job, so that a later command, as for a submodule, has them too."""

    def __init__(self, folder: Path, settings: JobSettings, request: R_co) -> None:
        self.folder, self.settings, self.request, self.root = folder, settings, request, Path(settings.root)
        self.logins: Logins = {}
        self.fetched_again: set[str] = set()
        logs.REDACTIONS[:] = settings.redactions
        self._watch: Callable[[int], None] | None = None
        self.log = _new_log(self.root / "logs", folder.name)
        self._status = JobStatus(state="running", log=str(self.log), phases=[], offset=0, since=time.time())
        self._status["start_id"] = settings.start_id

    def with_request(self, request: R) -> Job[R]:
        """Return the same job, with the same log and status, for a changed request."""
        job: Job[Any] = copy.copy(self)
        job.request = request
        return job

    def take_logins(self, text: str) -> str:
        """Return the text without the logins in its URLs, which the job's tools are then given in private."""
        self.logins.update(logins_in(text))
        return without_login(text)

    def logged_since(self, offset: int) -> str:
        return self.log.read_bytes()[offset:].decode("utf-8", "replace")

    def note(self, text: str) -> None:
        with self.log.open("a", encoding="utf-8") as log:
            log.write(logs.redact(text) + "\n")

    def phase(self, text: str) -> None:
        """Report a new phase to the controller, and log it."""
        self.note(f"== {text}")
        phases = [*self._status["phases"], logs.redact(text)]
        self.update({"phases": phases, "offset": self.log.stat().st_size, "since": time.time()})

    def update(self, status: JobStatus) -> None:
        self._status.update(status)
        write_json(self.folder / "status.json", self._status)

    @contextmanager
    def watched_by(self, watch: Callable[[int], None]) -> Iterator[None]:
        """Call `watch` repeatedly with the session, or the Windows job, of each tool that runs during the block."""
        self._watch = watch
        try:
            yield
        finally:
            self._watch = None

    def lock_host(self) -> IO[bytes]:
        """Wait until no other job changes the host's generations, and keep it so until the result is closed."""
        path = self.folder.parent / "lock"
        return system.waiting_for(path, lambda: self.phase("waiting for another job on this host"))

    def environment(self) -> dict[str, str]:
        """Return the variables for tools. Proxies and uv's settings are inherited, and the caller's Python is not."""
        env = {
            name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "CONDA", "VIRTUAL_ENV"))
        }
        env |= {"PATH": self.settings.path, "NO_COLOR": "1", **system.TOOL_VARIABLES}
        if system.is_administrator():
            env = {name: value for name, value in env.items() if not name.startswith(("XDG_", "TMP"))}
            env["HOME"] = str(self.private_cache("home"))
        return env

    def private_cache(self, name: str) -> Path:
        """Return a cache folder that is closed to others, since tools leave world-writable files and tokens there."""
        folder = system.grant_folder(self.root / "cache" / name)
        folder.chmod(0o700)
        return folder

    def run(
        self,
        command: Sequence[object],
        failure: str,
        cwd: Path,
        env: Mapping[str, str] | None = None,
        seconds: int | None = None,
    ) -> list[str]:
        """Run a tool unprivileged, into the log, and return the lines that it printed."""
        words = [self.take_logins(str(word)) for word in command]
        self.note(f"$ {shlex.join(words)}")
        with (
            with_logins(self.logins, {**self.environment(), **(env or {})}) as env,
            self._output() as (output, copy_to_log),
        ):

            def watch(session: int) -> None:
                copy_to_log()
                if self._watch:
                    self._watch(session)

            try:
                status = system.run_unprivileged(words, seconds, watch, cwd=cwd, env=env, output=output)
            except OSError as error:
                if error.errno == errno.ENOSPC:
                    raise
                reason = f"an ordinary account cannot run {words[0]} in {cwd}: {error.strerror}"
                raise JobError(failure, [reason]) from None
            output.seek(0)
            lines = logs.lines_of(output.read())
        if status != 0:
            raise JobError(
                failure, [f"no answer in {seconds} seconds"] if status is None else logs.error_excerpt(lines)
            )
        return lines

    @contextmanager
    def _output(self) -> Iterator[tuple[IO[bytes], Callable[[], None]]]:
        """Yield a private file for a tool's output, and a function that copies whole lines to the public log."""
        path = self.folder / "output"
        with path.open("w+b") as output, path.open("rb") as printed:

            def copy_to_log(is_last: bool = False) -> None:
                unread = printed.read()
                length = len(unread) if is_last else max(unread.rfind(b"\n"), unread.rfind(b"\r")) + 1
                printed.seek(length - len(unread), os.SEEK_CUR)
                if length:
                    with self.log.open("ab") as log:
                        log.write(logs.redact(unread[:length].decode("utf-8", "replace")).encode())

            yield output, copy_to_log
            copy_to_log(is_last=True)
        with suppress(OSError):
            path.unlink()


def _new_log(folder: Path, name: str) -> Path:
    if not file_lists.listed(folder):  # a root without a file list can already have logs
        with suppress(OSError):  # builds start side by side
            file_lists.write(folder, (path.name for path in folder.glob(f"{'[0-9]' * 8}-{'[0-9]' * 6}-*.log")))
    for old in sorted(file_lists.listed(folder) - {file_lists.LIST})[:-_LOGS_KEPT]:
        (folder / old).unlink(missing_ok=True)
    # The time is in UTC, so that the names sort with the logs of a controller in another time zone.
    log = folder / f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{name}.log"
    file_lists.add(folder, log.name)
    log.touch()  # the controller reads the log even before the job has written to it
    return log
