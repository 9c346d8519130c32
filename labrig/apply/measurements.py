"""Lets the like hosts of a run share one measurement of attention."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from gevent.lock import Semaphore

from labrig.machine.installation import Installation
from labrig.shared.attention import ATTENTION, AttentionRecord
from labrig.shared.records import RECORD_FORMAT


class Measurements:
    """`known` has the newest measurement for each key that a probe of this run has found."""

    def __init__(self) -> None:
        self.known: dict[str, AttentionRecord] = {}
        self._turns: dict[str, Semaphore] = defaultdict(Semaphore)

    def collect(self, installation: Installation) -> None:
        for name, state_file in installation.state_files.items():
            record = state_file.read_as(AttentionRecord)
            is_readable = name.startswith(ATTENTION) and record.get("format") == RECORD_FORMAT
            if is_readable and record["timings"] and not record["failure"]:  # a failure may be that host's alone
                other = self.known.get(record["key"], record)
                self.known[record["key"]] = max(record, other, key=lambda found: found["time"])

    @contextmanager
    def turn(self, key: str) -> Iterator[None]:
        """Wait until no other host is getting the measurement with this key."""
        with self._turns[key]:
            yield
