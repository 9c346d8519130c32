"""Parses the graphics sections of a probe: the PCI bus first, then what each driver reports about its cards."""

import re
from collections.abc import Iterator
from dataclasses import replace

from labrig.machine.model import Card, NvidiaDriver
from labrig.machine.sections import Sections
from labrig.terminal_codes import printable

_LONGEST_NAME = 100
_SMI_ROW = re.compile(
    r"(?P<address>[0-9A-Fa-f]{4,8}:\w\w:\w\w\.\d), 0x(?P<product>\w{4})10DE, (?P<capability>[^,]+), "
    r"(?P<driver>[0-9]{1,9}(?:\.[0-9]{1,9})*), (?P<uuid>[\w-]+), (?P<name>.*)"
)


def bus_address(text: str) -> str:
    """Return a PCI address in one form for `01:00.0`, `0000:01:00.0` and `00000000:01:00.0`."""
    *domain, bus, slot = text.lower().split(":")
    return f"{int(domain[0], 16) if domain else 0:04x}:{bus}:{slot}"


def parse_cards(sections: Sections) -> tuple[Card, ...]:
    cards = {}
    for line in sections.one("pci").lines:
        address, pci, *driver = line.split()
        cards[address] = Card(address, pci, *driver[:1])
    # WSL2 and some sandboxes show the driver's cards without their PCI devices.
    for reported in (*nvidia_cards(sections), *_amd_cards(sections)):
        cards[reported.address] = replace(reported, bound_to=cards.get(reported.address, reported).bound_to)
    known = {card.pci for card in cards.values()}
    wsl_cards = [card for card in _wsl_cards(sections) if card.pci not in known]
    return (*(cards[address] for address in sorted(cards)), *wsl_cards)


def _wsl_cards(sections: Sections) -> Iterator[Card]:
    """Yield a WSL2 host's cards, starting with ROCm's. Windows gives no bus addresses, so they are made up."""
    agents = re.findall(r"Name: +(gfx[0-9a-f]+) *\n +Chip ID: +(\d+)", sections.one("rocminfo").text)
    rocm_cards = {f"1002:{int(chip):04x}": (arch, str(ordinal)) for ordinal, (arch, chip) in enumerate(agents)}
    listed = map(":".join, re.findall(r"ven_(\w{4})&dev_(\w{4})", sections.one("windows-displays").text.lower()))
    for number, pci in enumerate(dict.fromkeys([*rocm_cards, *listed])):
        arch, selector = rocm_cards.get(pci, (None, None))
        yield Card(f"0000:ff:{number:02x}.0", pci, arch=arch, selector=selector)


def parse_nvidia_driver(sections: Sections) -> NvidiaDriver:
    module = sections.one("nvidia-module").text
    modules = ("open" if "Open Kernel Module" in module else "proprietary") if module else None
    loaded = next(iter(re.findall(r" (\d{3}\.[\d.]+) ", module)), None)
    smi_lines = sections.one("nvidia-smi").lines
    if row := next(filter(None, map(_SMI_ROW.fullmatch, smi_lines)), None):
        return NvidiaDriver(row["driver"], modules, loaded=loaded)
    error = (smi_lines[0] if smi_lines else "nvidia-smi did not answer") if sections.has("nvidia-smi") else None
    return NvidiaDriver(None, modules, error, loaded)


def nvidia_cards(sections: Sections) -> Iterator[Card]:
    for row in filter(None, map(_SMI_ROW.fullmatch, sections.one("nvidia-smi").lines)):
        capability = re.fullmatch(r"([0-9]{1,2})\.([0-9])", row["capability"])
        yield Card(
            bus_address(row["address"]),
            f"10de:{row['product'].lower()}",
            arch=f"sm_{capability[1]}{capability[2]}" if capability else None,
            name=printable(row["name"])[:_LONGEST_NAME],
            selector=row["uuid"],
        )


def _amd_cards(sections: Sections) -> Iterator[Card]:
    nodes = [
        {name: int(value) for name, value in map(str.split, section.lines)}
        for section in sorted(sections.all("kfd"), key=lambda section: int(section.subject))
    ]
    # The runtime numbers its GPUs in the order of these nodes. Nodes without SIMDs are CPUs.
    for ordinal, node in enumerate(node for node in nodes if node.get("simd_count")):
        target, location = node.get("gfx_target_version", 0), node["location_id"]
        yield Card(
            f"{node.get('domain', 0):04x}:{location >> 8:02x}:{location >> 3 & 0x1F:02x}.{location & 7}",
            f"1002:{node['device_id']:04x}",
            arch=f"gfx{target // 10000}{target // 100 % 100:x}{target % 100:x}" if target else None,
            selector=str(ordinal),
        )
