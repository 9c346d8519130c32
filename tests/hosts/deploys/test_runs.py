"""A run as a whole: its output, its exit code, pyinfra's flags, and interruptions."""

import json
import os
import signal

import pytest

from tests.hosts.helpers import read_until
from tests.hosts.nspawn import free_port, wait_until


def test_a_dry_run_explains_and_changes_nothing(small_site, host):
    for flags in (["--dry"], ["--dry", "-y"]):
        assert "Compile greeter: no cached build matches this host" in small_site.deploy(*flags)
    assert "pass -y" in small_site.deploy("--limit", "ws", expect=1)
    assert json.loads(small_site.run("pyinfra", "inventory.py", "deploy.py", "--json").stdout)
    assert small_site.json("plan")["ws"]["status"] == "changes"
    assert small_site.json("verify", expect=1)["ws"]["checks"][0]["message"] == "it is not installed"

    assert not host.succeeds("ls /opt/labrig || id labrig")
    assert not (small_site.root / "labrig.lock").exists()


@pytest.mark.parametrize(
    "flags", [[], ["--serial"], ["--no-wait"], ["--parallel", "1"], ["--no-wait", "--parallel", "1"]], ids=" ".join
)
def test_each_step_runs_once_and_a_failure_stops_only_the_failing_host(small_site, host, boot, flags):
    broken, other = boot(), boot()
    small_site.settings(stack=["greeter"])
    small_site.hosts(
        broken=broken.variables() | {"greeter_options": {"DEFINE": "BROKEN"}},
        off=host.variables() | {"ansible_port": free_port()},
        refused=host.variables() | {"gpu_vendor": "amd"},
        ws=host.variables(),
        other=other.variables() | {"greeter_options": {"GREETING": "hello,"}},
    )

    output = small_site.deploy("-y", *flags, expect=1)

    for name, machine in (("ws", host), ("other", other), ("broken", broken)):
        assert machine.run("cat /tmp/compiles") == "labrig"
        assert output.count(f"[{name}] Compile greeter") == 1
    assert [machine.run("/opt/labrig/bin/greet") for machine in (host, other)] == ["hello world", "hello, world"]
    closing = dict(line.split()[:2] for line in output.splitlines()[-5:])
    assert closing == {"broken": "failed", "off": "unreachable", "refused": "refused", "ws": "ok", "other": "ok"}
    assert "Compile greeter: the compile failed" in output
    assert "error: #error this source does not compile" in output
    assert "this source does not compile" in broken.run(
        f"cat {output.partition('whole log: ')[2].split()[0]}", "student"
    )


def test_a_slow_host_does_not_delay_other_hosts(small_site, host, boot):
    quick, other_build = boot(), {"greeter_options": {"GREETING": "hello,"}}
    small_site.settings(stack=["greeter"])
    small_site.hosts(
        slow=host.variables(), quick=quick.variables() | other_build, left_alone={"ansible_connection": "local"}
    )
    host.run("touch /tmp/gate")

    with small_site.start("pyinfra", "inventory.py", "deploy.py", "-y", "--limit", "slow,qu*") as run:
        try:
            wait_until(lambda: quick.succeeds("/opt/labrig/bin/greet"), "the quick host")
        finally:
            host.run("rm /tmp/gate")
        assert "left_alone" not in run.communicate()[1]
    assert run.returncode == 0


@pytest.mark.parametrize("flags", [[], ["--serial"], ["--no-wait"]], ids=" ".join)
def test_ctrl_c_leaves_the_compile_running_for_the_next_run(small_site, host, flags):
    small_site.settings(stack=["greeter"])
    host.run("touch /tmp/gate")
    with small_site.start("pyinfra", "inventory.py", "deploy.py", "-y", *flags) as run:
        wait_until(lambda: host.succeeds("test -e /tmp/compiles"), "the compile")
        os.killpg(run.pid, signal.SIGINT)
        output = run.communicate(timeout=60)[1]
    print(output)
    assert run.returncode == 130
    assert "interrupted" in output
    assert "Traceback" not in output

    with small_site.start("pyinfra", "inventory.py", "deploy.py", "-y") as run:
        read_until(run, "rejoining")
        host.run("pkill -f '^sshd-session: admin'")
        read_until(run, "labrig reconnects")
        host.run("rm /tmp/gate")
        print(run.stderr.read())
    assert run.returncode == 0
    assert host.run("cat /tmp/compiles") == "labrig"


_INTERRUPT_IN_A_THREAD = """
import signal, threading, time

def interrupt():
    while not any(getattr(thread, "is_authenticated", bool)() for thread in threading.enumerate()):
        time.sleep(0.1)
    signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)  # a test run in the background inherits SIG_IGN
threading.Thread(target=interrupt, daemon=True).start()
"""


@pytest.mark.parametrize("command", ["pyinfra inventory.py deploy.py -y", "labrig plan"])
def test_ctrl_c_ends_the_run_when_it_arrives_in_a_thread_as_in_paramikos(small_site, host, command):
    small_site.write("tasks/interrupt.py", _INTERRUPT_IN_A_THREAD)
    host.write("/usr/local/bin/nvidia-smi", "#!/bin/sh\nsleep 20\n", "755")  # the probe outlasts the wait
    small_site.run(*command.split(), expect=130)


def test_a_hung_nvidia_smi_does_not_hang_the_probe(small_site, host):
    # Like an nvidia-smi stuck in the driver, this script ignores signals and leaves a child with its output open.
    host.write("/usr/local/bin/nvidia-smi", "#!/bin/sh\nsetsid sleep 900 &\ntrap '' TERM\nsleep 900\n", "755")
    host.run(r"""sed -i '1i printf "Welcome\\n@@end\\n"' /etc/bash.bashrc; chsh -s /bin/bash admin""")

    assert small_site.json("plan")["ws"]["status"] == "changes"
