"""Message text that both vendors' drivers share, on Linux and on Windows."""

OR_OMIT_CARD = "or leave the card out with gpu_devices or gpu_vendor: cpu"


def reboot_wait_message(error: str, blocker: str) -> str:
    """Return the message for a driver that is in use and cannot be replaced yet."""
    return f"{error}; it is replaced only when a reboot can follow, but {blocker}"
