"""What a host's ledgers say of its services."""

from dataclasses import dataclass

from labrig.machine.installation import Installation
from labrig.shared.paths import SERVICE
from labrig.shared.records import ServiceRecord


@dataclass(frozen=True)
class ServiceState:
    """It has a `key` only once it has passed its proof, and no `generation` if it runs an adopted install."""

    key: str | None
    generation: str | None
    is_running: bool
    is_port_kept: bool
    damage: list[str]
    record: ServiceRecord

    @property
    def has_clients(self) -> bool:
        """Whether anyone can be using the service. Nobody can reach a service whose kept port has stopped."""
        return self.is_running and (self.is_port_kept or "port_kept" not in self.record)


def services_in(installation: Installation) -> dict[str, ServiceState]:
    found = {}
    for name, ledger in installation.state_files.items():
        if name.startswith(SERVICE):
            record = ledger.read_as(ServiceRecord)
            running = record.get("running")
            # These two are made anew at each start, so it counts only whether they exist.
            port_kept = record.get("port_kept")
            damage = [line for line in ledger.damage() if not line.startswith((f"{running} ", f"{port_kept} "))]
            is_running, has_port = running in ledger.files, port_kept in ledger.files
            state = ServiceState(record.get("key"), record.get("generation"), is_running, has_port, damage, record)
            found[name.removeprefix(SERVICE)] = state
    return found
