"""Deploys as root, as an account with sudo, and as an ordinary account."""

import pytest

from tests.hosts import images

pytestmark = pytest.mark.installs_uv

PERSONAL = "~/.local/share/labrig"


def test_an_account_without_sudo_uses_the_installed_tools_and_is_told_which_are_missing(small_site, host):
    host.run("rm /usr/bin/cmake")
    small_site.hosts(ws=host.variables("student"))

    output = small_site.deploy(expect=1)
    assert "the host lacks CMake" in output
    assert "apt install cmake" in output
    assert not host.succeeds(f"ls {PERSONAL}", "student")

    small_site.settings(stack_exclude=["torch", "llama.cpp"])
    assert "greeter is left out: the host lacks CMake" in small_site.deploy(expect=3)
    assert host.succeeds(f"{PERSONAL}/bin/python -c 'import humanize'", "student")
    assert not host.succeeds("ls /opt/labrig || id labrig")

    small_site.settings(stack=["units"], install_root="/opt/labrig")
    assert "is not writable" in small_site.deploy(expect=1)


def test_a_deploy_through_sudo_with_a_password_needs_the_right_password_and_never_prints_the_password(small_site, host):
    small_site.hosts(ws=host.variables("careful"))
    assert "set ansible_become_password" in small_site.deploy(expect=1)

    password = {"ansible_become": True, "ansible_become_password": "{{ lookup('env', 'LAB_PASSWORD') }}"}
    small_site.hosts(ws=host.variables("careful") | password)
    small_site.env["LAB_PASSWORD"] = "wrong"
    assert "sudo refused" in small_site.deploy(expect=1)

    small_site.env["LAB_PASSWORD"] = images.PASSWORD
    assert "$ecret" not in small_site.deploy()
    assert host.run("/opt/labrig/bin/greet", "student") == "hello world"


def test_root_with_a_strict_umask_installs_for_everyone(small_site, host):
    host.run("echo 'session optional pam_umask.so umask=077' >>/etc/pam.d/sshd")
    assert host.run("umask") == "0077"
    small_site.hosts(ws=host.variables("root"))

    small_site.deploy()

    assert host.run("/opt/labrig/bin/python -c 'import humanize' && /opt/labrig/bin/greet", "student") == "hello world"


def test_with_become_false_the_stack_goes_in_the_home_folder(small_site, host):
    small_site.hosts(ws=host.variables() | {"ansible_become": False})

    small_site.deploy()

    assert host.run(f"{PERSONAL}/bin/greet", "admin") == "hello world"
    assert not host.succeeds("ls /opt/labrig")
