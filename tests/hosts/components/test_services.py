"""Services under real systemd, and under Wine with a stand-in for Task Scheduler."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from tests.hosts.fake_hardware import pci_tree
from tests.hosts.nspawn import free_port, wait_until

AWKWARD = """a "b" 'c' $HOME %n %PATH% \\ & é"""


class Echo:
    def __init__(self, site, **settings):
        shutil.copytree(Path(__file__).parents[1] / "echo_site", site.root, dirs_exist_ok=True)
        self.site, self.port = site, free_port()
        self.settings = {"stack": ["echo"], "echo_port": self.port, "echo_key": "open-sesame", **settings}

    def deploy(self, expect=0, **changes):
        self.settings |= changes
        self.site.settings(**self.settings)
        return self.site.deploy(expect=expect)

    def ask(self):
        with suppress(OSError, ValueError):  # an answer is cut short by a reboot
            request = Request(f"http://127.0.0.1:{self.port}", headers={"Key": self.settings["echo_key"]})
            return json.load(urlopen(request, timeout=30))


def test_a_service_is_installed_updated_rolled_back_and_removed(site, host):
    root = "/opt/lab rig%n"
    site.hosts(ws=host.variables())
    echo = Echo(site, echo_word=AWKWARD, install_root=root, keep_generations=1)
    echo.deploy()
    first = echo.ask()
    assert (first["word"], first["user"]) == (AWKWARD, "labrig-echo")
    assert not host.succeeds(f"grep -rsq 'open[-]sesame' '{root}' /etc/systemd /proc/[0-9]*/cmdline", "admin")
    assert not host.succeeds(f"runuser -u labrig-echo -- touch '{root}/services/echo/private/x'")

    sessions = host.sessions_of("admin")
    echo.deploy()
    assert (host.sessions_of("admin"), echo.ask()) == (sessions + 1, first)
    assert [check["passed"] for check in site.json("verify")["ws"]["checks"] if "service" in check["component"]] == [
        True
    ]

    site.settings(**echo.settings | {"echo_word": "other"})
    restart = {"environment": "default", "kind": "service", "name": "echo", "from": "running", "to": "restarted"}
    assert site.json("plan")["ws"]["changes"] == [restart]

    # A failed service is replaced by the last working service, even from a generation that is no longer live.
    output = echo.deploy(1, echo_word="crash", echo_version="1.17.0")
    assert "*** is no good" in output
    assert "open-sesame" not in host.run("journalctl --unit labrig-echo")
    assert (echo.ask()["word"], echo.ask()["in"]) == (AWKWARD, first["in"])
    assert "the answer is wrong" in echo.deploy(1, echo_word="wrong")
    echo.deploy(echo_word="new", echo_key="another")
    assert echo.ask()["in"] == host.live("python", root=f"'{root}'").replace("'", "") != first["in"]

    site.run("labrig", "rollback", "-y")
    assert (echo.ask()["word"], echo.ask()["in"]) == ("new", first["in"])

    process = echo.ask()
    host.attempt("systemctl reboot")
    wait_until(lambda: echo.ask() not in (None, process) and host.succeeds("true"), "the service")

    site.run("labrig", "remove", "-y")
    assert echo.ask() is None
    assert (
        host.run(f"find /etc/systemd -name 'labrig*'; grep labrig /etc/passwd; find '{root}' -type f")
        == f"{root}/data/echo/output.txt"
    )

    # The service's account gets its home back, although another account has taken its uid.
    host.run(f"useradd --system --uid $(stat -c %u '{root}/data/echo') another")
    echo.deploy()
    assert host.run(f"stat -c %U '{root}/data/echo/output.txt'") == "labrig-echo"


def test_a_restart_waits_while_the_gpu_is_busy_but_not_for_an_idle_service(site, boot, tmp_path):
    host = boot(pci_tree(tmp_path, "10de:2204"))
    host.write("/usr/bin/nvidia-smi", (Path(__file__).parents[1] / "fake_driver/nvidia-smi").read_text(), "755")
    host.write("/run/nvidia-loaded", "580.95.05\n")
    site.hosts(ws=host.variables())
    echo = Echo(site, driver_manage=False)
    echo.deploy()
    host.write("/run/gpu-jobs", f"{echo.ask()['process']}\n")
    host.write("/run/gpu-load", "97\n")
    assert "the change to echo must wait" in echo.deploy(3, echo_word="later")
    assert echo.ask()["word"] == "hello"
    host.write("/run/gpu-load", "3\n")
    echo.deploy()
    assert echo.ask()["word"] == "later"

    host.run("systemctl disable --now labrig-echo; rm /run/gpu-jobs")
    assert "Start and prove the service echo" in json.dumps(site.json("status", expect=3))
    echo.deploy()
    assert host.run("systemctl is-enabled labrig-echo") == "enabled"
    assert f"another program listens on port {host.port}" in echo.deploy(1, echo_port=host.port)
    assert echo.ask()["word"] == "later"
    echo.deploy(echo_port=0)
    assert echo.ask() is None
    assert not host.succeeds("systemctl cat labrig-echo")


@pytest.mark.slow
def test_a_service_runs_as_a_start_up_task_on_windows(site, pc):
    pc.arrange("task_scheduler")
    site.hosts(pc=pc.variables())
    echo = Echo(site, echo_word=AWKWARD)
    echo.deploy()
    first = echo.ask()
    assert first["word"] == AWKWARD
    assert "pc" in site.json("verify")
    assert echo.ask() == first
    assert "*** is no good" in echo.deploy(1, echo_word="crash")
    assert echo.ask()["word"] == AWKWARD
    site.run("labrig", "remove", "-y")
    assert pc.run("ls /C:/labrig") == "data"
    assert echo.ask() is None
    assert pc.calls("schtasks")[-1] == ["/delete", "/tn", "labrig-echo", "/f"]


def test_a_lost_port_reservation_is_detected_and_restored(site, host):
    site.hosts(ws=host.variables())
    echo = Echo(site, echo_keeps_port=True)
    echo.deploy()
    assert site.json("status")["ws"]["status"] == "ok"

    assert not host.succeeds(f"python3 -c 'import socket; socket.socket(10).bind((\"::1\", {echo.port}))'", "student")

    host.run("systemctl stop labrig-echo-port.socket")

    assert "port is not reserved" in json.dumps(site.json("status", expect=3))
    closed = (datetime.now() + timedelta(days=3)).strftime("%a 03:00-04:00")
    echo.deploy(maintenance_window=closed)
    assert echo.ask()["word"] == "hello"


IMPOSTOR = """
import socket, sys
with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as server:
    print("listening", flush=True)
    with server.accept()[0] as client:
        print("received", client.recv(1000), flush=True)
