"""The guides for a course, for its students and for a Windows PC."""

import re

import pytest
import yaml

from tests.hosts import images
from tests.hosts.nspawn import free_port, wait_until
from tests.hosts.publishing.test_hub_and_slurm import SLURM
from tests.hosts.wine import PWSH, WindowsHost
from tests.sites import REPOSITORY
from tests.unit.pages import excerpts

# Groups start before single tests, so these long tests do not keep the run waiting at its end.
pytestmark = pytest.mark.xdist_group("long guides")

# With these, pip and huggingface_hub accept a cache in front of their servers.
VARIABLES = """
export SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt PIP_CERT=/etc/ssl/certs/ca-certificates.crt
export HF_HUB_DISABLE_XET=1
"""
JUPYTER, WINDOWS = "guides/jupyter-vscode-slurm.md", "guides/windows-pc.md"


def blocks(page, language):
    return [block.text for block in excerpts(REPOSITORY / "docs" / page) if block.language == language]


def start_slurm(host):
    """Make the host a cluster of one node, on loopback. /dev/null stands in for a GPU."""
    host.write("/usr/sbin/policy-rc.d", "#!/bin/sh\nexit 101\n", "755")  # no daemon starts on its usual port
    host.run("apt-get install -qq --no-install-recommends slurmctld slurmd slurm-client munge >/dev/null")
    name = host.run("uname -n").partition(".")[0]
    host.write("/etc/hosts", f"127.0.0.1 {host.run('uname -n')} {name} localhost\n")
    settings = SLURM.format(name=name, controller_port=free_port(), node_port=free_port())
    host.write("/etc/slurm/slurm.conf", "GresTypes=gpu" + settings.replace("CPUs=1", "CPUs=1 Gres=gpu:1"))
    host.write("/etc/slurm/gres.conf", "Name=gpu File=/dev/null\n")
    host.write("/etc/slurm/cgroup.conf", "CgroupPlugin=disabled\n")
    host.run("systemctl start munge && systemd-run -u controller slurmctld -D && systemd-run -u node slurmd -D")
    wait_until(lambda: host.attempt("sinfo --noheader --format %T").stdout.strip() == "idle", "Slurm's node", 60)


def test_a_course_with_its_kernels_its_batch_jobs_and_its_students(reader, boot):
    host = reader.add_host("ws01", boot(packages=images.WITH_TOOLS))
    host.write("/etc/profile.d/cache.sh", VARIABLES)
    admin = reader.terminal()
    admin.run("labrig init ~/lab")
    admin.write("lab/inventory/hosts.yml", "workstations: {hosts: {ws01: }}")
    admin.write("lab/group_vars/all.yml", "stack: []\npython_packages: [numpy]\n", append=True)
    admin.run("(cd lab && labrig deploy -y)")

    def student():
        return reader.terminal("student", "ws01")

    def deploy(settings):
        admin.write("host_vars/ws01.yml", settings)
        admin.run("labrig deploy -y")

    def prepare_the_job():
        start_slurm(host)
        (script,) = [text for text in blocks(JUPYTER, "sh") if "#SBATCH" in text]
        student().write("job.sh", script)

    def follow_the_other_guides():
        log_in_again = {"module load": lambda: student().run("exec bash --login --noediting")}
        reader.follow(JUPYTER, before=log_in_again | {"sbatch": prepare_the_job})
        student().run("module purge")

        deploy("stack: [torch]")
        upgrade = {"labrig-env rebase": lambda: deploy("stack: [torch]\npython_packages: [numpy, humanize]")}
        reader.follow("guides/students.md", before=upgrade)

    reader.follow("guides/course.md", before={"rm group_vars": follow_the_other_guides})

    # What the guide promises for the time after the course. The student's cache still links to the deleted model.
    assert "384 dimensions" in student().run("labrig-env run ~/project/.venv -- python embed.py")
    assert "nlp/python" in admin.run("labrig rollback --dry")


def test_a_windows_pc_on_its_own_and_then_in_a_lab(reader, repository):
    """The PC is a host under Wine, with no GPU. It gets a small package in place of torch."""
    settings = yaml.safe_dump({"stack": [], "python_packages": ["humanize"], "ansible_shell_executable": PWSH})
    _winget, install, on_path, deploy, deploy_again, use, enrol = blocks(WINDOWS, "powershell")
    make_site = re.sub(r"(?m)^\$ ", "", blocks(WINDOWS, "console")[0])
    admin = reader.terminal()
    admin.run("labrig init ~/lab")
    admin.write("lab/group_vars/all.yml", settings, append=True)

    with WindowsHost(f"--bind-ro={repository}:/repository") as pc:

        def type_in_powershell(*lines):
            start = r"$env:Path += ';C:\rig\python'; $ErrorActionPreference = 'Stop'"
            strict = "$PSNativeCommandUseErrorActionPreference = $true"
            script = "\n".join([start, strict, *lines]).replace("labrig deploy", "labrig deploy -y")
            pc.put(r"C:\rig\guide.ps1", script)
            return pc.cmd(rf'"{PWSH}" -NoProfile -File C:\rig\guide.ps1')

        def set_up_the_pc_and_enrol_it():
            pc.run("runuser -u admin -- cp -r /repository /C:/users/admin/labrig")
            type_in_powershell(install, on_path, make_site)
            pc.put("C:/users/admin/pc/inventory/hosts.yml", blocks(WINDOWS, "yaml")[0])
            pc.put("C:/users/admin/pc/group_vars/all.yml", settings)
            type_in_powershell(on_path, r"cd ~\pc", deploy, deploy_again)
            printed = type_in_powershell(re.sub("import torch.*\\)", "import humanize; print('imported')", use))
            assert printed.endswith("checks passed.\nimported")
            type_in_powershell(on_path, r"cd ~\pc", "labrig remove -y")

            pc.put("C:/users/admin/id_ed25519.pub", images.KEY.with_suffix(".pub").read_text())
            stand_ins = r"Import-Module Z:\rig\modules\Enrolment\Enrolment.psm1"
            script = enrol.replace("powershell -ExecutionPolicy Bypass -File ", r"labrig\files\windows" + "\\")
            assert "Done." in type_in_powershell(stand_ins, "cd ~", script)
            pc.put("C:/users/admin/true.cmd", "@exit 0")  # `add_host` tries the login with `true`
            reader.add_host("pc01", pc)

        no_torch = {"[torch, triton, bitsandbytes]\nreboot": "[]\nreboot"}
        reader.follow(WINDOWS, before={"cd ~/lab": set_up_the_pc_and_enrol_it}, replace=no_torch)
