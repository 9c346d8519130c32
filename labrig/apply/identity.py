"""The ID and signature that identify this run on a host."""

import getpass
import secrets
import socket
from datetime import datetime, timezone

from labrig.shared.records import Signature

RUN = secrets.token_hex(8)


def signature() -> Signature:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # an account with no name, as in some containers
        user = "somebody"
    return {"by": f"{user}@{socket.gethostname()}", "since": datetime.now(timezone.utc).isoformat(" ", "seconds")}
