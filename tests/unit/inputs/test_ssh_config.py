"""Our reading of ssh_config, with OpenSSH as the oracle."""

import shutil
import subprocess

import pytest
from paramiko import ConfigParseError

from labrig.transport.ssh.config import look_up

FILES = {
    "config": """
        # A comment, and a blank line.

        Host only-here
            Include {0}/inner
            User after-include
        Include {0}/*.conf "{0}/with space"
        Host ws? !ws3
            HostName=%h.lab  # in the lab
            Port 2222
        Match host *.lab user root
            ProxyJump gate
        Match !originalhost ws1,ws2 exec "test %n = ws3"
            Port 3333
        Match final host ws2.lab
            HostKeyAlias second
        Host *
            User everyone
    """,
    "inner": "Port 1111\nHost *\n  HostName inner.lab\n",
    "b.conf": "Host ordered\n  Port 2\n",
    "a.conf": "Host ordered\n  Port 1\n",
    "with space": "Host spaced\n  ProxyJump none\n  Port 7\nHost spaced\n  ProxyJump gate\n",
}


@pytest.mark.skipif(not shutil.which("ssh"), reason="it needs OpenSSH")
@pytest.mark.parametrize("name", ["only-here", "ordered", "spaced", "ws1", "ws2", "ws3", "other"])
@pytest.mark.parametrize("given", [{}, {"user": "root"}, {"port": 9}], ids=str)
def test_a_host_gets_the_same_options_as_from_openssh(tmp_path, name, given):
    for file, text in FILES.items():
        (tmp_path / file).write_text(text.format(tmp_path))
    command = [
        "ssh",
        "-G",
        "-T",
        "-F",
        tmp_path / "config",
        *(f"-o{key}={value}" for key, value in given.items()),
        name,
    ]
    ssh = dict(line.partition(" ")[::2] for line in subprocess.check_output(command, text=True).splitlines())

    resolved = look_up(name, given.items(), str(tmp_path / "config"))

    assert (*resolved.address, resolved.user) == (ssh["hostname"], int(ssh["port"]), ssh["user"])
    assert resolved.proxy == (("proxyjump", ssh["proxyjump"]) if "proxyjump" in ssh else None)
    assert resolved.options.get("hostkeyalias") == ssh.get("hostkeyalias")


def test_an_unsupported_match_block_is_ignored(tmp_path):
    (tmp_path / "config").write_text("Match tagged lax\n  StrictHostKeyChecking no\n")
    assert "stricthostkeychecking" not in look_up("ws", (), str(tmp_path / "config")).options


def test_a_config_that_includes_itself_is_an_error(tmp_path):
    (tmp_path / "config").write_text(f"Include {tmp_path}/config\n")
    with pytest.raises(ConfigParseError, match="includes itself"):
        look_up("ws", (), str(tmp_path / "config"))
