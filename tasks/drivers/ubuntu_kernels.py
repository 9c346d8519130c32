"""Ubuntu's prebuilt NVIDIA modules. Each needs one kernel and one version of the driver, so the three move together."""

import re

from labrig.api import Context, Remote, Step

_KERNEL_METAPACKAGE = re.compile(r"linux-(image-|image-extra-|headers-)?(generic|virtual)(-hwe-.*)?")
_MODULES_METAPACKAGE = re.compile(r"linux-modules-nvidia-\d+(-server)?(-open)?-(?!server|open)(?P<flavour>[a-z].*)")


def kernel_metapackages(context: Context) -> list[str]:
    """The modules' metapackage brings only the image of the newest kernel. These bring the rest of its drivers."""
    return sorted(filter(_KERNEL_METAPACKAGE.fullmatch, context.machine.drivers.packages))


def prebuilt_flavours(context: Context) -> list[str]:
    """The kinds of kernel to install prebuilt modules for. There are none unless all of the host's kinds have them."""
    state = context.machine.drivers
    # A virtual machine's kernel is the generic one with fewer modules.
    flavours = sorted({name.replace("virtual", "generic") for name in context.packages.kernel_flavours()})
    # Only the newest kernel has modules for today's driver, so a kernel that somebody holds needs DKMS.
    is_held = any(state.packages[it].held and f"hold {it}" not in state.added for it in kernel_metapackages(context))
    return flavours if all(name.startswith("generic") for name in flavours) and not is_held else []


def tied_to_the_driver(context: Context) -> list[str]:
    """The metapackages that would bring a kernel with no module for a held driver. With DKMS, any kernel gets one."""
    packages = context.machine.drivers.packages
    modules = list(filter(None, map(_MODULES_METAPACKAGE.fullmatch, packages)))
    if any(name.startswith("nvidia-dkms-") for name in packages):
        return []
    flavours = {it["flavour"] for it in modules}
    flavours |= {name.replace("generic", "virtual") for name in flavours}
    images = [f"linux-image-{name}" for name in flavours]
    return sorted(name for name in (*images, *(it[0] for it in modules)) if name in packages)


def extra_modules_steps(context: Context) -> tuple[Step, ...]:
    """Before a reboot into a kernel that came without the package that can have the host's network driver."""
    state = context.machine.drivers
    running, coming = (f"linux-modules-extra-{it}" for it in (state.boot.kernel, state.boot.next_kernel))
    # Newer series have no such package.
    same_series = state.boot.kernel.partition("-")[0] == state.boot.next_kernel.partition("-")[0]
    if context.cannot_manage_drivers or running not in state.packages or coming in state.packages or not same_series:
        return ()

    def run(remote: Remote) -> None:
        context.packages.install(remote, [coming])

    why = "that kernel boots next, and lacks drivers that the running kernel has"
    return (Step("extra-modules", f"Install {coming}", why, run, replan=True),)
