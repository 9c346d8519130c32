"""A host's NVSwitches, and the state of Fabric Manager, without which CUDA does not start on such a host."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from labrig.machine.sections import Sections

# The ids that NVIDIA's kernel module lists for the switches of HGX A100 and HGX H100. A probe goes by the PCI class.
NVSWITCH = re.compile(r"10de:(1ae8|1af[0-9a-f]|22a[0-9a-f])")
_CONNECTX_7 = "15b3:1021"


@dataclass(frozen=True)
class Fabric:
    """The state of a host that needs Fabric Manager.

    `is_bridged` means that the switches are behind a network adapter, as on B200 and B300 boards, and need nvlsm too.
    `version` is Fabric Manager's installed version. `disabled` lists the driver's services that do not start at boot.
    """

    is_bridged: bool = False
    version: str | None = None
    is_running: bool = False
    disabled: tuple[str, ...] = ()


def parse_fabric(sections: Sections) -> Fabric | None:
    """Return the state of Fabric Manager, or None if the host does not need it.

    A virtual machine that sees no switch relies on its hypervisor's Fabric Manager.
    """
    facts = sections.one("fabric").fields
    switches = [line for line in sections.one("nvswitches").lines if not line.endswith(" vfio-pci")]
    if not (switches or "bridge" in facts) or facts.get("nvlink") == "off":
        return None
    version = re.search(r"\b[0-9]{3}\.[0-9]{1,9}(\.[0-9]{1,9})?", facts.get("version", ""))
    disabled = tuple(unit for unit in ("nvidia-fabricmanager", "nvidia-persistenced") if facts.get(unit) == "disabled")
    return Fabric("bridge" in facts, version[0] if version else None, "running" in facts, disabled)


def described_fabric(pci: Collection[str], targets: Collection[str]) -> Fabric | None:
    """Return the fabric of a freshly installed machine with these PCI devices and GPU targets."""
    if _CONNECTX_7 in pci and {"sm_100", "sm_103"} & set(targets):
        return Fabric(is_bridged=True)
    return Fabric() if any(map(NVSWITCH.fullmatch, pci)) else None
