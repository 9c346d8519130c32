"""Chooses the addresses on which a service's port is kept."""

import socket
from contextlib import suppress

# A client that asks for `localhost` tries both families, so a user must not be able to listen on the other family.
_OTHER_FAMILY = {"127.0.0.1": "::1", "0.0.0.0": "::1", "::1": "127.0.0.1", "::": "0.0.0.0"}


def to_keep(host: str) -> list[str]:
    first = "127.0.0.1" if host == "localhost" else str(socket.getaddrinfo(host, None)[0][4][0])
    other = _OTHER_FAMILY.get(first)
    return [first, other] if other and (other != "::1" or _has_ipv6()) else [first]


def _has_ipv6() -> bool:
    with suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False
