"""The address that a service listens on."""

from __future__ import annotations

import ipaddress
from dataclasses import dataclass, replace

from labrig.inputs.settings import Settings

_LOOPBACK_FOR_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def of(cls, settings: Settings, name: str) -> Address:
        """Return the address in the settings `<name>_host` and `<name>_port`."""
        return cls(settings[f"{name}_host"], settings[f"{name}_port"])

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def for_local_clients(self) -> Address:
        """Return the address at which the host itself reaches the service."""
        return replace(self, host=_LOOPBACK_FOR_WILDCARD.get(self.host, self.host))
