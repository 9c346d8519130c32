"""Message text that both vendors' drivers share, on Linux and on Windows."""

from labrig.api import Context, Problem

OR_OMIT_CARD = "or leave the GPU out with gpu_devices or gpu_vendor: cpu"


def no_driver_remedy(context: Context, driver: str) -> str:
    """Return the remedy for a GPU without a driver, when labrig may not or cannot install the driver."""
    allow = "" if context.settings["driver_manage"] else "set driver_manage: true, "
    return f"{allow}install {driver} yourself, {OR_OMIT_CARD}"


def reboot_wait_note(error: str, blocker: str, remedy: str) -> Problem:
    """Return the note for a driver that is in use and cannot be replaced yet."""
    message = f"{error}; labrig replaces a driver only when it can reboot the host, but {blocker}"
    return Problem("driver-waits", message, remedy, postpones=True)
