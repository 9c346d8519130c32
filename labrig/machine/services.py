"""What a host's ledgers say of its services."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from labrig.machine.installation import Installation

_LEDGER = "service-"


@dataclass(frozen=True)
class ServiceState:
    """It has a `key` only once it has passed its proof, and no `generation` if it runs an adopted install."""

    key: str | None
    generation: str | None
    is_running: bool
    damage: list[str]
    record: Mapping[str, Any]


def services_in(installation: Installation) -> dict[str, ServiceState]:
    found = {}
    for name, ledger in installation.ledgers.items():
        if name.startswith(_LEDGER):
            record, running = ledger.record, ledger.record.get("running")
            # These two are made anew at each start, so it counts only whether they exist.
            port_kept = record.get("port_kept")
            damage = [line for line in ledger.damage() if not line.startswith((f"{running} ", f"{port_kept} "))]
            if port_kept and port_kept not in ledger.files:
                damage.append("nothing listens on its port")
            state = ServiceState(record.get("key"), record.get("generation"), running in ledger.files, damage, record)
            found[name.removeprefix(_LEDGER)] = state
    return found
