"""A host and its site, with a gate in each kind of step where a test can pause the deploy and inject a fault."""

import hashlib
import itertools
import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.hosts import images
from tests.hosts.depot import depot_in
from tests.hosts.faults.relay import relaying
from tests.hosts.helpers import prove
from tests.hosts.nspawn import Host, wait_until
from tests.sites import SCRIPTS, SiteFolder

HERE = Path(__file__).parent
ROOT = "/opt/labrig"
DOWNLOADS = {"download a package": ".whl", "download a source": ".zip"}
_BOOT_ID = "cat /proc/sys/kernel/random/boot_id"
_LISTING = f"{ROOT}/live/default/.launchers"  # the worker's list of launchers


@contextmanager
def scenario_in(folder):
    gates = folder / "gates"
    gates.mkdir()
    gates.chmod(0o777)
    mounts = (
        f"--bind={gates}:/gates",
        f"--bind-ro={SCRIPTS / 'uv'}:/mnt/uv",
        f"--bind-ro={shutil.copytree(HERE / 'tools', folder / 'tools')}:/usr/local/sbin",
    )
    with ExitStack() as stack:
        host = stack.enter_context(Host(images.image(images.WITH_TOOLS), *mounts))
        depot, relay = stack.enter_context(depot_in(folder / "depot")), stack.enter_context(relaying(host.port))
        yield Scenario(host, SiteFolder.new(folder / "site"), depot, relay, gates)


