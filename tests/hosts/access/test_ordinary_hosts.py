"""Hosts that are set up differently from the test image, in ways that are common in labs."""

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
@pytest.mark.installs_uv
def test_a_deploy_works_when_the_login_shell_is_not_a_posix_shell(small_site, host, shell, user):
    host.run(f"{INSTALL} --no-install-recommends {shell} && chsh --shell /usr/bin/{shell} {user}")
    root = "/srv/lab!1 it's"
    small_site.hosts(ws=host.variables(user) | WITH_A_PASSWORD)
    small_site.settings(stack=["units"], install_root=root)

    small_site.deploy()

    assert small_site.json("verify")["ws"]["status"] == "ok"
    assert small_site.json("remove", "-y")["ws"]["status"] == "removed"


@pytest.mark.installs_uv
def test_a_deploy_works_through_sudo_rs_with_a_password(small_site, host):
    host.run(f"{INSTALL} sudo-rs && ln -sf sudo-rs /usr/bin/sudo")
    small_site.hosts(ws=host.variables("careful") | {"ansible_become_password": "wrong"})
    assert "sudo refused" in small_site.deploy(expect=1)

    small_site.hosts(ws=host.variables("careful") | WITH_A_PASSWORD)
    small_site.deploy()

    assert host.run(*GREETING) == "hello world"


@pytest.mark.parametrize("login", [{"ansible_user": "admin"}, {"ansible_user": "careful", **WITH_A_PASSWORD}], ids=str)
@pytest.mark.installs_uv
def test_a_deploy_works_when_sudo_requires_a_terminal(small_site, host, login):
    host.write("/etc/sudoers.d/terminal", "Defaults requiretty\n", "440")
    small_site.hosts(ws=host.variables() | login)
    small_site.settings(stack=["units"])

    small_site.deploy()

    assert host.succeeds("/opt/labrig/bin/python -c 'import humanize'", "student")
    host.run("rm /usr/bin/script /opt/labrig/bin/python")
    small_site.hosts(ws=host.variables() | login | {"ansible_become": True})
    output = small_site.deploy(expect=1)
    assert "requiretty" in output
    assert "ansible_become_password" not in output


def test_sudos_hostname_warning_is_not_reported_as_the_cause_of_a_failure(small_site, host):
    host.write("/usr/local/sbin/useradd", "#!/bin/sh\necho 'the directory is read-only' >&2\nexit 1\n", "755")
    host.write("/usr/local/bin/sudo", '#!/bin/sh\necho "$WARNING" >&2\nexec /usr/bin/sudo "$@"\n', "755")
    host.write("/etc/environment", 'WARNING="sudo: unable to resolve host ws: Name or service not known"\n')

    output = small_site.deploy(expect=1)

    assert "the directory is read-only" in output
    assert "resolve" not in output


def test_an_account_named_in_sudoers_installs_for_everyone(small_site, host):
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


@pytest.mark.installs_uv
def test_compiled_kernels_load_when_the_temporary_folders_are_noexec(small_site, host):
    host.run("for dir in /tmp /var/tmp; do mount -t tmpfs -o noexec,mode=1777 tmpfs $dir; done")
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


def test_a_build_works_when_sources_and_tools_are_dated_in_the_future(small_site, host):
    tomorrow = time.time() + 24 * 3600
    for path in (small_site.root / "greeter").iterdir():
        os.utime(path, (tomorrow, tomorrow))
    host.run("find /usr/share/cmake* -name 'CMake*.cmake' -exec touch -d tomorrow {} +")

    small_site.deploy()

    assert host.run(*GREETING) == "hello world"
    assert small_site.json("plan")["ws"]["status"] == "ok"


def test_a_typo_in_an_environment_does_not_stop_other_environments(small_site, host):
    environments = {"first": {"python_packages": ["six==0.0.0.1"]}, "second": {"python_packages": ["idna"]}}
    small_site.settings(stack=[], python_packages=["six"], environments={"old": None})
    small_site.deploy()
    small_site.settings(stack=[], python_packages=["no-such-package-anywhere"], environments=environments)

    output = small_site.deploy(expect=1)

    assert "no-such-package-anywhere" in output
    assert "0.0.0.1" in output
    assert host.succeeds("/opt/labrig/envs/second/bin/python -c 'import idna'", "student")
    assert host.succeeds("/opt/labrig/envs/old/bin/python -c 'import six'", "student")
    assert "idna" in (small_site.root / "labrig.lock").read_text()
    problems = str(small_site.json("lock", expect=1)["ws"]["problems"])
    assert ["default" in problems, "environment first" in problems, "second" in problems] == [True, True, False]
