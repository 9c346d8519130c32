"""Disposable hosts: real Debian, systemd and sshd under systemd-nspawn, on a loopback port."""

import socket
import subprocess
import tempfile
import time
from pathlib import Path

from tests.hosts.images import CACHE, KEY

BOOT = Path(__file__).parent / "boot.sh"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def wait_until(condition, event, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {event}"
        time.sleep(0.1)


class Host:
    def __init__(self, image, *nspawn_arguments):
        self.port = free_port()
        (CACHE / "running").mkdir(exist_ok=True)
        folder = tempfile.mkdtemp(dir=CACHE / "running")
        command = ["unshare", "--mount", "bash", BOOT, folder, image, str(self.port), *nspawn_arguments]
        # In a session of its own, so that Ctrl-C leaves it able to clean up.
        self._supervisor = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)

    def __enter__(self):
        try:
            wait_until(lambda: self._supervisor.poll() is not None or self.succeeds("true"), "sshd")
            assert self._supervisor.poll() is None, "the host did not boot"
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._supervisor.stdin.close()
        self._supervisor.wait(300)

    def ssh(self, user):
        options = ["BatchMode=yes", "StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "LogLevel=ERROR"]
        # The default key exchange takes two thirds of a login's CPU time.
        options += ["KexAlgorithms=curve25519-sha256", f"IdentityFile={KEY}", f"Port={self.port}"]
        return ["ssh", "-F", "/dev/null", *(f"-o{option}" for option in options), f"{user}@127.0.0.1"]

    def attempt(self, command, user="root", stdin=b""):
        done = subprocess.run([*self.ssh(user), command], input=stdin, capture_output=True, check=False)
        return subprocess.CompletedProcess(command, done.returncode, done.stdout.decode(), done.stderr.decode())

    def succeeds(self, command, user="root"):
        return self.attempt(command, user).returncode == 0

    def run(self, command, user="root", stdin=b""):
        done = self.attempt(command, user, stdin)
        print(done.stdout, done.stderr)
        assert done.returncode == 0, f"{command}: status {done.returncode}"
        return done.stdout.strip()

    def write(self, path, text, mode="644"):
        self.run(f"install -D -m {mode} /dev/stdin {path}", stdin=text.encode())

    def sessions_of(self, user):
        """Count the commands and file transfers that sshd has logged for this user."""
        journal = self.attempt("journalctl --sync; journalctl --output cat --identifier sshd-session").stdout
        return sum(
            line.startswith("Starting session:") and f" for {user} from " in line for line in journal.splitlines()
        )

    def live(self, slot, environment="default", root="/opt/labrig"):
        """Return the folder of a live generation."""
        return f"{root}/generations/{self.run(f'cat {root}/live/{environment}/{slot}')}"

    def generations(self):
        """Return the default environment's generations, without the folders that pruning leaves."""
        return self.run(
            "cd /opt/labrig/generations/default; for name in *; do [ -e $name/pruned ] || echo $name; done"
        ).split()

    def variables(self, user="admin"):
        return {
            "ansible_host": "127.0.0.1",
            "ansible_port": self.port,
            "ansible_user": user,
            "ansible_ssh_private_key_file": str(KEY),
        }
