"""Reads a host's `rollout_*` settings."""

from functools import cache

from labrig.errors import Origin
from labrig.inputs.inventory import limit
from labrig.inputs.inventory.model import Inventory
from labrig.inputs.settings import Settings
from labrig.schedule.waves import Policy

_COUNTS = dict.fromkeys(("auto", "true", "yes", "on"), 1) | dict.fromkeys(("none", "false", "no", "off", ""), 0)


def policy_of(settings: Settings, inventory: Inventory, detected: tuple[str, ...]) -> Policy:
    """Return a host's rollout policy. `detected` are the groups that a host can join by detection."""
    asked = settings["rollout_canary"]
    patterns = (asked,) if isinstance(asked, str) else tuple(asked)
    canaries, named = _canaries(inventory, detected, patterns, settings.origins.get("rollout_canary"))
    return Policy(canaries, named, settings["rollout_batch"], settings["rollout_max_failures"], patterns != ("auto",))


@cache
def _canaries(
    inventory: Inventory, detected: tuple[str, ...], patterns: tuple[str, ...], origin: Origin | None
) -> tuple[int, frozenset[str]]:
    word = ",".join(patterns)
    if not origin or (word not in inventory.hosts and word not in inventory.groups):
        count = int(word) if word.isdecimal() else _COUNTS.get(word.lower())
        if count is not None:
            return count, frozenset()
    return 1, frozenset(limit.select(inventory, patterns, detected, f"{origin}: rollout_canary"))
