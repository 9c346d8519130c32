"""A step, and what it may do to a host once it runs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from labrig.inputs.settings import Settings
from labrig.shared.models import CachedFile, CacheModel, Listing, ListRepository
from labrig.shared.requests import JobSettings, Request
from labrig.shared.sources import Source, Wheel

REBOOT = "reboot"
"""The key of the step that reboots."""


class Remote(Protocol):
    """A connected host, as a step sees it. Everything runs with administrator rights where labrig has them."""

    report: Callable[[str], None]
    """Report the step's progress to the user."""

    def operation(self, operation: Callable[..., object], /, **arguments: Any) -> None:
        """Run a pyinfra operation, such as `files.put`, at once. `arguments` can include pyinfra's global arguments."""

    def script(self, name: str, *arguments: str) -> str:
        """Run a script from `files/`, and return what it printed."""

    def send_source(self, source: Source, path: str) -> None:
        """Copy a source that is on the controller to the host, as one archive."""

    def resume_upload(self, local: Path, path: str, subject: str = "the file") -> None:
        """Upload the rest of a partly uploaded file. Do nothing if there is no such file."""

    def cache_model(self, request: CacheModel, settings: Settings) -> list[CachedFile]:
        """Download a model's files to the controller, once for all hosts."""

    def list_repository(self, request: ListRepository, settings: Settings) -> Listing:
        """List a repository on Hugging Face from the controller. All hosts of a run get the same answer."""

    def send_folder(self, local: Path, path: str) -> None:
        """Mirror a folder of the controller to the host."""

    def send_program(self, wheel: Wheel, name: str, path: str) -> None:
        """Fetch a wheel on the controller, and copy the program `name` in it to the host."""

    def reboot(self) -> None:
        """Reboot the host, and return once it answers with a new boot id."""

    def job(self, name: str, settings: JobSettings, request: Request) -> None:
        """Run a job in the worker. The job outlives the connection, and a running job of the same name is rejoined."""


@dataclass(frozen=True)
class Step:
    """A unit of work on a host. Steps with the same `key` do the same work, so only one of them runs.

    `replan`: the step changes what the probe finds, so the rest is planned anew after it.
    `optional`: the step serves only these components, as `environment/name`, and they may be left out.
    `makes`: the artefact that the step leaves on the host. The step is skipped if a cache or another host has it.
    `is_a_check`: the step changes nothing, so later plans have it too. Once it has passed, a run does not repeat it.
    `compiles`: the step makes its artefact by compiling.
    `awaits`: the artefacts that the step installs, if any must be compiled first. It runs as soon as all are there.
    `tools`: the names of the tools that the step installs with the system's package manager.
    `installs`: the row of the catalogue's `sizes` that applies to the step, such as `toolkit`.
    `downloads`: the step downloads a file, unless the wheelhouse has it. A bundle cannot tell which file.
    `environments`: the step serves only these. If it fails, the host's other environments still get their steps.
    `removes`: the step removes something, which must stay as long as its replacement has failed.
    `runs_last`: the step can stop the host, and must not delay any other step.
    `measures`: the key of the measurement that the step gets. Hosts with the same key take turns, so that only one
        measures. The step depends on what is live, so it runs only from a fresh plan. Its failure stops nothing.
    """

    key: str
    name: str
    why: str
    run: Callable[[Remote], object]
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
    measures: str | None = None

    @property
    def description(self) -> str:
        """The name and the reason as one line. A reason that starts with "so that" continues the name's sentence."""
        return f"{self.name}{', ' if self.why.startswith('so that ') else ': '}{self.why}"
