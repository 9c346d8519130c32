"""The state of a host's services, from its state files."""

from dataclasses import dataclass

from labrig.machine.installation import Installation
from labrig.shared.paths import SERVICE
from labrig.shared.records import ServiceRecord


@dataclass(frozen=True)
class ServiceState:
    """A service as the probe found it."""

    key: str | None  # None until the service has passed its proof
    generation: str | None  # None if the service runs an adopted install
    is_running: bool
    is_port_kept: bool
    damage: list[str]
    record: ServiceRecord

    @property
    def has_clients(self) -> bool:
        """Whether anyone can be using the service. Nobody can reach a service whose kept port has stopped."""
        return self.is_running and (self.is_port_kept or "port_kept" not in self.record)


def services_in(installation: Installation) -> dict[str, ServiceState]:
    services = {}
    for name, state_file in installation.state_files.items():
        if name.startswith(SERVICE):
            record = state_file.read_as(ServiceRecord)
            running = record.get("running")
            # These two files are created at each start, so only their existence matters.
            port_kept = record.get("port_kept")
            damage = [line for line in state_file.damage() if not line.startswith((f"{running} ", f"{port_kept} "))]
            is_running, has_port = running in state_file.files, port_kept in state_file.files
            state = ServiceState(record.get("key"), record.get("generation"), is_running, has_port, damage, record)
            services[name.removeprefix(SERVICE)] = state
    return services
