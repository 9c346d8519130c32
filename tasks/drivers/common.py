"""Message text that both vendors' drivers share, on Linux and on Windows."""

from labrig.api import Problem

OR_OMIT_CARD = "or leave the GPU out with gpu_devices or gpu_vendor: cpu"


def reboot_wait_note(error: str, blocker: str, remedy: str) -> Problem:
    """Return the note for a driver that is in use and cannot be replaced yet."""
    message = f"{error}; labrig replaces a driver only when it can reboot the host, but {blocker}"
    return Problem("driver-waits", message, remedy, postpones=True)
