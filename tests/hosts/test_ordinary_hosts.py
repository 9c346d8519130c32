"""Hosts that are set up otherwise than the test image, in ways that labs often are."""

import os
import time

import pytest

from tests.hosts.images import PASSWORD

GREETING = ("/opt/labrig/bin/greet", "student")
WITH_A_PASSWORD = {"ansible_become_password": PASSWORD}
INSTALL = "apt-get update -qq && apt-get install -qq"


def failed_tries(host):
    return host.run("journalctl --sync; journalctl -o cat").count("pam_unix(sudo:auth): authentication failure")


@pytest.mark.parametrize(
    ("shell", "user"), [("tcsh", "careful"), pytest.param("fish", "admin", marks=pytest.mark.slow)]
)
def test_the_login_shell_is_no_posix_shell(small_site, host, shell, user):
    host.run(f"{INSTALL} --no-install-recommends {shell} && chsh --shell /usr/bin/{shell} {user}")
    root = "/srv/lab!1 it's"
    small_site.hosts(ws=host.variables(user) | WITH_A_PASSWORD)
    small_site.settings(stack=["units"], install_root=root)

    small_site.deploy()

    assert small_site.json("verify")["ws"]["status"] == "ok"
    assert small_site.json("remove", "-y")["ws"]["status"] == "removed"


def test_sudo_rs_with_a_password(small_site, host):
    host.run(f"{INSTALL} sudo-rs && ln -sf sudo-rs /usr/bin/sudo")
    small_site.hosts(ws=host.variables("careful") | {"ansible_become_password": "wrong"})
    assert "sudo refused" in small_site.deploy(expect=1)

    small_site.hosts(ws=host.variables("careful") | WITH_A_PASSWORD)
    small_site.deploy()

    assert host.run(*GREETING) == "hello world"


@pytest.mark.parametrize("login", [{"ansible_user": "admin"}, {"ansible_user": "careful", **WITH_A_PASSWORD}], ids=str)
def test_sudo_requires_a_terminal(small_site, host, login):
    host.write("/etc/sudoers.d/terminal", "Defaults requiretty\n", "440")
    small_site.hosts(ws=host.variables() | login)
    small_site.settings(stack=["units"])

    small_site.deploy()

    assert host.succeeds("/opt/labrig/bin/python -c 'import humanize'", "student")
    host.run("rm /usr/bin/script /opt/labrig/bin/python")
    small_site.hosts(ws=host.variables() | login | {"ansible_become": True})
    said = small_site.deploy(expect=1)
    assert "requiretty" in said
    assert "ansible_become_password" not in said


def test_sudos_warning_about_the_hosts_name_explains_no_failure(small_site, host):
    host.write("/usr/local/sbin/useradd", "#!/bin/sh\necho 'the directory is read-only' >&2\nexit 1\n", "755")
    host.write("/usr/local/bin/sudo", '#!/bin/sh\necho "$WARNING" >&2\nexec /usr/bin/sudo "$@"\n', "755")
    host.write("/etc/environment", 'WARNING="sudo: unable to resolve host ws: Name or service not known"\n')

    said = small_site.deploy(expect=1)

    assert "the directory is read-only" in said
    assert "resolve" not in said


def test_sudo_by_a_line_in_sudoers_installs_for_everyone(small_site, host):
    host.run("gpasswd --delete careful sudo")
    small_site.hosts(ws=host.variables("careful") | WITH_A_PASSWORD)
    small_site.settings(stack=["units"])

    def root():
        return small_site.json("plan")["ws"]["install_root"]

    # An account that sudo does not know, or lets run one command, has only its home folder.
    assert root() == "/home/careful/.local/share/labrig"
    host.write("/etc/sudoers.d/careful", "careful ALL=(ALL) /usr/bin/uptime\n", "440")
    assert root() == "/home/careful/.local/share/labrig"

    host.write("/etc/sudoers.d/careful", "careful ALL=(ALL) ALL\n", "440")
    small_site.hosts(ws=host.variables("careful") | {"ansible_become_password": "wrong"})
    assert "sudo refused" in small_site.deploy(expect=1)
    assert failed_tries(host) == 1

    small_site.hosts(ws=host.variables("careful") | WITH_A_PASSWORD)
    small_site.deploy()
    assert host.succeeds("/opt/labrig/bin/python -c 'import humanize'", "student")


def test_temporary_folders_are_noexec(small_site, host):
    host.run("for it in /tmp /var/tmp; do mount -t tmpfs -o noexec,mode=1777 tmpfs $it; done")
    compile_and_load = """
import ctypes, os, pathlib, subprocess
(folder := pathlib.Path(os.environ["TRITON_CACHE_DIR"])).mkdir(exist_ok=True)
subprocess.run(["gcc", "-shared", "-xc", "-", "-o", folder / "k.so"], input=b"int answer() { return 42; }", check=True)
assert ctypes.CDLL(folder / "k.so").answer() == 42
"""
    proof = small_site.root / "files/proofs/units.py"
    proof.write_text(proof.read_text() + compile_and_load)
    small_site.settings(stack=["units"])

    small_site.deploy()

    host.run("/opt/labrig/bin/python -", "student", compile_and_load.encode())
    small_site.run("labrig", "verify")


def test_sources_and_tools_are_dated_ahead_of_the_clock(small_site, host):
    tomorrow = time.time() + 24 * 3600
    for path in (small_site.root / "greeter").iterdir():
        os.utime(path, (tomorrow, tomorrow))
    host.run("find /usr/share/cmake* -name 'CMake*.cmake' -exec touch -d tomorrow {} +")

    small_site.deploy()

    assert host.run(*GREETING) == "hello world"
    assert small_site.json("plan")["ws"]["status"] == "ok"


def test_a_typo_in_one_environment_stops_no_other(small_site, host):
    environments = {"first": {"python_packages": ["six==0.0.0.1"]}, "second": {"python_packages": ["idna"]}}
    small_site.settings(stack=[], python_packages=["six"], environments={"old": None})
    small_site.deploy()
    small_site.settings(stack=[], python_packages=["no-such-package-anywhere"], environments=environments)

    said = small_site.deploy(expect=1)

    assert "no-such-package-anywhere" in said
    assert "0.0.0.1" in said
    assert host.succeeds("/opt/labrig/envs/second/bin/python -c 'import idna'", "student")
    assert host.succeeds("/opt/labrig/envs/old/bin/python -c 'import six'", "student")
    assert "idna" in (small_site.root / "labrig.lock").read_text()
    problems = str(small_site.json("lock", expect=1)["ws"]["problems"])
    assert ["default" in problems, "environment first" in problems, "second" in problems] == [True, True, False]
