"""Finds what a step needs from the network, by running it against a fake host that records the calls."""

from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, cast

from labrig.shared.requests import InstallToolkit, JobSettings, Request
from labrig.shared.sources import Wheel
from labrig.work.steps import Remote, Step


class _ChangesTheSystem(Exception):
    pass


class RecordingRemote:
    """A fake `Remote` that records the programs sent as `wheels`, and the requests to install `toolkits`."""

    def __init__(self) -> None:
        self.wheels: list[Wheel] = []
        self.toolkits: list[InstallToolkit] = []

    def works_offline(self, step: Step) -> bool:
        try:
            step.run(cast(Remote, self))
        except _ChangesTheSystem:
            return False
        return True

    def send_program(self, wheel: Wheel, name: str, path: str) -> None:
        self.wheels.append(wheel)

    def job(self, name: str, settings: JobSettings, request: Request) -> None:
        if not isinstance(request, InstallToolkit):
            raise _ChangesTheSystem
        self.toolkits.append(request)

    def send_folder(self, local: Path, path: str) -> None:
        """Skip the upload, because the bundle is the wheelhouse."""

    def report(self, text: str) -> None:
        """Discard the progress message, because no real work is done."""

    def __getattr__(self, _: str) -> Callable[..., NoReturn]:
        raise _ChangesTheSystem
