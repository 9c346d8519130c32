"""A host's progress. It neither repeats itself nor stays silent for long."""

import time

import gevent

from labrig.output import console
from labrig.work.steps import Step

_QUIET_SECONDS = 30


class Progress:
    """`subject` goes before each line, where several steps of the host speak at once."""

    def __init__(self, host: str, subject: str = "") -> None:
        self._host, self._lead = host, f"  {subject}: " if subject else "  "
        self._last, self._spoke_at = "", 0.0

    def report(self, text: str) -> None:
        if text != self._last:
            console.progress(self._host, f"{self._lead}{text}")
            self._last, self._spoke_at = text, time.monotonic()

    def run_heartbeat(self, step: Step) -> None:
        console.progress(self._host, step.name, "bold")
        start = self._spoke_at = time.monotonic()
        while True:
            gevent.sleep(self._spoke_at + _QUIET_SECONDS - time.monotonic())
            if time.monotonic() - self._spoke_at >= _QUIET_SECONDS:
                self._spoke_at = time.monotonic()
                elapsed = console.duration(self._spoke_at - start)
                console.progress(self._host, f"{self._lead}still working, after {elapsed}")
