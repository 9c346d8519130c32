"""Test hosts that have the small stack, and the timing of a program that is run against them."""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass

from tests.hosts import images
from tests.hosts.nspawn import Host
from tests.sites import REPOSITORY, SCRIPTS, SiteFolder

# paramiko negotiates this algorithm. OpenSSH's default is post-quantum and far slower, which would flatter labrig.
KEY_EXCHANGE = "-oKexAlgorithms=curve25519-sha256"


@dataclass(frozen=True)
class Run:
    """The cost and output of a timed program.

    CPU time includes the children that the program waited for. Memory is the peak of the largest process.
    """

    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


class Lab:
    def __init__(self, folder, machines):
        self.folder, self.machines = folder, machines
        self.site = SiteFolder.new(folder / "site")
        shutil.copytree(REPOSITORY / "tests/hosts/small_stack", self.site.root, dirs_exist_ok=True)
        self.site.settings(stack=["units", "greeter"])
        self.known_hosts = folder / "home/.ssh/known_hosts"
        self.name_hosts(len(machines))

    def name_hosts(self, count):
        """Write an inventory of `count` hosts. Extra hosts are aliases of the machines, with separate connections."""
        self.hosts = {f"ws{number}": machine for number, machine in zip(range(count), itertools.cycle(self.machines))}
        self.site.hosts(**{name: machine.variables() for name, machine in self.hosts.items()})

    def time(self, program, *arguments, folder, **variables):
        env = self.site.env | variables
        del env["PYTHONDONTWRITEBYTECODE"]  # as a user runs them
        command = [shutil.which(program, path=SCRIPTS) or program, *arguments]
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            start = time.monotonic()
            process = subprocess.Popen(
                command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=errors
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.monotonic() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            assert process.returncode == 0, f"{program} failed:\n{output.read()[-3000:]}\n{errors.read()[-3000:]}"
            return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())


@contextmanager
def converged_lab(folder, count):
    with ExitStack() as running:
        machines = [running.enter_context(Host(images.image(images.WITH_TOOLS))) for _ in range(count)]
        lab = Lab(folder, machines)
        with redirect_stdout(sys.stderr):
            for machine in machines:
                machine.write("/etc/ssh/sshd_config.d/many.conf", "MaxStartups 1000\n")
                machine.run("systemctl restart ssh")
            lab.site.deploy()
        yield lab
