"""Keeps the versions that an index has chosen when an unrelated setting, such as `python_packages`, changes."""

from collections.abc import Mapping
from typing import Any

from labrig.component.choices import Packages
from labrig.inputs.lock import PACKAGES
from labrig.plan.stack import Stack


def earlier_versions(stack: Stack) -> dict[str, str]:
    """Return the versions of the packages that the catalogue leaves open: the host's, or else the lock's latest."""
    installation, found = stack.context.installation, dict[str, str]()
    live = [*installation.generations_of(stack.name).values(), installation.adoptions.get(stack.name)]
    installed = [generation.record.get("packages", {}) for generation in live if generation]
    entries = [pin for pin in stack.lock.pins if pin.name == PACKAGES]
    for name, choice in stack.chosen.items():
        if not isinstance(choice.install, Packages):
            continue
        locked = [pin.chosen for pin in entries if _has_same_release(stack, pin.asked, name)]
        for versions in (*locked, *installed):
            found |= {package: versions[package] for package in choice.install.constraints if package in versions}
    return found


def _has_same_release(stack: Stack, asked: Mapping[str, Any], name: str) -> bool:
    """Return whether an entry of the lock has the same release of this part, for the same kind of system."""
    choice = stack.chosen[name]
    release = " ".join(filter(None, [choice.version, choice.variant]))
    locked = parts.get(name) if isinstance(parts := asked.get("parts"), Mapping) else None
    return asked.get("system") == stack.context.system.kind and f"{locked}.".startswith(f"{release}.")
