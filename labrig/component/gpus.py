"""Identifies a machine's cards and selects the cards to use."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from labrig.catalogue import Catalogue
from labrig.errors import Problem, Refusal
from labrig.inputs.settings import Settings
from labrig.machine.cards import bus_address
from labrig.machine.model import Card, Machine
from labrig.shared.records import PartRecord

_VISIBLE_DEVICES = {"nvidia": "CUDA_VISIBLE_DEVICES", "amd": "ROCR_VISIBLE_DEVICES"}
_EXAMPLE_TARGET = {"nvidia": "sm_120", "amd": "gfx1201"}
_INTEL = "8086:"
# An Arc is left beside a Radeon only if the Radeon is too old for ROCm.
_VENDOR_ORDER = ("nvidia", "intel", "amd")
_GRAPHICS_MODULES = ("amdgpu", "i915", "xe")
_SET_UP_WITHOUT = "the host's stack was installed without this GPU"
_NOT_IN_WSL = "this GPU needs Vulkan, which labrig does not set up in WSL2"


@dataclass(frozen=True)
class Gpu:
    """An identified card. `selector` names it in the runtime's variable `selected_by`, once a driver serves it.

    `vulkan_only` means that labrig has neither CUDA nor ROCm for the card on this host.
    """

    address: str
    pci: str
    vendor: str
    name: str
    arch: str | None
    family: str | None
    integrated: bool = False
    selector: str | None = None
    unused_because: str | None = None
    selected_by: str = ""
    vulkan_only: bool = False
    bound_to: str = ""

    @property
    def used(self) -> bool:
        return self.unused_because is None

    @property
    def is_served(self) -> bool:
        """Return whether a Linux driver offers the card. Vulkan needs no more than the kernel's graphics module."""
        return bool(self.selector) or (self.vulkan_only and self.bound_to in _GRAPHICS_MODULES)

    def __str__(self) -> str:
        return f"{self.name} ({self.arch or self.pci})"


def identify(machine: Machine, settings: Settings, catalogue: Catalogue) -> list[Gpu]:
    """Return the NVIDIA, AMD and Intel Arc cards. Other cards are displays, and of no use to the stack."""
    if machine.windows and machine.windows.display_failure is not None and settings["gpu_vendor"] != "cpu":
        remedy = "check the WMI service with `winmgmt /verifyrepository`"
        if not machine.account.administrator and not machine.is_controller:
            remedy = "log in as an administrator, because Windows lists GPUs only for administrators over SSH"
        raise Refusal(
            "gpu-query-failed",
            f"Windows could not list the host's GPUs: {machine.windows.display_failure}",
            f"{remedy}, or set gpu_vendor: cpu",
        )
    # Windows has no ROCr below HIP.
    variables = _VISIBLE_DEVICES | ({"amd": "HIP_VISIBLE_DEVICES"} if machine.windows else {})
    gpus = []
    for card in machine.cards:
        if vendor := card.vendor or _intel_if_arc(card, catalogue, settings["gpu_ids"]):
            gpu = gpu_of(card, vendor, catalogue, settings["gpu_ids"])
            # ROCm is built for x86_64 alone.
            lacks_rocm = vendor == "amd" and machine.processor != "x86_64" and has_vulkan(gpu)
            gpu = replace(gpu, selected_by=variables.get(vendor, ""), vulkan_only=gpu.vulkan_only or lacks_rocm)
            gpus.append(replace(gpu, unused_because=_why_unused(gpu, machine, settings, catalogue)))
    return gpus


def _intel_if_arc(card: Card, catalogue: Catalogue, gpu_ids: Mapping[str, str]) -> str | None:
    return "intel" if card.pci.startswith(_INTEL) and (catalogue.card(card.pci) or card.pci in gpu_ids) else None


def has_vulkan(gpu: Gpu) -> bool:
    """Return whether there is a Vulkan driver for the card. Instinct cards have had none since CDNA."""
    return gpu.family != "cdna"


