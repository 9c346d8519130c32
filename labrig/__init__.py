"""labrig turns a lab's machines into proved AI workstations.

A site's `inventory.py` and `deploy.py` each call one of the functions here.
"""

from typing import Any

from labrig import startup


def load_inventory(site_file: str, inventory: str | None = None) -> dict[str, Any]:
    """Validate the site that contains `site_file`, and return its groups in pyinfra's format."""
    with startup.frozen_heap():
        with startup.bytecode_caching():
            from labrig.apply import entry

        return entry.load_inventory(site_file, inventory)


def deploy() -> None:
    """Probe and plan the current pyinfra host, and queue the work that it needs."""
    from labrig.apply import entry

    entry.deploy()
