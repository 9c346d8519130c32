"""Reads the tables of `nvidia-smi --format=csv,nounits`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from labrig.machine.activity import BUSY_PERCENT, FAILING, WARNING, Fault, GpuActivity, faults
from labrig.machine.activity.values import address_in, number

Fields = Mapping[str, str]

# The bits of nvmlClocksEventReasons. The ordinary power cap, 0x4, is no fault.
_HARDWARE_SLOWDOWN, _SOFTWARE_THERMAL, _HARDWARE_THERMAL, _POWER_BRAKE = 0x8, 0x20, 0x40, 0x80
_LOST = re.compile(r"Unable to de\w+ the device handle|GPU is lost")


def read_tables(lines: Iterable[str]) -> dict[str, dict[str, str]]:
    """Return each GPU's fields from all tables, by its address. `lost` is the error of a GPU that does not answer."""
    gpus: dict[str, dict[str, str]] = defaultdict(dict)
    names: list[str] = []
    for line in lines:
        cells = [cell.strip() for cell in line.split(",")]
        if cells[0] in ("pci.bus_id", "gpu_bus_id"):
            # Since release 535, the driver calls throttle reasons event reasons.
            names = [cell.partition(" [")[0].replace("_throttle_", "_event_") for cell in cells]
        elif (address := address_in(line)) and _LOST.search(line):
            gpus[address]["lost"] = line.strip()
        elif address and len(cells) == len(names):
            gpus[address].update(zip(names, cells, strict=True))
    return dict(gpus)


def activity_of(fields: Fields) -> GpuActivity:
    return GpuActivity(
        utilization=number(fields.get("utilization.gpu")),
        memory_used_mb=number(fields.get("memory.used")),
        memory_total_mb=number(fields.get("memory.total")),
        temperature=number(fields.get("temperature.gpu")),
        faults=(*_state_faults(fields), *_memory_faults(fields), *_throttling(fields)),
    )


def has_recovered(fields: Fields) -> bool:
    """Return whether the driver says that the GPU needs no reset. Drivers before release 570 do not say."""
    return fields.get("gpu_recovery_action") == "None"


def link_fault(fields: Fields, widths: tuple[int, int] | None) -> Fault | None:
    """Return the fault of a slow link. `widths` are from sysfs, which also knows how many lanes the slot has."""
    # An idle GPU slows its link to save power, and a GPU without memory of its own sends no data over PCIe.
    if not _is_busy(fields) or fields.get("pstate") not in ("P0", "P1", "P2") or not number(fields.get("memory.total")):
        return None
    width, widest, generation, newest = (
        number(fields.get(f"pcie.link.{name}")) or 0
        for name in ("width.current", "width.max", "gen.current", "gen.max")
    )
    width, widest = widths or (width, widest)
    if 0 < width < widest or 0 < generation < newest:
        return faults.degraded_link(f"Gen{generation} x{width}", f"Gen{newest} x{widest}")
    return None


def _is_busy(fields: Fields) -> bool:
    return (number(fields.get("utilization.gpu")) or 0) >= BUSY_PERCENT


def _state_faults(fields: Fields) -> Iterator[Fault]:
    action = fields.get("gpu_recovery_action", "None").strip("[]")
    if lost := fields.get("lost") or next(filter(_LOST.search, fields.values()), None):
        yield faults.off_the_bus(f"nvidia-smi says `{lost}`")
    elif any("requires reset" in value for value in fields.values()) or re.search("Reset|Reboot|Drain", action):
        yield Fault("needs-reset", FAILING, "the driver says that the GPU needs a reset", faults.RESET)


def _memory_faults(fields: Fields) -> Iterator[Fault]:
    def is_set(name: str) -> bool:
        return fields.get(name) in ("Yes", "1")

    if count := number(fields.get("ecc.errors.uncorrected.volatile.total")):
        yield faults.uncorrected_errors(count)
    elif count := number(fields.get("ecc.errors.corrected.volatile.total")):
        yield faults.corrected_errors(count)
    if is_set("remapped_rows.failure"):
        message = "the GPU could not replace a faulty row of its memory"
        yield Fault("memory-repair-failed", FAILING, message, "have the GPU's vendor replace the GPU")
    elif is_set("remapped_rows.pending") or is_set("retired_pages.pending"):
        message = "the GPU has faulty memory, which it stops using at its next reset"
        yield Fault("memory-repair-pending", WARNING, message, "reboot the host")


def _throttling(fields: Fields) -> Iterator[Fault]:
    mask = fields.get("clocks_event_reasons.active", "")
    reasons = int(mask, 16) if re.fullmatch("0x[0-9A-Fa-f]{1,16}", mask) else 0
    # Some laptops report the driver's thermal slowdown whenever they are idle.
    if reasons & _HARDWARE_THERMAL or (reasons & _SOFTWARE_THERMAL and _is_busy(fields)):
        yield faults.too_hot(f"{fields.get('temperature.gpu')} °C")
    elif reasons & (_POWER_BRAKE | _HARDWARE_SLOWDOWN):
        message = "the GPU's hardware has cut its clocks by half or more, usually for lack of power"
        yield Fault("throttled", WARNING, message, "check the power supply and the GPU's power cables")
