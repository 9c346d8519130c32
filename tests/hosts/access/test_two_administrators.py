"""The host lock, which a run takes on each host that has work to do."""

import getpass
import os
import signal
import socket
import subprocess

import pytest

from labrig.resources import FILES
from tests.hosts.helpers import compiles, read_until
from tests.hosts.nspawn import wait_until

HOLDER = f"{getpass.getuser()}@{socket.gethostname()}, since 20"
DEPLOY = ("pyinfra", "inventory.py", "deploy.py", "-y")


def test_a_second_run_is_told_who_has_the_host_lock_and_the_holders_death_releases_the_lock(small_site, host):
    small_site.settings(stack=["greeter"])
    host.run("touch /tmp/gate")
    with small_site.start(*DEPLOY) as first:
        try:
            wait_until(lambda: compiles(host), "the compile")
            assert not host.succeeds("cat /run/labrig.lock || touch /run/labrig.lock", "student")
            host.run("pkill -f '^sshd-session: admin'")
            read_until(first, "labrig reconnects")
            wait_until(lambda: host.succeeds("test -s /run/labrig.lock"), "the lock to be taken again")

            output = small_site.deploy(expect=3)
        finally:
            os.killpg(first.pid, signal.SIGKILL)
    assert HOLDER in output
    assert output.splitlines()[-1].split()[:2] == ["ws", "deferred"]

    with small_site.start(*DEPLOY) as second:
        read_until(second, "rejoining")
        host.run("rm /tmp/gate")
        print(second.stderr.read())
    assert second.returncode == 0
    assert not host.succeeds("test -e /run/labrig.lock")


def test_a_holder_that_goes_silent_loses_the_host_lock(host):
    """The holder is an ordinary account, and the script's timeout is shortened."""
    host.write("/tmp/lock.sh", (FILES / "linux/host_lock.sh").read_text().replace("seconds=90", "seconds=8"))
    command = [*host.ssh("student"), "sh /tmp/lock.sh"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as silent:
        silent.stdin.write(b"first\n")
        assert b"taken" in silent.stdout.readline()
        assert host.run("sh /tmp/lock.sh", "student", b"second\n").endswith("busy first")
        assert host.run("sh /tmp/lock.sh", "root", b"administrator\n").endswith("taken")
        silent.wait(60)
    assert host.run("sh /tmp/lock.sh", "student", b"second\n").endswith("taken")


@pytest.mark.slow
def test_the_host_lock_and_rollback_work_on_windows(pc_site, pc):
    pc_site.deploy()
    pc_site.settings(stack=["units"], units_version="4.12.0")
    with pc_site.start(*DEPLOY) as first:
        try:
            read_until(first, "[pc] Update the default environment")
            os.killpg(first.pid, signal.SIGSTOP)
            assert HOLDER in pc_site.deploy(expect=3)
        finally:
            os.killpg(first.pid, signal.SIGKILL)
    pc_site.deploy()

    assert pc_site.json("rollback", "-y")["pc"]["status"] == "held"
    assert pc.cmd(r'C:\labrig\bin\python -c "import humanize; print(humanize.__version__)"') == "4.11.0"
    assert pc_site.json("plan", expect=3)["pc"]["status"] == "held"
