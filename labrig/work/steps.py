"""A step, and what it may do to a host once it runs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from labrig.inputs.settings import Settings
from labrig.shared.llama_cpp import CachedFile, CacheModel
from labrig.shared.requests import JobSettings, Request
from labrig.shared.sources import Source, Wheel

REBOOT = "reboot"
"""The key of the step that reboots."""


class Remote(Protocol):
    """A host, during a deploy. Everything runs with administrator rights where labrig has them."""

    report: Callable[[str], None]
    """Tell the person at the controller how the step is going."""

    def operation(self, operation: Callable[..., object], /, **arguments: Any) -> None:
        """Run any pyinfra operation, such as `files.put`, at once. `arguments` can have pyinfra's global arguments."""

    def script(self, name: str, *arguments: str) -> str:
        """Run a script from `files/`, and return what it printed."""

    def send_source(self, source: Source, path: str) -> None:
        """Copy a source that is on the controller to the host, as one archive."""

    def resume_upload(self, local: Path, path: str) -> None:
        """Add to a file on the host what it lacks of one on the controller. If there is no such file, do nothing."""

    def cache_model(self, request: CacheModel, settings: Settings) -> list[CachedFile]:
        """Get a model's files onto the controller, once for all hosts."""

    def send_folder(self, local: Path, path: str) -> None:
        """Make a folder on the host the same as one on the controller."""

    def send_program(self, wheel: Wheel, name: str, path: str) -> None:
        """Fetch a wheel on the controller, and copy the program `name` in it to the host."""

    def reboot(self) -> None:
        """Return once the host answers with a new boot id."""

    def job(self, name: str, settings: JobSettings, request: Request) -> None:
        """Have the worker do a job. It outlives the connection, and a job of the same name is rejoined."""


@dataclass(frozen=True)
class Step:
    """Steps with the same `key` do the same work, so it is done once.

    `replan`: the step changes what the probe finds, so the rest is planned anew after it.
    `optional`: the step serves only these components, as `environment/name`, and they may be left out.
    `makes`: the artefact that it leaves on the host. It does not run if a cache or another host has that.
    `is_a_check`: it changes nothing, so later plans have it too. Once it has passed, a run does not repeat it.
    `compiles`: it makes that artefact by compiling.
    `awaits`: the artefacts that it installs, where one of them is compiled first. It runs as soon as they are there.
    `tools`: the names of the tools that it installs with the system's package manager.
    `installs`: the row of the catalogue's `sizes` that counts for it, such as `toolkit`.
    `downloads`: it gets a file from outside, unless the wheelhouse has it. No bundle knows which.
    `environments`: it serves only these. If it fails, the host's other environments still get their steps.
    `removes`: it takes something away, which must stay as long as its replacement has failed.
    `runs_last`: it can stop the host, and must hold up no other step.
    """

    key: str
    name: str
    why: str
    run: Callable[[Remote], None]
    replan: bool = False
    optional: tuple[str, ...] = ()
    makes: str | None = None
    downloads: bool = False
    is_a_check: bool = False
    compiles: bool = False
    awaits: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    installs: str | None = None
    environments: tuple[str, ...] = ()
    removes: bool = False
    runs_last: bool = False
