"""Deploys and removals go on around users' running jobs and the paths that users have recorded."""

import shlex
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from tests.hosts import images
from tests.hosts.nspawn import wait_until

VERSION = "import humanize; print(humanize.__version__)"
DAEMON = f"""
import ctypes, os
# As setproctitle does, this daemon wipes its command line and its variables.
start, *_, end = map(int, open("/proc/self/stat").read().split()[47:51])
ctypes.memset(start, 0, end - start)
os.closerange(3, 1024)
print("started", flush=True); input()
{VERSION}
"""


@contextmanager
def started(host, command):
    """Start a job as `student` and yield its process. The job continues when given a line of input."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*host.ssh("student"), command], text=True, **pipes) as job:
        assert job.stdout.readline() == "started\n"
        yield job


def deploy(site, version):
    site.settings(stack=["units"], keep_generations=1, units_version=version)
    site.deploy()


def test_a_generation_in_use_by_a_shell_or_a_daemon_is_not_pruned(small_site, host):
    wait_and_run = f"echo started; read line; python3 -c '{VERSION}'"
    jobs = {
        "4.8.0": ["dash", "-ec", f". /opt/labrig/bin/activate; {wait_and_run}"],
        "4.9.0": ["bash", "-euc", f'eval "$(labrig-env activate)"; {wait_and_run}'],
        "4.10.0": ["/opt/labrig/bin/python", "-c", DAEMON],
    }
    with ExitStack() as stack:
        running = {}
        for version, command in jobs.items():
            deploy(small_site, version)
            running[version] = stack.enter_context(started(host, shlex.join(command)))
        deploy(small_site, "4.11.0")
        assert len(small_site.json("remove", "-y", expect=3)["ws"]["busy"]) == len(jobs)
        assert {version: job.communicate("\n")[0] for version, job in running.items()} == {
            version: f"{version}\n" for version in jobs
        }

    with started(host, "dash -c '. /opt/labrig/bin/activate; deactivate; echo started; read line'"):
        deploy(small_site, "4.12.0")
    assert host.generations() == ["python-5"]


def test_a_path_into_a_pruned_generation_leads_to_the_live_python(small_site, host):
    deploy(small_site, "4.10.0")
    python = host.run("/opt/labrig/bin/python -c 'import sys; print(sys.executable)'", "student")
    host.write("/srv/job", f"#!{python}\n{VERSION}\n", "755")

    for version in ("4.11.0", "4.12.0"):
        deploy(small_site, version)
        activated = f". {python.removesuffix('python')}activate; python3 -c '{VERSION}'"
        assert host.run(f"{python} -c '{VERSION}'; /srv/job; {activated}", "student").split() == [version] * 3

    assert host.generations() == ["python-3"]
    assert "has been pruned" in small_site.run("labrig", "rollback", "-y", expect=1).stderr
    small_site.run("labrig", "remove", "-y")
    assert not host.succeeds("ls /opt/labrig")


@pytest.mark.installs_uv
def test_removal_keeps_labrigs_python_when_a_users_venv_depends_on_the_interpreter(site, boot):
    host = boot(packages=images.BARE)
    site.hosts(ws=host.variables())
    site.settings(stack=[], python_packages=["six"], python_version="3.13", python_mirror_url="http://127.0.0.1:9")
    site.deploy()
    host.run("python3 -m venv --without-pip thesis", "student")

    with started(host, "thesis/bin/python -c 'print(\"started\", flush=True); input(); import csv'") as job:
        host.run("mv thesis/pyvenv.cfg thesis/hidden", "student")
        (reason,) = site.json("remove", "-y", expect=3)["ws"]["busy"]
        assert "of student uses" in reason
        job.communicate("\n")
    assert job.returncode == 0

    host.run("mv thesis/hidden thesis/pyvenv.cfg", "student")
    wait_until(lambda: not host.succeeds("grep -qs python3 /proc/*/maps"), "the job to end")
    assert "/home/student/thesis is built on it" in str(site.json("remove", "-y")["ws"]["keep"])
    assert host.succeeds("thesis/bin/python -c 'import csv, ssl, sqlite3'", "student")
    assert not host.succeeds("ls /opt/labrig")
