"""Identifies a machine's cards and selects the cards to use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from labrig.catalogue import Catalogue
from labrig.errors import Refusal
from labrig.inputs.settings import Settings
from labrig.machine.cards import bus_address
from labrig.machine.model import Card, Machine

_VISIBLE_DEVICES = {"nvidia": "CUDA_VISIBLE_DEVICES", "amd": "ROCR_VISIBLE_DEVICES"}
_EXAMPLE_TARGET = {"nvidia": "sm_120", "amd": "gfx1201"}


@dataclass(frozen=True)
class Gpu:
    """An identified card. `selector` names it in the runtime's variable `selected_by`, once a driver serves it."""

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

    @property
    def used(self) -> bool:
        return self.unused_because is None

    def __str__(self) -> str:
        return f"{self.name} ({self.arch or self.pci})"


def identify(machine: Machine, settings: Settings, catalogue: Catalogue) -> list[Gpu]:
    """Return the NVIDIA and AMD cards. Other vendors' cards are displays, and of no use to the stack."""
    if machine.windows and machine.windows.display_failure is not None and settings["gpu_vendor"] != "cpu":
        remedy = "check the WMI service with `winmgmt /verifyrepository`"
        if not machine.account.administrator and not machine.is_controller:
            remedy = "log in as an administrator, since over SSH Windows tells nobody else"
        raise Refusal(
            "gpu-query-failed",
            f"Windows could not list its graphics cards: {machine.windows.display_failure}",
            f"{remedy}, or set gpu_vendor: cpu",
        )
    # Windows has no ROCr below HIP.
    variables = _VISIBLE_DEVICES | ({"amd": "HIP_VISIBLE_DEVICES"} if machine.windows else {})
    gpus = [_with_unused_reason(card, card.vendor, settings, catalogue) for card in machine.cards if card.vendor]
    return [replace(gpu, selected_by=variables[gpu.vendor]) for gpu in gpus]


def gpu_of(card: Card, vendor: str, catalogue: Catalogue, gpu_ids: Mapping[str, str]) -> Gpu:
    listed, name = catalogue.card(card.pci) or (None, f"{vendor} card")
    arch = card.arch or gpu_ids.get(card.pci) or (None if listed == "legacy" else listed)
    family = next((row for row in catalogue.rows("families", vendor=vendor) if arch in row["targets"]), {})
    integrated = arch in family.get("integrated", ())
    return Gpu(card.address, card.pci, vendor, card.name or name, arch, family.get("name"), integrated, card.selector)


def _with_unused_reason(card: Card, vendor: str, settings: Settings, catalogue: Catalogue) -> Gpu:
    gpu = gpu_of(card, vendor, catalogue, settings["gpu_ids"])
    family = catalogue.row("families", name=gpu.family) or {}
    if card.bound_to == "vfio-pci":
        return replace(gpu, unused_because="it is set aside for a virtual machine")
    if not family and "legacy" in (catalogue.card(card.pci) or ()):
        return replace(gpu, unused_because="it is too old")
    if gpu.arch in family.get("too_small", ()) and not _is_requested(settings, vendor):
        return replace(gpu, unused_because="it is integrated graphics, slower than the processor")
    return gpu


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
    if not addresses and any(gpu.used and not gpu.integrated for gpu in gpus):
        gpus = _use_only(gpus, lambda gpu: not gpu.integrated, "it is integrated graphics beside a discrete card")
    if any(gpu.used and gpu.vendor == "nvidia" for gpu in gpus):
        gpus = _use_only(gpus, lambda gpu: gpu.vendor == "nvidia", "a stack serves one vendor; gpu_vendor chooses")
    return list(gpus)


def _narrow(gpus: Sequence[Gpu], setting: str, wanted: Sequence[str], field: str) -> list[Gpu]:
    found = {getattr(gpu, field) for gpu in gpus if gpu.used}
    # One list of targets can serve many hosts, but an address names one card.
    absent = [value for value in wanted if value not in found]
    if absent and (field == "address" or len(absent) == len(wanted)):
        present = ", ".join(f"{gpu} at {gpu.address}" for gpu in gpus) or "no NVIDIA or AMD card"
        message = f"{setting} asks for {', '.join(absent)}, and this host has {present}"
        raise Refusal("no-such-gpu", message, f"correct {setting}")
    return _use_only(gpus, lambda gpu: getattr(gpu, field) in wanted, f"{setting} leaves it out")


def _use_only(gpus: Sequence[Gpu], wanted: Callable[[Gpu], bool], reason: str) -> list[Gpu]:
    return [replace(gpu, unused_because=reason) if gpu.used and not wanted(gpu) else gpu for gpu in gpus]


def check_supported(gpus: Sequence[Gpu], settings: Settings) -> None:
    """Refuse an unknown or unsupported card, so that its host is not mistaken for a host without a card."""
    for gpu in gpus:
        if gpu.used and not gpu.arch:
            raise Refusal(
                "unknown-gpu",
                f"the catalogue does not know the card {gpu.pci} at {gpu.address}",
                f'declare its target, as in gpu_ids: {{"{gpu.pci}": {_EXAMPLE_TARGET[gpu.vendor]}}}',
            )
    old = [gpu for gpu in gpus if not gpu.family and (gpu.used or not any(other.used for other in gpus))]
    if old and settings["gpu_vendor"] != "cpu":
        raise Refusal(
            "unsupported-gpu",
            f"{old[0]} is not supported: labrig knows NVIDIA from Maxwell on, and AMD from RDNA2 and CDNA on",
            "set gpu_vendor: cpu to provision the host without it",
        )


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
