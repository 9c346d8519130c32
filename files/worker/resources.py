"""The worker's zip file, and the templates in it."""

import pkgutil
from pathlib import Path


def worker_zip() -> Path:
    """Return the zip file that this code runs from."""
    return Path(__file__).parent.parent


def template(name: str) -> str:
    return (pkgutil.get_data("worker", f"templates/{name}") or b"").decode().replace("\r\n", "\n")
