"""Who uses each GPU, and its health. The processes are real; the cards, sysfs and the kernel log are stand-ins."""

import shutil
from itertools import product

from tests.hosts import images
from tests.hosts.busy_gpus import FIRST, IDLE, set_gpus, set_kernel_log, start_as_student
from tests.hosts.fake_hardware import RTX_3090, RX_6800, add_pci_device, kfd_tree, pci_tree

SECRET = "hf_s3cret"
JOB = f"python3 -c 'import time; time.sleep(600)' --token {SECRET}"


def faults(site, expect=0):
    gpus = site.json("status", expect=expect)["ws"]["gpus"]
    return {gpu["address"]: {fault["code"]: fault["message"] for fault in gpu["faults"]} for gpu in gpus}


def test_status_and_the_report_show_users_and_health_and_no_arguments(boot, site, tmp_path):
    host = boot(pci_tree(tmp_path, RTX_3090))
    site.hosts(ws=host.variables())
    site.settings(stack=[])
    set_kernel_log(host, "[    0.000000] Linux version 6.12\n")
    set_gpus(host, IDLE)
    site.deploy()
    site.run("labrig", "report")
    assert "nobody" in (site.root / ".labrig/report.html").read_text()

    jobs = [{"pid": start_as_student(host, JOB), "used_memory": 20480}, {"pid": 4000000, "used_memory": 300}]
    busy = IDLE | {"utilization.gpu": 97, "memory.used": 20992, "pstate": "P2", "clocks_event_reasons.active": "0x4"}
    set_gpus(host, busy, processes=[job | {"pci.bus_id": FIRST} for job in jobs])
    sessions = host.sessions_of("admin")
    (gpu,) = site.json("status")["ws"]["gpus"]
    assert host.sessions_of("admin") == sessions + 1
    assert (gpu["utilization"], gpu["memory_used_mb"], gpu["memory_total_mb"], gpu["health"]) == (
        97,
        20992,
        24576,
        "ok",
    )
    known, elsewhere = gpu["processes"]
    assert 0 <= known.pop("seconds") < 600
    assert known == {"user": "student", "command": "python3", "memory_mb": 20480}
    assert elsewhere == {"user": None, "command": None, "memory_mb": 300, "seconds": None}

    # A flood of later messages does not hide the message that matters.
    fault = "NVRM: Xid (PCI:0000:01:00): 31, pid={0}, name=python3, Ch 00000008, intr 00000000. MMU Fault\n"
    flood = "".join(f"[    2.{pid:06}] {fault.format(pid)}" for pid in range(3000))
    lost = (
        "[    1.000000] NVRM: Xid (PCI:0000:01:00): 79, pid='<unknown>', name=<unknown>, GPU has fallen off the bus.\n"
    )
    flood += "".join(
        f"[    3.0] {name}[7]: segfault at 0 ip 1\n" for name in map("".join, product("abcdefg", repeat=3))
    )
    set_kernel_log(host, lost + flood)
    shown = site.run("labrig", "status", expect=3).stdout
    site.run("labrig", "report")
    page = (site.root / ".labrig/report.html").read_text()
    for text in (shown, page):
        for expected in ("97%", "20.5 of 24.0 GB", "student", "python3", "Xid 79", "Xid 31", "3000 times", "failing"):
            assert expected in text
    assert SECRET not in shown + page + "".join(path.read_text() for path in site.root.glob(".labrig/*/*.json"))

    site.hosts(ws=host.variables("student"))
    assert "The health column does not cover the kernel log of ws" in site.run("labrig", "status").stdout


def test_a_card_that_has_left_the_bus_is_shown_beside_the_card_that_works(boot, site, tmp_path):
    host = boot(pci_tree(tmp_path, RTX_3090))
    site.hosts(ws=host.variables("careful") | {"ansible_become_password": images.PASSWORD})
    site.settings(stack=[])
    set_gpus(host, IDLE, {"error": "Unable to determine the device handle for GPU1: 0000:0A:00.0: Unknown Error"})
    set_kernel_log(
        host,
        "[    3.308145] NVRM: The NVIDIA GPU 0000:b3:00.0\n"
        "               NVRM: (PCI ID: 10de:2204) installed in this system has\n"
        "               NVRM: fallen off the bus and is not responding to commands.\n"
        # A user chooses the name of a file that crashes.
        "[    4.0] a[7]: segfault at 0 ip 1 in amdgpu 0000:01:00.0 lost from bus\n"
        "          NVRM: Xid (PCI:0000:01:00): 79, [1000+2000]\n",
    )

    found = {address: list(codes) for address, codes in faults(site, expect=3).items()}

    assert found == {"0000:01:00.0": [], "0000:0a:00.0": ["off-the-bus"], "0000:b3:00.0": ["off-the-bus"]}


def test_a_radeon_is_read_from_sysfs(boot, site, tmp_path):
    # The card's own switch runs at x16 towards the card, and has only x4 towards the root port.
    port = tmp_path / "pci" / "ports"
    for widths in ("4 16", "4 16", "16 16"):
        port /= "below"
        write_files(port, dict(zip(("current_link_width", "max_link_width"), widths.split(), strict=True)))
    card = shutil.move(add_pci_device(tmp_path, "0000:01:00.0", RX_6800, "030000"), port / "card")
    (tmp_path / "pci/0000:01:00.0").symlink_to(card.relative_to(tmp_path / "pci"))
    sensors = {
        "hwmon/hwmon2/temp1_input": 71000,
        "hwmon/hwmon2/temp1_crit": 100000,
        "ras/umc_err_count": "ue: 0\nce: 2",
    }
    memory = {"mem_info_vram_used": 9 << 30, "mem_info_vram_total": 16 << 30, "mem_info_gtt_total": 32 << 30}
    write_files(card, {"current_link_width": 16, "max_link_width": 16, "gpu_busy_percent": 99, **memory, **sensors})
    host = boot(f"--bind-ro={tmp_path / 'pci'}:/sys/bus/pci/devices", kfd_tree(tmp_path, RX_6800, 100300))
    pid = start_as_student(host, JOB)
    write_files(tmp_path / "class/kfd/kfd", {"topology/nodes/1/gpu_id": 4242, f"proc/{pid}/vram_4242": 8 << 30})
    write_files(tmp_path / "class/kfd/kfd", {"proc/1/vram_4242": 0})
    set_kernel_log(
        host, "[    4.5] [drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring gfx_0.0.0 timeout, signaled seq=6\n"
    )
    site.hosts(ws=host.variables())
    site.settings(stack=[], driver_manage=False)

    (gpu,) = site.json("status")["ws"]["gpus"]

    assert (gpu["utilization"], gpu["memory_used_mb"], gpu["memory_total_mb"]) == (99, 9216, 16384)
    assert [(found["user"], found["memory_mb"]) for found in gpu["processes"]] == [("student", 8192)]
    assert [fault["code"] for fault in gpu["faults"]] == ["ecc-corrected", "pcie-degraded", "hang"]
    assert "runs at x4 under load, and could run at x16" in gpu["faults"][1]["message"]


def write_files(folder, values):
    for name, value in values.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{value}\n")
