"""The message for a failed command names the command and the cause."""

import pytest

from labrig.apply.failed_commands import action_of, with_cause

APT = 'DEBIAN_FRONTEND=noninteractive apt-get -y -o Dpkg::Options::="--force-confdef" install'


@pytest.mark.parametrize(
    ("operation", "output", "expected"),
    [
        (
            "server.shell",
            "$ env LC_ALL=C apt-get --yes -oDpkg::Options::=--force-confold install 'nvidia-open=595.*'\n"
            "Reading package lists...\n nvidia-open : Depends: dkms but it is not installable\nE: Unable to correct",
            "`apt-get install nvidia-open=595.*` failed: nvidia-open : Depends: dkms but it is not installable",
        ),
        (
            "apt.packages",
            f"$ {APT} gcc\ndpkg: warning: downgrading\nError! Bad return status\ndpkg: error processing",
            "`apt-get install gcc` failed: Error! Bad return status",
        ),
        (
            "dnf.packages",
            "$ dnf install -y dkms\nError: \n Problem: conflicting requests",
            "`dnf install dkms` failed: Problem: conflicting requests",
        ),
        (
            "dnf.packages",
            "$ dnf install -y curl\nFailed to resolve the transaction:\nNo match for argument: curl",
            "`dnf install curl` failed: No match for argument: curl",
        ),
        (
            "server.user",
            "$ groupadd a\nError: of an earlier command\n$ useradd -r ann\nuseradd: cannot lock /etc/passwd",
            "`useradd ann` failed: useradd: cannot lock /etc/passwd",
        ),
        ("files.put", "$ FileUploadCommand(<_io.StringIO>, /etc/a)", "writing /etc/a failed"),
    ],
)
def test_the_message_has_the_command_and_its_first_error(operation, output, expected):
    lines = output.splitlines()
    assert with_cause(f"{action_of(operation, {'dest': '/etc/a'}, lines)} failed", lines) == expected
