"""The state that only a Windows host has."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from labrig.shared.specs import Toolset


@dataclass(frozen=True)
class Display:
    """A card as Device Manager lists it. `version` is in its vendor's own numbering, if that is known."""

    has_driver: bool = False
    problem: int = 0
    version: str | None = None

    @property
    def works(self) -> bool:
        return self.has_driver and not self.problem


@dataclass(frozen=True)
class WindowsState:
    """What the probe found on a Windows host.

    `displays` is keyed by bus address, and `display_failure` says why the cards could not be listed.
    `installed` has labrig's installs since Windows started, each with whether it asked for a reboot.
    """

    name: str = ""
    program_files: str = "C:\\Program Files"
    free_megabytes: Mapping[str, int] = field(default_factory=dict)
    displays: Mapping[str, Display] = field(default_factory=dict)
    display_failure: str | None = None
    toolsets: tuple[Toolset, ...] = ()
    runtime: str | None = None
    long_paths: bool = False
    smart_app_control: bool = False
    installed: Mapping[str, bool] = field(default_factory=dict)
    update_awaits_reboot: bool = False
    jupyter_path: str = ""
