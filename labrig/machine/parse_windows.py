"""Reads the sections that are the Windows probe's own."""

import re
from collections.abc import Iterator
from dataclasses import replace

from labrig.machine.cards import bus_address, nvidia_cards
from labrig.machine.drivers import DriverState
from labrig.machine.model import VENDORS, Account, Card, Machine, Release
from labrig.machine.sections import Section, Sections
from labrig.machine.windows import Display, WindowsState
from labrig.shared.specs import Toolset

_FIRST_BUILD_OF_11 = 22000
_SERVICES = {"nvidia": "nvlddmkm", "amd": "amd"}
# The numbers of IsProcessorFeaturePresent. Windows has none for the flags that always come with these.
_FEATURES = {
    "10": ("sse2",),
    "38": ("sse4_2",),
    "39": ("avx",),
    "40": ("avx2", "fma", "f16c", "bmi2"),
    "41": ("avx512f", "avx512cd", "avx512vl", "avx512dq", "avx512bw"),
}


def windows_machine(sections: Sections) -> Machine:
    about, devices = _fields(sections.one("windows")), list(_devices(sections))
    is_elevated = about["administrator"] == "True"
    features = (flag for number in sections.one("processor-features").lines for flag in _FEATURES.get(number, ()))
    cards = _cards(sections, devices)
    # A card that nvidia-smi lists has a driver that works, even if Windows did not list it.
    answering = {card.address: Display(has_driver=True) for card in cards}
    return Machine(
        release=Release("windows", "11" if int(about["build"]) >= _FIRST_BUILD_OF_11 else "10"),
        account=Account(about["home"], is_elevated, is_elevated, about["path"]),
        cpus=int(sections.one("cpus").text),
        ram_mb=int(sections.one("memory").text) >> 20,
        cpu_flags=frozenset(features),
        libc="",
        processor="x86_64" if about["processor"] == "AMD64" else about["processor"],
        cards=cards,
        drivers=DriverState(
            added=frozenset(sections.one("added").lines),
            logins=tuple(dict.fromkeys(sections.one("logins").lines)),
            gpu_jobs=sum(len(section.lines) for section in sections.all("gpu-jobs")),
        ),
        windows=WindowsState(
            name=about["name"],
            program_files=about["program-files"],
            free_megabytes={drive: int(free) >> 20 for drive, free in _fields(sections.one("disks")).items()},
            displays=answering | {card.address: display for card, display in devices},
            display_failure=sections.one("displays-failed").text if sections.has("displays-failed") else None,
            toolsets=tuple(Toolset(it.subject, version) for it in sections.all("msvc") for version in it.lines),
            runtime=sections.one("vc-runtime").text.removeprefix("v") or None,
            long_paths=about["long-paths"] == "1",
            smart_app_control=about["smart-app-control"] == "1",
            installed={name: asked == "True" for name, asked in _fields(sections.one("installed")).items()},
            update_awaits_reboot=bool(sections.one("reboot-pending").lines),
        ),
    )


def _fields(section: Section) -> dict[str, str]:
    return {name: value for name, _, value in (line.partition("=") for line in section.lines)}


def _devices(sections: Sections) -> Iterator[tuple[Card, Display]]:
    for number, section in enumerate(sections.all("display")):
        if not (ids := re.search(r"VEN_(\w{4})&DEV_(\w{4})", section.subject)):
            continue
        about, pci = _fields(section), ":".join(ids.groups()).lower()
        # The location's words are translated, but it always ends in the bus, the device and the function.
        place = list(map(int, re.findall(r"\d+", about["location"])[-3:]))
        bus, device, function = place if len(place) == 3 else (0xFF, number, 0)
        vendor = VENDORS.get(pci[:4], "")
        has_driver = bool(vendor) and about["service"].lower().startswith(_SERVICES[vendor])
        version = about["adrenalin"] if vendor == "amd" else _nvidia_version(about["driver"])
        display = Display(has_driver, int(about["problem"] or 0), version if has_driver and version else None)
        yield Card(f"0000:{bus:02x}:{device:02x}.{function}", pci), display


def _nvidia_version(windows_version: str) -> str:
    """32.0.15.8278 is 582.78."""
    digits = "".join(part.zfill(4) for part in windows_version.split(".")[2:])[-5:]
    return digits and f"{digits[:3]}.{digits[3:]}"


def _cards(sections: Sections, devices: list[tuple[Card, Display]]) -> tuple[Card, ...]:
    cards = {card.address: card for card, _ in devices}
    for answered in nvidia_cards(sections):
        # A virtual machine can give the driver another address for the card than it gives Windows.
        twins = (it for it in cards.values() if it.pci == answered.pci and not it.selector)
        address = answered.address if answered.address in cards else next(twins, answered).address
        cards[address] = replace(answered, address=address)

    served = [card.address for card, display in devices if card.vendor == "amd" and display.works]
    listed = re.findall(r"(?im)^[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.\d$", sections.one("hip-order").text)
    for ordinal, address in enumerate(served if len(served) == 1 else map(bus_address, listed)):
        if address in served:
            cards[address] = replace(cards[address], selector=str(ordinal))
    return tuple(cards[address] for address in sorted(cards))
