"""Keeps two runs from changing a host at once.

A process on the host owns the lock, and exits when this run's heartbeat stops. So a lock is never stale.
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
_LOCAL_MUTEXES: dict[tuple[str, str], Semaphore] = defaultdict(Semaphore)


@contextmanager
def host_mutex(host: Host, machine: Machine) -> Iterator[HostMutex]:
    """Lock the host, or raise `Locked` if another run has the lock. An earlier probe may be out of date."""
    with _LOCAL_MUTEXES[machine.boot_id, machine.identity]:  # one machine can have several names in this run
        mutex = HostMutex(host, machine)
        mutex.ensure()
        heartbeat = gevent.spawn(mutex.run_heartbeat)
        try:
            yield mutex
        finally:
            heartbeat.kill()
            mutex.release()


class HostMutex:
    def __init__(self, host: Host, machine: Machine) -> None:
        self._host, self._elevation = host, channel.elevation(host, machine.account)
        self._owner = json.dumps({"format": _FORMAT, "run": identity.RUN, **identity.signature()})
        self._process: InteractiveProcess | None = None
        self._take_mutex = Semaphore()
        self._is_owned_by_stale_connection = False
        channel.check_sudo(host, self._elevation)

    def ensure(self) -> None:
        """Take the lock again if a reboot or a lost connection released it. Raise if another run was quicker."""
        if not self._is_owned_by_stale_connection:
            self._take_if_lost()

    def run_heartbeat(self) -> None:
        while True:
            gevent.sleep(_HEARTBEAT_SECONDS)
            with suppress(HostError, *channel.CONNECTION_ERRORS):  # the next `ensure` raises the same error
                self._take_if_lost()
                if self._process:
                    self._process.send_line("alive")

    def release(self) -> None:
        process, self._process = self._process, None
        if process:
            process.end()

    def _take_if_lost(self) -> None:
        with self._take_mutex:
            if self._process and self._process.is_open:
                return
            self.release()
            try:
                self._take()
            except HostError:
                self._is_owned_by_stale_connection = False
                raise
            self._is_owned_by_stale_connection = not self._process

    def _take(self) -> None:
        script = FILES / ("windows/host_lock.ps1" if channel.is_windows(self._host) else "linux/host_lock.sh")
        process = channel.start_process(self._host, script.read_text(encoding="utf-8"), self._elevation)
        try:
            verdict, owner = self._request_lock(process)
            if verdict == "taken":
                self._process = process
            else:
                _raise_if_other_run(owner)
        finally:
            if process is not self._process:
                process.end()

    def _request_lock(self, process: InteractiveProcess) -> tuple[str, str]:
        printed = []
        with gevent.Timeout(_ANSWER_SECONDS, channel.Unreachable("the host stopped answering")):
            with suppress(*channel.CONNECTION_ERRORS):  # the process's last output explains more than this error
                process.send_line(self._owner)
            for line in process.lines():
                printed.append(line.decode("utf-8", "replace").strip())
                if answer := _ANSWER.search(printed[-1]):
                    return answer[1], answer[2]
        raise channel.failure(self._host, "the host's lock could not be taken", printed[-3:])


def _raise_if_other_run(owner_json: str) -> None:
    """Raise `Locked`, unless the owner is this run itself, on a connection that has gone silent."""
    try:
        owner = json.loads(owner_json)
        run, description = owner["run"], f"{owner['by']}, since {owner['since']}"
    except (ValueError, KeyError, TypeError):
        run, description = None, "its owner is unknown"
    if run != identity.RUN:
        raise Locked(f"another run has locked the host: {description}")
