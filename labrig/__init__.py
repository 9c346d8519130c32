"""labrig turns a lab's machines into proved AI workstations.

A site's `inventory.py` and `deploy.py` each call one of the functions here.
"""

from typing import TYPE_CHECKING, Any

from labrig import startup

if TYPE_CHECKING:
    from labrig.run.deployed import DeployedHost


def load_inventory(site_file: str, inventory: str | None = None) -> dict[str, Any]:
    """Validate the site that contains `site_file`, and return its groups in pyinfra's format."""
    with startup.frozen_heap():
        with startup.bytecode_caching():
            from labrig.run import entry

        return entry.load_inventory(site_file, inventory)


def deploy() -> "DeployedHost":
    """Probe and plan the current pyinfra host, queue the work that it needs, and return what was found."""
    from labrig.run import entry

    return entry.deploy()