"""


@pytest.mark.slow
def test_on_windows_no_user_can_capture_a_clients_key_while_a_service_is_stopped(site, pc):
    pc.arrange("task_scheduler")
    pc.put(r"C:\rig\impostor.py", IMPOSTOR)
    site.hosts(pc=pc.variables())
    echo = Echo(site, echo_keeps_port=True)
    echo.deploy()
    assert echo.ask()["word"] == "hello"
    private_port = json.loads(pc.run("cat /C:/labrig/services/echo/port/addresses.json"))["private"]
    impersonate = r"C:\rig\python\python.exe C:\rig\impostor.py {} >C:\rig\heard 2>&1"

    pc.cmd("schtasks /end /tn labrig-echo")

    assert not pc.succeeds(impersonate.format(echo.port), "admin")
    assert "Error: [" in pc.run("cat /C:/rig/heard")
    # The worst case: the service looks alive, as when it is about to start, and another program has its port.
    pc.put(r"C:\labrig\services\echo\run\running", "4\n")
    with ThreadPoolExecutor() as pool:
        pool.submit(pc.cmd, impersonate.format(private_port))
        wait_until(lambda: "listening" in pc.run("cat /C:/rig/heard"), "the impostor")
        assert echo.ask() is None
    assert pc.run("cat /C:/rig/heard").split() == ["listening", "received", "b''"]

    pc.cmd("schtasks /end /tn labrig-echo-port")
    assert "port is not reserved" in json.dumps(site.json("status", expect=3))
    echo.deploy()
    assert echo.ask()["word"] == "hello"
    site.run("labrig", "remove", "-y")
    assert pc.run("ls /C:/labrig; find /C:/windows/system32 -name 'labrig*'") == "data"