def gpu_of(card: Card, vendor: str, catalogue: Catalogue, gpu_ids: Mapping[str, str]) -> Gpu:
    listed, name = catalogue.card(card.pci) or (None, f"{vendor} card")
    arch = card.arch or gpu_ids.get(card.pci) or (None if listed == "legacy" else listed)
    family = next((row for row in catalogue.rows("families", vendor=vendor) if arch in row["targets"]), {})
    integrated = arch in family.get("integrated", ())
    gpu = Gpu(card.address, card.pci, vendor, card.name or name, arch, family.get("name"), integrated, card.selector)
    return replace(gpu, vulkan_only=family.get("vulkan_only", False), bound_to=card.bound_to)


def _why_unused(gpu: Gpu, machine: Machine, settings: Settings, catalogue: Catalogue) -> str | None:
    family = catalogue.row("families", name=gpu.family) or {}
    if gpu.bound_to == "vfio-pci":
        return "reserved for a virtual machine (vfio-pci)"
    if not family and "legacy" in (catalogue.card(gpu.pci) or ()):
        return "too old to be supported"
    if gpu.vulkan_only and machine.wsl:
        return _NOT_IN_WSL
    if _is_requested(settings, gpu.vendor):
        return None
    if gpu.arch in family.get("too_small", ()):
        return "an integrated GPU that is slower than the CPU"
    is_unasked_move = gpu.vendor == "intel" and settings["gpu_vendor"] == "auto" and _runs_a_cpu_stack(machine)
    return _SET_UP_WITHOUT if is_unasked_move else None


def _runs_a_cpu_stack(machine: Machine) -> bool:
    """Return whether all that is live was made for no card. Earlier releases set up a host with an Arc that way.

    Every root counts, since the install root can depend on the groups that this decides.
    """
    generations = (live for installation in machine.installations.values() for live in installation.live.values())
    made_for = {target for live in generations for part in live.parts.values() for target in _made_for(part)}
    return made_for == {"cpu"}


def _made_for(part: PartRecord) -> Sequence[str]:
    """Return the targets that a part was chosen for. A part with no lock entry may show them by its variant."""
    if targets := (part.get("asked") or {}).get("targets"):
        return list(targets)
    return [variant] if (variant := part.get("variant")) in ("cpu", "vulkan") else []


def _is_requested(settings: Settings, vendor: str) -> bool:
    return settings["gpu_vendor"] == vendor or bool(settings.pinned("gpu_arch") or settings.pinned("gpu_devices"))


def select(gpus: Sequence[Gpu], settings: Settings) -> list[Gpu]:
    """Return the same cards, with `unused_because` set on each card that will not be used."""
    if settings["gpu_vendor"] == "cpu":
        return _use_only(gpus, lambda gpu: False, "gpu_vendor is cpu")
    addresses = [bus_address(address) for address in settings.pinned("gpu_devices") or ()]
    vendor = settings.pinned("gpu_vendor")
    for setting, wanted, field in (
        ("gpu_vendor", [vendor] if vendor else [], "vendor"),
        ("gpu_arch", settings.pinned("gpu_arch") or [], "arch"),
        ("gpu_devices", addresses, "address"),
    ):
        if wanted:
            gpus = _narrow(gpus, setting, wanted, field)
    if any(gpu.used and not gpu.vulkan_only for gpu in gpus):
        reason = "supports only Vulkan, and another GPU has CUDA or ROCm; set gpu_devices to use it"
        gpus = _use_only(gpus, lambda gpu: not gpu.vulkan_only, reason)
    if not addresses and any(gpu.used and not gpu.integrated for gpu in gpus):
        gpus = _use_only(gpus, lambda gpu: not gpu.integrated, "an integrated GPU, and the host has a discrete GPU")
    first = min((gpu.vendor for gpu in gpus if gpu.used), key=_VENDOR_ORDER.index, default=None)
    return _use_only(
        gpus, lambda gpu: gpu.vendor == first, "a stack uses one vendor's GPUs; set gpu_vendor to choose the vendor"
    )


def _narrow(gpus: Sequence[Gpu], setting: str, wanted: Sequence[str], field: str) -> list[Gpu]:
    found = {getattr(gpu, field) for gpu in gpus if gpu.used}
    # One list of targets can serve many hosts, but an address names one card.
    absent = [value for value in wanted if value not in found]
    if absent and (field == "address" or len(absent) == len(wanted)):
        present = ", ".join(f"{gpu} at {gpu.address}" for gpu in gpus) or "no NVIDIA, AMD or Intel Arc GPU"
        message = f"{setting} asks for {', '.join(absent)}, but this host has {present}"
        raise Refusal(
            "no-such-gpu", message, f"correct {setting}" + ", or declare a new Arc in gpu_ids" * ("intel" in absent)
        )
    return _use_only(gpus, lambda gpu: getattr(gpu, field) in wanted, f"not selected by {setting}")


