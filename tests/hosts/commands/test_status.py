"""Drift, and a driver that waits for its turn. The card, the module and nvidia-smi are stand-ins."""

import shutil
from datetime import datetime, timedelta, timezone
from pathlib import Path

from tests.hosts.drivers.test_nvidia_under_apt import BOOT_ID, publish_nvidia_debs
from tests.hosts.fake_hardware import RTX_3090, add_running_driver, pci_tree

SMALL_STACK = Path(__file__).parents[1] / "small_stack"
FINGERPRINT = "find /opt/labrig -printf '%p %T@\\n' | sort | sha256sum"


def drift(site):
    return {found["code"]: found["message"] for found in site.json("status", expect=3)["ws"]["drift"]}


def window(hours_from_now):
    start = datetime.now(timezone.utc) + timedelta(hours=hours_from_now)
    return f"{start:%H:%M}-{start + timedelta(hours=3):%H:%M} UTC"


def test_status_names_each_kind_of_drift(boot, site, tmp_path):
    host = boot(pci_tree(tmp_path, RTX_3090))
    add_running_driver(host, "580.95.05")
    shutil.copytree(SMALL_STACK, site.root, dirs_exist_ok=True)
    site.hosts(ws=host.variables())
    site.write("whole.py", '__version__ = "4.11.0"\n')
    site.settings(stack=["units"], units_installed_patches=[{"src": "whole.py", "dest": "humanize/_version.py"}])
    assert list(drift(site)) == ["behind"]
    site.deploy()

    files, sessions = host.run(FINGERPRINT), host.sessions_of("admin")
    row = site.run("labrig", "status").stdout.splitlines()[1]
    assert (host.run(FINGERPRINT), host.sessions_of("admin")) == (files, sessions + 1)
    for shown in ("ok", "RTX 3090 (sm_86)", "nvidia 580.95.05", "units 4.11.0"):
        assert shown in row
    assert site.json("status")["ws"]["proved"]

    packages = f"{host.live('python')}/lib/python3*/site-packages"
    host.run(f"cd {packages} && echo '# as upstream has it' >>humanize/_version.py")
    assert list(drift(site)) == ["patch-lost"]
    host.run(f"cd {packages} && mv humanize-4.11.0.dist-info humanize-4.9.0.dist-info")
    host.run("sed -i s/GPU-0000/GPU-1111/ /usr/local/bin/nvidia-smi")
    found = drift(site)
    assert "humanize 4.11.0 was replaced by 4.9.0" in found["package-changed"]
    assert "is not the GPU that the stack was proved on" in found["card-changed"]
    host.run("sed -i 's/0x220410DE, 8.6/0x268410DE, 8.9/' /usr/local/bin/nvidia-smi")
    assert "proved on sm_86 at 0000:01:00.0" in site.run("labrig", "status", expect=3).stdout

    site.deploy()
    assert site.json("status")["ws"]["drift"] == []


def test_a_driver_change_waits_for_gpu_jobs_and_the_maintenance_window(lab, site):
    host, repository = lab(RTX_3090, "nvidia")

    # The controller keeps the log of a step that is not a job. Here such a step finds the repository empty.
    site.deploy(expect=1)
    (log,) = site.json("logs", "ws", "last")["ws"]["logs"]
    assert log["where"] == "controller"
    assert log["text"]

    publish_nvidia_debs(repository, "595.10.01", "620.10.01")
    site.deploy(expect=3)
    assert list(drift(site)) == ["reboot-pending"]
    site.settings(stack=[], reboot="when-idle")
    site.deploy()
    booted = host.run(BOOT_ID)

    def on_the_gpu(program):
        start = f"cp /bin/sleep /tmp/{program}; systemd-run --quiet --service-type=exec -u {program} /tmp/{program} 1d"
        host.run(f"{start}; systemctl show --value --property MainPID {program} >>/run/gpu-jobs")

    # The new generation is made beside the job. The driver waits.
    on_the_gpu("gnome-shell")
    on_the_gpu("train")
    wanted = {"stack": [], "python_packages": ["six"], "driver_version": "620", "reboot": "when-idle"}
    site.settings(**wanted, maintenance_window=window(-1))
    assert "a job is running on the GPU (train)" in site.deploy(expect=3)
    assert site.json("report")["ws"]["status"] == "deferred"
    assert host.succeeds("/opt/labrig/bin/python -c 'import six' && systemctl is-active train")

    host.run("systemctl stop train; sed -i '$d' /run/gpu-jobs")
    site.settings(**wanted, maintenance_window=window(6))
    assert "the maintenance window is closed" in site.deploy(expect=3)
    assert host.run(BOOT_ID) == booted
    assert host.run("dpkg-query -W -f '${Version}' nvidia-open") == "595.10.01-1"

    site.settings(**wanted, maintenance_window=window(-1))
    site.deploy()
    assert site.json("status")["ws"]["driver"]["version"] == "620.10.01"
