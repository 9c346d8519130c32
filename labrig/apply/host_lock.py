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

from labrig.apply import identity, link
from labrig.apply.conversations import Conversation
from labrig.errors import HostError
from labrig.machine.model import Machine
from labrig.plan.outcome import Locked
from labrig.resources import FILES

_FORMAT = 1
_HEARTBEAT_SECONDS = 5
_ANSWER_SECONDS = 120
_ANSWER = re.compile(r"@@labrig-lock (taken|busy)(.*)")
_TURNS: dict[tuple[str, str], Semaphore] = defaultdict(Semaphore)


@contextmanager
def host_lock(host: Host, machine: Machine) -> Iterator[HostLock]:
    """Raises `Locked` if another run has it. What was probed before it was taken may be out of date."""
    with _TURNS[machine.boot_id, machine.identity]:  # one machine can have several names in this run
        lock = HostLock(host, machine)
        lock.ensure()
        heartbeat = gevent.spawn(lock.keep)
        try:
            yield lock
        finally:
            heartbeat.kill()
            lock.release()


class HostLock:
    def __init__(self, host: Host, machine: Machine) -> None:
        self._host, self._elevation = host, link.elevation(host, machine.account)
        self._holder = json.dumps({"format": _FORMAT, "run": identity.RUN, **identity.signature()})
        self._conversation: Conversation | None = None
        self._taking = Semaphore()
        self._is_held_elsewhere_by_this_run = False
        link.check_sudo(host, self._elevation)

    def ensure(self) -> None:
        """Take it again if it has gone with a reboot or a lost connection, unless another run was quicker."""
        if not self._is_held_elsewhere_by_this_run:
            self._take_if_lost()

    def keep(self) -> None:
        while True:
            gevent.sleep(_HEARTBEAT_SECONDS)
            with suppress(HostError, *link.CONNECTION_ERRORS):  # the work meets the same at its next `ensure`
                self._take_if_lost()
                if self._conversation:
                    self._conversation.say("alive")

    def release(self) -> None:
        conversation, self._conversation = self._conversation, None
        if conversation:
            conversation.end()

    def _take_if_lost(self) -> None:
        with self._taking:
            if self._conversation and self._conversation.is_open:
                return
            self.release()
            try:
                self._take()
            except HostError:
                self._is_held_elsewhere_by_this_run = False
                raise
            self._is_held_elsewhere_by_this_run = not self._conversation

    def _take(self) -> None:
        script = FILES / ("windows/host_lock.ps1" if link.is_windows(self._host) else "linux/host_lock.sh")
        conversation = link.converse(self._host, script.read_text(encoding="utf-8"), self._elevation)
        try:
            verdict, holder = self._ask(conversation)
            if verdict == "taken":
                self._conversation = conversation
            else:
                _give_way_to(holder)
        finally:
            if conversation is not self._conversation:
                conversation.end()

    def _ask(self, conversation: Conversation) -> tuple[str, str]:
        printed = []
        with gevent.Timeout(_ANSWER_SECONDS, link.Unreachable("the host stopped answering")):
            with suppress(*link.CONNECTION_ERRORS):  # what it said as it ended is worth more than this error
                conversation.say(self._holder)
            for line in conversation.lines():
                printed.append(line.decode("utf-8", "replace").strip())
                if answer := _ANSWER.search(printed[-1]):
                    return answer[1], answer[2]
        raise link.failure(self._host, "the host's lock could not be taken", printed[-3:])


def _give_way_to(text: str) -> None:
    """But not to this run itself, on a connection that has gone silent."""
    try:
        holder = json.loads(text)
        run, who = holder["run"], f"{holder['by']}, since {holder['since']}"
    except (ValueError, KeyError, TypeError):
        run, who = None, "it has left no name"
    if run != identity.RUN:
        raise Locked(f"another run has locked the host: {who}")