def _use_only(gpus: Sequence[Gpu], wanted: Callable[[Gpu], bool], reason: str) -> list[Gpu]:
    return [replace(gpu, unused_because=reason) if gpu.used and not wanted(gpu) else gpu for gpu in gpus]


def check_supported(gpus: Sequence[Gpu], settings: Settings) -> None:
    """Refuse an unknown or unsupported card, so that its host is not mistaken for a host without a card."""
    for gpu in gpus:
        if gpu.used and not gpu.arch:
            raise Refusal(
                "unknown-gpu",
                f"the catalogue does not know the GPU {gpu.pci} at {gpu.address}",
                f'declare its architecture, as in gpu_ids: {{"{gpu.pci}": {_EXAMPLE_TARGET[gpu.vendor]}}}',
            )
    old = [gpu for gpu in gpus if not gpu.family and (gpu.used or not any(other.used for other in gpus))]
    if old and settings["gpu_vendor"] != "cpu":
        raise Refusal(
            "unsupported-gpu",
            f"{old[0]} is not supported: labrig supports NVIDIA from Maxwell on, AMD's discrete GPUs from Polaris on, "
            "AMD's integrated graphics from RDNA2 on, and Intel Arc",
            "set gpu_vendor: cpu to set up the host without the GPU",
        )


def advice(gpus: Sequence[Gpu], machine: Machine, settings: Settings) -> Iterator[Problem]:
    """Yield a note if a host computes on its CPU unasked, though Vulkan could use one of its cards."""
    # Integrated graphics are on bus 0. A description has no real addresses.
    unknown = [
        card for card in machine.cards if card.pci.startswith(_INTEL) and not card.address.startswith("0000:00:")
    ]
    if unknown and not gpus and not machine.described and not machine.wsl and settings["gpu_vendor"] != "cpu":
        message = f"the stack runs on the CPU, because the catalogue does not know the Intel GPU {unknown[0].pci}"
        remedy = f'if the GPU is an Arc, declare its architecture, as in gpu_ids: {{"{unknown[0].pci}": bmg}}'
        yield Problem("unknown-gpu", message, f"{remedy}; or set gpu_vendor: cpu", needs_action=False)
    remedies = {
        _SET_UP_WITHOUT: "set gpu_vendor: intel to move llama.cpp and Ollama to Vulkan",
        _NOT_IN_WSL: "set up Windows itself, where llama.cpp and Ollama use Vulkan",
    }
    idle = next((gpu for gpu in gpus if gpu.unused_because in remedies), None)
    if idle and settings["gpu_vendor"] != "cpu" and not any(gpu.used for gpu in gpus):
        message = f"the stack runs on the CPU, and {idle} is unused, because {idle.unused_because}"
        remedy = f"{remedies[str(idle.unused_because)]}; or set gpu_vendor: cpu to do without the GPU"
        yield Problem("gpu-unused", message, remedy, needs_action=False)


def detected_groups(system: str, wsl: bool, gpus: Sequence[Gpu]) -> list[str]:
    """Return the groups that a host joins by its system and cards, from lowest precedence to highest."""
    used = [gpu for gpu in gpus if gpu.used]
    systems = [system, "wsl"] if wsl else [system]
    vendor = used[0].vendor if used else "cpu"
    families = sorted({gpu.family for gpu in used if gpu.family})
    targets = sorted({gpu.arch for gpu in used if gpu.arch})
    return [*systems, vendor, *(f"{name}_{vendor}" for name in systems), *families, *targets]


def visible_devices_env(gpus: Sequence[Gpu]) -> dict[str, str]:
    """Return the variable that hides all other cards from the vendor's runtime."""
    selectors = [gpu.selector for gpu in gpus if gpu.selector]
    return {gpus[0].selected_by: ",".join(selectors)} if selectors else {}
