"""The drivers of cards that labrig uses only through Vulkan. On Linux, amd.py serves such Radeons too."""

from labrig.api import Context, Driver, DriverChoice, Refusal

from .amd import access_steps
from .common import OR_OMIT_CARD


class IntelDriver(Driver):
    """Intel Arc on Linux. The driver is the kernel's, and llama.cpp and Ollama ask for Mesa themselves."""

    name = "intel"

    def choose(self, context: Context) -> DriverChoice:
        if not context.machine.described and (gpu := next((gpu for gpu in context.gpus if not gpu.is_served), None)):
            message = f"neither i915 nor xe drives {gpu} at {gpu.address}"
            remedy = f"install a newer kernel and the distribution's firmware for Intel graphics, {OR_OMIT_CARD}"
            raise Refusal("no-driver", message, remedy)
        steps = () if context.cannot_manage_drivers else access_steps(context)
        return DriverChoice("keep", "the kernel's own driver supports the host's GPUs", steps=steps)


class WindowsVulkan(Driver):
    """The vendor's display driver, which includes Vulkan. The catalogue has no installer for these cards."""

    name = "windows_vulkan"

    def choose(self, context: Context) -> DriverChoice:
        if context.machine.described:
            return DriverChoice(
                "keep", "the vendor's driver must already be installed, because labrig has no installer for it"
            )
        displays = context.windows.displays
        for gpu in context.gpus:
            remedy = f"install the vendor's driver, from its site or with Windows Update, {OR_OMIT_CARD}"
            if not displays[gpu.address].has_driver:
                raise Refusal("no-driver", f"{gpu} has no vendor driver, so Vulkan is not available", remedy)
            if problem := displays[gpu.address].problem:
                raise Refusal("broken-driver", f"the Device Manager has problem code {problem} for {gpu}", remedy)
        return DriverChoice("keep", "the installed driver works", displays[context.gpus[0].address].version)
