"""The places that --parallel allows. A host gives up its place while it does nothing but wait for another host."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from gevent.lock import Semaphore


class Slots:
    def __init__(self, count: int) -> None:
        self._free = Semaphore(count)
        self._holders: set[str] = set()
        self._taking: dict[str, Semaphore] = defaultdict(Semaphore)
        self._busy: Counter[str] = Counter()

    def __contains__(self, host: str) -> bool:
        return host in self._holders

    def take(self, host: str) -> None:
        with self._taking[host]:  # several of a host's steps may end their waits at once
            if host not in self._holders:
                self._free.acquire()
                self._holders.add(host)

    def leave(self, host: str) -> None:
        if host in self._holders:
            self._holders.remove(host)
            self._free.release()

    def leave_if_idle(self, host: str) -> None:
        if not self._busy[host]:
            self.leave(host)

    @contextmanager
    def busy(self, host: str) -> Iterator[None]:
        """Around one step's work, of which a host can have several."""
        self._busy[host] += 1
        try:
            self.take(host)
            yield
        finally:
            self._busy[host] -= 1

    @contextmanager
    def waiting(self, host: str) -> Iterator[None]:
        """Within `busy`, while that step waits."""
        self._busy[host] -= 1
        try:
            yield
        finally:
            self._busy[host] += 1
        self.take(host)
