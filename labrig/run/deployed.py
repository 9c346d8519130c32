"""What `labrig.deploy()` returns."""

from dataclasses import dataclass

from labrig.component.gpus import Gpu


@dataclass(frozen=True)
class HostMachine:
    """A host's hardware. `system` is a name such as `ubuntu-24.04`, and `gpus` are the cards that labrig uses."""

    system: str
    gpus: tuple[Gpu, ...]
    cpus: int
    ram_mb: int


@dataclass(frozen=True)
class DeployedHost:
    """The current host. `machine` and `install_root` are None if the host could not be probed or planned."""

    machine: HostMachine | None
    groups: tuple[str, ...]
    install_root: str | None
