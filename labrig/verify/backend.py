"""A testinfra backend on pyinfra's connection, so that a check reaches a host just as a deploy does."""

from typing import Any

from pyinfra.api import Host
from testinfra.backend.base import BaseBackend, CommandResult
from testinfra.host import Host as TestinfraHost

from labrig.transport import channel
from labrig.transport.powershell import Answer

_STATUS = "@@status "


class PyinfraBackend(BaseBackend):  # type: ignore[misc]
    NAME = "labrig"

    def __init__(self, host: Host) -> None:
        super().__init__(host.name)
        self._pyinfra = host
        self._encoding = "utf-8"

    def run(self, command: str, *args: str, **kwargs: Any) -> CommandResult:
        command = self.get_command(command, *args)
        if channel.is_windows(self._pyinfra):
            _, reply = self._pyinfra.run_shell_command(command)
            assert isinstance(reply, Answer)
            return self.result(reply.status, command.encode(), reply.stdout, reply.stderr)
        # pyinfra tells only whether a command succeeded, and testinfra's modules want its status.
        _, output = self._pyinfra.run_shell_command(f"({command}\n); printf '\\n{_STATUS}%s' $?")
        stdout, marker, status = output.stdout.rpartition(f"\n{_STATUS}")
        return self.result(int(status) if marker else -1, command.encode(), stdout, output.stderr)


def testinfra_host(host: Host) -> TestinfraHost:
    backend = PyinfraBackend(host)
    wrapped = TestinfraHost(backend)
    backend.set_host(wrapped)
    return wrapped
