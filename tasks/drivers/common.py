"""What the drivers of both vendors, on both systems, say alike."""

WITHOUT = "or leave the card out with gpu_devices or gpu_vendor: cpu"


def needs_a_reboot(trouble: str, obstacle: str) -> str:
    """Why a driver that is in use stays for now."""
    return f"{trouble}; it is replaced only when a reboot can follow, but {obstacle}"
