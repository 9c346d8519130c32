"""Prints a host's progress, without repeated lines or long silences."""

import time

import gevent

from labrig.output import console
from labrig.work.steps import Step

_QUIET_SECONDS = 30


class Progress:
    """The progress lines of one step. `subject` starts each line when a host's steps run concurrently."""

    def __init__(self, host: str, subject: str = "") -> None:
        self._host, self._prefix = host, f"  {subject}: " if subject else "  "
        self._last_text, self._printed_at = "", 0.0

    def report(self, text: str) -> None:
        if text != self._last_text:
            console.progress(self._host, f"{self._prefix}{text}")
            self._last_text, self._printed_at = text, time.monotonic()

    def run_heartbeat(self, step: Step) -> None:
        console.progress(self._host, step.name, "bold")
        start = self._printed_at = time.monotonic()
        while True:
            gevent.sleep(self._printed_at + _QUIET_SECONDS - time.monotonic())
            if time.monotonic() - self._printed_at >= _QUIET_SECONDS:
                self._printed_at = time.monotonic()
                elapsed = console.duration(self._printed_at - start)
                console.progress(self._host, f"{self._prefix}still working, after {elapsed}")
