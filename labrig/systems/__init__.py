"""Operating systems, as objects that tasks ask for packages, paths and commands."""

from labrig.catalogue import Catalogue
from labrig.errors import Refusal
from labrig.machine.arm import is_jetson
from labrig.machine.model import Machine
from labrig.machine.releases import package_manager, system_row
from labrig.systems.apt import Apt
from labrig.systems.base import System
from labrig.systems.dnf import Dnf
from labrig.systems.linux import Linux
from labrig.systems.windows import Windows

__all__ = ["System", "system_of"]

_MANAGERS = {manager.name: manager for manager in (Apt, Dnf)}


def system_of(machine: Machine, catalogue: Catalogue) -> System:
    _check_supported(machine, catalogue)
    release = machine.release
    if machine.windows:
        return Windows(machine, catalogue, catalogue.row("windows_systems", names=[str(release)]))
    system = Linux(machine, catalogue, system_row(release, catalogue))
    if manager := package_manager(release):
        system.packages = _MANAGERS[manager](machine, catalogue)
    return system


def _check_supported(machine: Machine, catalogue: Catalogue) -> None:
    if is_jetson(machine, catalogue):
        raise Refusal(
            "unsupported-system",
            f"this is an NVIDIA Jetson ({machine.board}), which needs JetPack's own driver, CUDA and wheels; "
            "labrig's aarch64 files are for Arm servers and DGX Spark",
            "set up this host with NVIDIA's JetPack, and take it out of the inventory",
        )
    if machine.release.id == "macos":
        message = f"this is macOS {machine.release.version}".strip()
    elif machine.processor not in (Windows if machine.windows else Linux).processors:
        message = f"this is {machine.release} on {machine.processor}"
    elif not (machine.libc or machine.windows):
        message = f"this is {machine.release} without glibc"
    else:
        return
    remedy = "labrig supports Windows on x86_64, and Linux with glibc on x86_64 and aarch64"
    raise Refusal("unsupported-system", message, f"{remedy}; take this host out of the inventory")
