"""The slots that --parallel allows. A host frees its slot while it only waits for another host."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from gevent.lock import Semaphore


class Slots:
    def __init__(self, count: int) -> None:
        self._free = Semaphore(count)
        self._hosts: set[str] = set()
        self._take_mutexes: dict[str, Semaphore] = defaultdict(Semaphore)
        self._busy: Counter[str] = Counter()

    def __contains__(self, host: str) -> bool:
        return host in self._hosts

    def take(self, host: str) -> None:
        with self._take_mutexes[host]:  # several of a host's steps may end their waits at once
            if host not in self._hosts:
                self._free.acquire()
                self._hosts.add(host)

    def release(self, host: str) -> None:
        if host in self._hosts:
            self._hosts.remove(host)
            self._free.release()

    def release_if_idle(self, host: str) -> None:
        if not self._busy[host]:
            self.release(host)

    @contextmanager
    def busy(self, host: str) -> Iterator[None]:
        """Count a step of the host as running, and take a slot. A host can run several steps at once."""
        self._busy[host] += 1
        try:
            self.take(host)
            yield
        finally:
            self._busy[host] -= 1

    @contextmanager
    def waiting(self, host: str) -> Iterator[None]:
        """Count a step inside `busy` as idle while it waits, and take a slot again afterwards."""
        self._busy[host] -= 1
        try:
            yield
        finally:
            self._busy[host] += 1
        self.take(host)
