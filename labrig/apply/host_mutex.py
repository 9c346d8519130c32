"""Keeps two runs from changing a host at once.

A process on the host holds the lock, and lives only while it hears from this run. So there is never one to break.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import gevent
from gevent.lock import Semaphore
from pyinfra.api import Host

from labrig.apply import identity
from labrig.errors import HostError
from labrig.machine.model import Machine
from labrig.resources import FILES
from labrig.schedule.outcome import Locked
from labrig.transport import channel
from labrig.transport.interactive import InteractiveProcess

_FORMAT = 1
_HEARTBEAT_SECONDS = 5
_ANSWER_SECONDS = 120
_ANSWER = re.compile(r"@@labrig-lock (taken|busy)(.*)")
_TURNS: dict[tuple[str, str], Semaphore] = defaultdict(Semaphore)


@contextmanager
def host_mutex(host: Host, machine: Machine) -> Iterator[HostMutex]:
    """Raises `Locked` if another run has it. What was probed before it was taken may be out of date."""
    with _TURNS[machine.boot_id, machine.identity]:  # one machine can have several names in this run
        lock = HostMutex(host, machine)
        lock.ensure()
        heartbeat = gevent.spawn(lock.keep)
        try:
            yield lock
        finally:
            heartbeat.kill()
            lock.release()


class HostMutex:
    def __init__(self, host: Host, machine: Machine) -> None:
        self._host, self._elevation = host, channel.elevation(host, machine.account)
        self._holder = json.dumps({"format": _FORMAT, "run": identity.RUN, **identity.signature()})
        self._process: InteractiveProcess | None = None
        self._taking = Semaphore()
        self._is_held_elsewhere_by_this_run = False
        channel.check_sudo(host, self._elevation)

    def ensure(self) -> None:
        """Take it again if it has gone with a reboot or a lost connection, unless another run was quicker."""
        if not self._is_held_elsewhere_by_this_run:
            self._take_if_lost()

    def keep(self) -> None:
        while True:
            gevent.sleep(_HEARTBEAT_SECONDS)
            with suppress(HostError, *channel.CONNECTION_ERRORS):  # the work meets the same at its next `ensure`
                self._take_if_lost()
                if self._process:
                    self._process.send_line("alive")

    def release(self) -> None:
        process, self._process = self._process, None
        if process:
            process.end()

    def _take_if_lost(self) -> None:
        with self._taking:
            if self._process and self._process.is_open:
                return
            self.release()
            try:
                self._take()
            except HostError:
                self._is_held_elsewhere_by_this_run = False
                raise
            self._is_held_elsewhere_by_this_run = not self._process

    def _take(self) -> None:
        script = FILES / ("windows/host_lock.ps1" if channel.is_windows(self._host) else "linux/host_lock.sh")
        process = channel.start_process(self._host, script.read_text(encoding="utf-8"), self._elevation)
        try:
            verdict, holder = self._ask(process)
            if verdict == "taken":
                self._process = process
            else:
                _give_way_to(holder)
        finally:
            if process is not self._process:
                process.end()

    def _ask(self, process: InteractiveProcess) -> tuple[str, str]:
        printed = []
        with gevent.Timeout(_ANSWER_SECONDS, channel.Unreachable("the host stopped answering")):
            with suppress(*channel.CONNECTION_ERRORS):  # what it said as it ended is worth more than this error
                process.send_line(self._holder)
            for line in process.lines():
                printed.append(line.decode("utf-8", "replace").strip())
                if answer := _ANSWER.search(printed[-1]):
                    return answer[1], answer[2]
        raise channel.failure(self._host, "the host's lock could not be taken", printed[-3:])


def _give_way_to(text: str) -> None:
    """But not to this run itself, on a connection that has gone silent."""
    try:
        holder = json.loads(text)
        run, who = holder["run"], f"{holder['by']}, since {holder['since']}"
    except (ValueError, KeyError, TypeError):
        run, who = None, "it has left no name"
    if run != identity.RUN:
        raise Locked(f"another run has locked the host: {who}")
