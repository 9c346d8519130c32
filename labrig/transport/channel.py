"""Runs commands on one host, and transfers files to and from it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from paramiko import SSHException
from pyinfra.api import Host
from pyinfra.api.exceptions import PyinfraError

from labrig.errors import HostError
from labrig.machine.model import Account
from labrig.transport.connectors import CONNECT_ERROR, Connector, SshConnector
from labrig.transport.interactive import InteractiveProcess
from labrig.transport.ssh.login import NoAnswer

CONNECTION_ERRORS = (OSError, EOFError, SSHException, PyinfraError)
SUDO_REFUSED = "labrig_sudo_refused"
_NO_PASSWORD = "pass --ask-become-pass, or set ansible_become_password"
_WITHOUT_SUDO = "or set ansible_become: false, to install in the home folder"
_SUDO_REMEDIES = (
    (
        "must have a tty|script: ",
        "sudo has `requiretty`; install util-linux's `script`, which labrig uses to give sudo a terminal",
    ),
    ("not in the sudoers|not allowed to|may not run sudo|can't do that", "give this account a rule in sudoers"),
    ("sudo.*(not found|No such file)", "install sudo, or log in as root"),
)


class Unreachable(HostError):
    pass


class Silent(Unreachable):
    """Raised for a host that does not answer at all, as a host that is off does."""


def unreachable(host: Host) -> Unreachable:
    error = host.connector_data.get(CONNECT_ERROR, "the connection failed")
    return (Silent if isinstance(error, NoAnswer) else Unreachable)(str(error))


def is_windows(host: Host) -> bool:
    return _connector(host).is_windows


def _connector(host: Host) -> Connector:
    assert isinstance(host.connector, Connector)
    return host.connector


def become(host: Host) -> bool | None:
    """Return whether the site says to use sudo, or None if that depends on what the account can do."""
    wanted: bool | None = host.state.config.SUDO or host.data.get("_sudo")
    return wanted


def elevation(host: Host, account: Account) -> dict[str, Any]:
    """Return pyinfra's arguments for a command with administrator rights, where labrig has those rights."""
    return {
        "_sudo": account.administrator and not account.is_root,
        "_sudo_user": None,
        "_sudo_password": host.data.get("_sudo_password") or host.state.config.SUDO_PASSWORD,
    }


def sudo_password(host: Host) -> str | None:
    """Return the password from the site or the prompt, unless sudo has refused the password in this run."""
    given = host.data.get("_sudo_password") or host.state.config.SUDO_PASSWORD
    password: str | None = given or host.connector_data.get("prompted_sudo_password")
    return None if host.connector_data.get(SUDO_REFUSED) else password


def check_sudo(host: Host, elevation: Mapping[str, Any]) -> None:
    """Raise HostError if sudo refuses. This comes first, since pyinfra reads a refused fact as an empty answer."""
    if not elevation["_sudo"]:
        return
    try:
        # A password that the probe has found wrong is not tried again, since a few tries lock an account.
        refused = False, "", ["sudo did not accept the password"]
        may_elevate, _, output = refused if host.connector_data.get(SUDO_REFUSED) else run(host, "true", **elevation)
    except Unreachable as error:
        if not isinstance(error.__cause__, EOFError):
            raise
        may_elevate, output = False, ["sudo wants a password, and there is no terminal to ask on"]
    if not may_elevate:
        remedy = next((fix for pattern, fix in _SUDO_REMEDIES if re.search(pattern, "\n".join(output))), _NO_PASSWORD)
        raise HostError("sudo refused", [*output[-2:], remedy, _WITHOUT_SUDO])


def start_process(host: Host, script: str, elevation: Mapping[str, Any]) -> InteractiveProcess:
    with _as_host_error(host, "a command could not be started"):
        return _connector(host).start_process(script, elevation)


def run(host: Host, command: str, **arguments: Any) -> tuple[bool, str, list[str]]:
    """Run a command, and return whether it succeeded, its standard output, and all the lines that it printed."""
    try:
        succeeded, output = host.run_shell_command(command, **arguments)
    except TimeoutError:
        raise Unreachable("the host stopped answering") from None
    except CONNECTION_ERRORS as error:
        raise Unreachable(f"the connection was lost: {str(error) or type(error).__name__}") from error
    # A command that was cut off looks to pyinfra like one that failed.
    if not succeeded and isinstance(host.connector, SshConnector) and not host.connector.is_alive():
        raise Unreachable("the connection was lost")
    return succeeded, output.stdout, output.output_lines


def read(host: Host, path: str) -> str:
    return b"".join(_read_blocks(host, path)).decode("utf-8", "replace").strip()


def download(host: Host, path: str, local: Path) -> None:
    """Copy a file from the host. A failure on the controller raises OSError, and on the host HostError."""
    with local.open("wb") as file:
        file.writelines(_read_blocks(host, path))


def upload(host: Host, content: IO[bytes], path: str) -> None:
    """Write a file on the host as the login account, without sudo."""
    with _as_host_error(host, f"{path} could not be written"):
        _connector(host).write(content, path)


def _read_blocks(host: Host, path: str) -> Iterator[bytes]:
    with _as_host_error(host, f"{path} could not be read"), _connector(host).open(path) as file:
        while block := file.read(1 << 20):
            yield block


def failure(host: Host, message: str, evidence: Iterable[str] = ()) -> HostError:
    is_lost = isinstance(host.connector, SshConnector) and not host.connector.is_alive()
    return (Unreachable if is_lost else HostError)(message, evidence)


@contextmanager
def _as_host_error(host: Host, message: str) -> Iterator[None]:
    try:
        yield
    except CONNECTION_ERRORS as error:
        raise failure(host, f"{message}: {str(error) or type(error).__name__}") from error
