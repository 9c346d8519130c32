"""Debian's JupyterHub and Slurm, installed through `system_packages`. Hosts share this machine's ports."""

import secrets
import shlex
from pathlib import Path

import pytest

from tests.hosts import images
from tests.hosts.nspawn import free_port, wait_until

pytestmark = pytest.mark.slow

REPORT = "import getpass, humanize; print(getpass.getuser(), humanize.__version__)"
HUB = """
c.JupyterHub.bind_url = "http://127.0.0.1:{port}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{hub_port}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{proxy_port}"
c.Spawner.ip = "127.0.0.1"
c.Spawner.http_timeout = 120
c.Authenticator.allowed_users = {{"student"}}
c.JupyterHub.api_tokens = {{"{token}": "student"}}
"""
SLURM = """
ClusterName=test
SlurmctldHost={name}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SlurmdParameters=config_overrides
NodeName={name} NodeAddr=127.0.0.1 CPUs=1
PartitionName=all Nodes=ALL Default=YES State=UP
"""


@pytest.fixture
def host(boot):
    host = boot(packages=images.WITH_TOOLS)
    host.write("/usr/sbin/policy-rc.d", "#!/bin/sh\nexit 101\n", "755")  # no daemon starts on its usual port
    return host


def deploy_with(site, *packages):
    site.settings(stack=[], system_packages=list(packages), environments={"course": {"stack": ["units"]}})
    site.deploy()


def test_a_student_runs_the_kernel_in_jupyterhub(small_site, host):
    deploy_with(small_site, "jupyterhub", "jupyter-server")
    port, token = free_port(), secrets.token_hex()
    host.write("/srv/hub/config.py", HUB.format(port=port, hub_port=free_port(), proxy_port=free_port(), token=token))
    host.run("systemd-run --unit hub --working-directory /srv/hub jupyterhub -f config.py")
    wait_until(lambda: "JupyterHub is now running" in host.attempt("journalctl -u hub").stdout, "JupyterHub")

    command = ["timeout", "200", "python3", "-", f"http://127.0.0.1:{port}", token, "student", "labrig-course", REPORT]
    printed = host.run(shlex.join(command), "student", Path(__file__).with_name("run_in_hub.py").read_bytes())

    assert printed.splitlines() == ["Python (labrig: course)", "student 4.11.0"]


def test_a_students_batch_job_loads_the_module(small_site, host):
    deploy_with(small_site, "lmod", "slurmctld", "slurmd", "slurm-client", "munge")
    name = host.run("uname -n").partition(".")[0]
    # With NoInAddrAny, the daemons listen on the address of the host's name.
    host.write("/etc/hosts", f"127.0.0.1 {host.run('uname -n')} {name} localhost\n")
    ports = free_port(), free_port()
    host.write("/etc/slurm/slurm.conf", SLURM.format(name=name, controller_port=ports[0], node_port=ports[1]))
    host.write("/etc/slurm/cgroup.conf", "CgroupPlugin=disabled\n")
    host.run("systemctl start munge && systemd-run -u controller slurmctld -D && systemd-run -u node slurmd -D")
    wait_until(lambda: host.attempt("sinfo --noheader --format %T").stdout.strip() == "idle", "Slurm's node", 60)
    sockets = Path("/proc/net/tcp").read_text()
    assert all(f" 0100007F:{port:04X} 00000000:0000 0A " in sockets for port in ports), "Slurm listens on loopback"

    job = f"#!/bin/bash -l\nmodule load labrig/course\npython -c '{REPORT}'\n"
    host.run("timeout 120 sbatch --wait --output job.out", "student", job.encode())

    assert host.run("cat job.out", "student") == "student 4.11.0"
