"""What llama.cpp and Ollama share on Vulkan, where no variable selects a card by its address."""

from collections.abc import Iterator
from typing import Any

from labrig.api import Context, Problem

_SELECTED_BY = "GGML_VK_VISIBLE_DEVICES"


def driver_tools(context: Context) -> tuple[str, ...]:
    """Return the tools that give the cards Vulkan. NVIDIA's driver has its own, and so has every driver on Windows."""
    if context.machine.windows or context.vendor == "nvidia":
        return ()
    return ("Mesa's Vulkan driver for Intel" if context.vendor == "intel" else "Mesa's Vulkan driver",)


def cards_to_prove(context: Context) -> dict[str, Any]:
    """Return the proof's options that name the cards in use. One run finds and proves each of them."""
    # Windows and WSL2 can give labrig other addresses than they give Vulkan.
    has_addresses = not (context.machine.windows or context.machine.wsl)
    cards = [
        {"vendor": gpu.vendor, "address": gpu.address if has_addresses else None, "integrated": gpu.integrated}
        for gpu in context.vulkan_gpus
    ]
    return {"cards": cards} if cards else {}


def visibility_notes(context: Context) -> Iterator[Problem]:
    """Yield a note if the settings choose among the host's cards, since Vulkan still offers them all."""
    settings = context.settings
    is_narrowed = any(settings.pinned(name) for name in ("gpu_vendor", "gpu_arch", "gpu_devices"))
    if not context.vulkan_only or not is_narrowed or _SELECTED_BY in settings["runtime_env"]:
        return
    in_use = {gpu.address for gpu in context.gpus}
    for card in context.machine.cards:
        target, name = context.catalogue.card(card.pci) or (None, "")
        family = next((row for row in context.catalogue.rows("families") if target in row["targets"]), None)
        is_discrete = family and target not in family.get("integrated", ())
        if is_discrete and card.address not in in_use and card.bound_to != "vfio-pci":
            message = f"Vulkan also offers {name} at {card.address}, which the settings leave out"
            remedy = (
                f"set {_SELECTED_BY} in runtime_env to the numbers that "
                "`vulkaninfo --summary` gives the GPUs that you want"
            )
            yield Problem("vulkan-sees-all", message, remedy, needs_action=False)