class Scenario:
    """A host that is given a series of releases, each with a new package `app` and a new source of `greet`."""

    def __init__(self, host, site, depot, relay, gates):
        self.host, self.site, self.depot, self.relay, self._gates = host, site, depot, relay, gates
        self._numbers, self._tools, self.release, self.live_release = itertools.count(1), [], None, None
        for part in (HERE.parent / "small_stack", HERE / "site"):
            shutil.copytree(part, site.root, dirs_exist_ok=True)
        with (site.root / "greeter/CMakeLists.txt").open("a") as project:
            project.write("add_custom_command(TARGET greet PRE_LINK COMMAND gate build)\n")
        depot.publish("extra", "1.0")
        self.connect()
        host.run(
            f"ln -s ../sbin/gate ../sbin/uv /usr/local/bin && rm -f /etc/apt/sources.list.d/* && "
            f"echo 'deb [trusted=yes] {depot.url}/debs ./' >/etc/apt/sources.list"
        )

    def connect(self, **more):
        self.site.hosts(ws=self.host.variables() | more)

    def request_release(self, situation, *, needs_a_tool=False, packing="zip", by_url=False):
        """Publish a new release and select it in the site, as a `first install` or an `upgrade` of a live release."""
        if situation == "first install":
            self.host.run(
                f"find {ROOT} -mindepth 1 -delete; userdel labrig; rm -rf /var/lib/labrig /usr/local/bin/labrig-*"
            )
            self.live_release = None
        elif not self.live_release:
            self._publish()
            self.deploy_and_check()
        self._publish(needs_a_tool, packing, by_url)

    def _publish(self, needs_a_tool=False, packing="zip", by_url=False):
        number = next(self._numbers)
        self.release = f"{number}.0"
        wheel = self.depot.publish("app", self.release, text=f" {os.urandom(20_000).hex()}")
        self.site.write("greeter/release", os.urandom(20_000).hex())
        source = shutil.make_archive(self.depot.folder / f"greeter-{number}", packing, self.site.root, "greeter")
        self._tools = [self.publish_deb(f"tool{number}")] if needs_a_tool else []
        provenance = {"source": "a test", "date": "2026-12-25", "evidence": "documented", "unconfirmed": "all"}
        rows = [{"name": name, "commands": [name], "apt": [name], "dnf": [name]} | provenance for name in self._tools]
        self.site.write("catalogue/tools.yml", {"tools": rows})
        self.settings = {
            "stack": ["app", "greeter"],
            "python_index_url": self.depot.url,
            "python_packages": ["extra"],
            "app_version": self.release,
            "app_wheel": f"{self.depot.url}/app/{wheel.name}" if by_url else None,
            "app_tools": self._tools,
            "greeter_source": f"{self.depot.url}/{Path(source).name}",
            "greeter_options": {"GREETING": f"hello-{self.release}"},
        }
        self.site.settings(**self.settings)

    def publish_deb(self, name):
        """Publish a .deb whose command exists after unpacking, and works only after configuration."""
        tree, debs = self.depot.folder / name, self.depot.folder / "debs"
        control = f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: test\nDescription: a tool\n"
        scripts = {
            "DEBIAN/preinst": "/usr/local/sbin/gate unpack",
            "DEBIAN/postinst": f"/usr/local/sbin/gate configure; touch /etc/{name}",
            f"usr/bin/{name}": f"test -e /etc/{name}",
        }
        for path, script in scripts.items():
            (tree / path).parent.mkdir(parents=True, exist_ok=True)
            (tree / path).write_text(f"#!/bin/sh\n{script}\n")
            (tree / path).chmod(0o755)
        (tree / "DEBIAN/control").write_text(control)
        debs.mkdir(exist_ok=True)
        subprocess.run(["dpkg-deb", "--build", tree, debs / f"{name}.deb"], check=True)
        deb = (debs / f"{name}.deb").read_bytes()
        with (debs / "Packages").open("a") as index:
            index.write(
                f"{control}Filename: ./{name}.deb\nSize: {len(deb)}\nSHA256: {hashlib.sha256(deb).hexdigest()}\n\n"
            )
        return name

    @contextmanager
    def deploying(self):
        with self.site.start("pyinfra", "inventory.py", "deploy.py", "-y") as run:
            try:
                yield run
            finally:
                if run.poll() is None:
                    os.killpg(run.pid, signal.SIGKILL)

    @contextmanager
    def gate(self, step):
        """Block `step` for the duration, and yield a function that returns whether a process is waiting there."""
        if step in DOWNLOADS:
            with self.depot.with_fault("stall", DOWNLOADS[step]):
                yield self.depot.fault_sent.is_set
            return
        (self._gates / step).touch()
        try:
            yield (self._gates / "reached").exists
        finally:
            for name in (step, "reached"):
                (self._gates / name).unlink(missing_ok=True)

    @contextmanager
    def paused_at(self, step, cleanup):
        """Start a deploy, and yield its process while paused in `step`. The ExitStack `cleanup` ends the process."""
        with self.gate("switch" if step == "write launchers" else step) as is_reached:
            run = cleanup.enter_context(self.deploying())
            wait_until(lambda: is_reached() or run.poll() is not None, step, 300)
            assert is_reached(), run.stderr.read()
            if step != "write launchers":
                yield run
                return
            # After moving the pointer, the worker reads the list of launchers. A FIFO in the list's place blocks it.
            before = self._pointers()
            self.host.run(f"mkdir -p {ROOT}/live/default; touch {_LISTING}; mv {_LISTING} /root; mkfifo {_LISTING}")
        wait_until(lambda: self._pointers() != before, "the switch")
        try:
            yield run
        finally:
            self.host.run(
                f"timeout 3 cp /root/.launchers {_LISTING}; [ ! -p {_LISTING} ] || mv /root/.launchers {_LISTING}"
            )

    def _pointers(self):
        return self.host.attempt(f"cat {ROOT}/live/default/*").stdout.split()

    def kill_host(self):
        """Send SIGKILL to every process at once, and wait for the host to boot again."""
        before = self.host.run(_BOOT_ID)
        self.host.attempt("reboot --force --no-sync")
        wait_until(lambda: self.host.attempt(_BOOT_ID).stdout.strip() not in ("", before), "the host to boot")

    def wait_for_run(self, run):
        """Wait for the deploy to end, and return its exit code and output."""
        output = run.communicate(timeout=400)[1]
        print(output)
        assert "Traceback" not in output
        assert "a bug in labrig" not in output
        return run.returncode, output

    def assert_stack_works(self):
        """Assert that each live generation passes its proof and, in an upgrade, that users can run the whole stack."""
        live = self._pointers()
        for name in live:
            checks = prove(self.host, f"{ROOT}/generations/{name}", "greeter" if "greeter" in name else "app")
            assert [check["passed"] for check in checks] == [True]
        if self.live_release:
            assert len(live) == 2
            assert set(self._releases_in_use()) <= {self.live_release, self.release}

    def deploy_and_check(self):
        self.site.deploy()
        self.assert_converged()

    def assert_converged(self):
        assert self._releases_in_use() == [self.release] * 2
        unproved = f"for g in {ROOT}/generations/*/*; do [ -e $g/generation.json -o -e $g/pruned ] || echo $g; done"
        assert self.host.run(" && ".join([*self._tools, "dpkg --audit", unproved])) == ""
        for tool in self._tools:
            assert f"installed {tool}" in self.host.run("cat /var/lib/labrig/added").splitlines()
        if self.live_release:  # the package that has not changed is shared with the earlier generation
            assert int(self.host.run(f"stat -c %h {self.host.live('python')}/lib/*/site-packages/extra.py")) > 1
        self.live_release = self.release

    def _releases_in_use(self):
        command = f"{ROOT}/bin/python -c 'import app, extra; print(app.says.split()[0])' && {ROOT}/bin/greet"
        return self.host.run(command, "student").replace("hello-", "").split()[:2]
