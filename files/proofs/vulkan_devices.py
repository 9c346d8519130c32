"""Matches the devices that Vulkan offers with the cards in use, so that no other device can stand in for a card."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from proofs.harness import expect, options

SELECTED_BY = "GGML_VK_VISIBLE_DEVICES"
# The first match applies. Many of NVIDIA's names lack the vendor, as in "Tesla P40".
_VENDORS = {
    "software": "llvmpipe|lavapipe|SwiftShader|Basic Render",
    "amd": "AMD|Radeon|RADV",
    "intel": "Intel",
    "nvidia": "",
}


@dataclass(frozen=True)
class Device:
    """A device as the program names it. `address` is empty if the program or the driver does not tell."""

    name: str
    description: str
    integrated: bool = False
    address: str = ""

    @property
    def vendor(self) -> str:
        return next(vendor for vendor, pattern in _VENDORS.items() if re.search(pattern, self.description))


def among_the_cards(devices: Sequence[Device]) -> list[Device]:
    """Return the devices that can be cards in use, and fail if there are too few. With no card, return them all."""
    if not (cards := options().get("cards")):
        return list(devices)
    vendor, takes_integrated = cards[0]["vendor"], any(card["integrated"] for card in cards)
    # NVIDIA's GB10 counts as integrated to Vulkan, and is never beside a better card.
    found = [
        device
        for device in devices
        if device.vendor == vendor and (takes_integrated or vendor == "nvidia" or not device.integrated)
    ]
    offered = ", ".join(device.description for device in devices) or "nothing"
    expect(
        len(found) >= (1 if SELECTED_BY in os.environ else len(cards)),
        f"Vulkan offers {len(found)} of the {len(cards)} {vendor} GPU(s) in use; it offers {offered}\n"
        "the Vulkan driver is missing or too old for the GPU, or this account may not open the GPU",
    )
    return found


def expect_every_card(proved: Sequence[Device]) -> None:
    """Fail unless each card's address is among the proved devices, if all addresses are known and none is hidden."""
    addresses = {device.address.lower() for device in proved}
    if all(addresses) and SELECTED_BY not in os.environ:
        missing = {card["address"] for card in options().get("cards", ())} - {None, *addresses}
        expect(not missing, f"nothing ran on the GPU at {', '.join(sorted(missing))}, which Vulkan does not offer")
