"""ssh_config and host keys, on a real host behind a real jump host."""

import shlex
import subprocess
from pathlib import Path

import pytest

from tests.hosts import images
from tests.hosts.nspawn import Host, free_port, wait_until


@pytest.fixture(scope="module")
def host():
    with Host(images.image(images.WITH_TOOLS)) as host:
        yield host


@pytest.fixture(scope="module")
def jump_host():
    with Host(images.image(images.WITH_TOOLS)) as jump_host:
        jump_host.run("rm /etc/ssh/ssh_host_* && ssh-keygen -A && systemctl restart ssh")  # the image's keys are shared
        yield jump_host


@pytest.fixture
def dot_ssh(site):
    site.settings(stack=[])
    site.env.pop("SSH_AUTH_SOCK", None)
    return Path(site.env["HOME"], ".ssh")


def host_block(name, host, user="admin", *more):
    lines = [f"Host {name}", "HostName 127.0.0.1", f"Port {host.port}", f"User {user}", f"IdentityFile {images.KEY}"]
    return "\n  ".join([*lines, *more]) + "\n"


def key_of(host, kind="ed25519"):
    return " ".join(host.run(f"cat /etc/ssh/ssh_host_{kind}_key.pub").split()[:2])


def logins(host, user):
    return host.run("journalctl --sync; journalctl -o cat -t sshd-session").count(f"Accepted publickey for {user} ")


def refusal(site):
    (only,) = site.json("plan", expect=1).values()
    assert only["status"] == "unreachable"
    return only["problems"][0]["message"]


def test_hosts_behind_a_jump_host_share_a_single_login_to_the_jump_host(site, dot_ssh, host, jump_host):
    (dot_ssh / "conf.d").mkdir()
    (dot_ssh / "conf.d/gate").write_text(host_block("gate", jump_host, "student", "ProxyJump none"))
    (dot_ssh / "config").write_text(
        "Include conf.d/*\n"
        + host_block("ws*", host)
        + 'Match originalhost ws* exec "test %n != ws9"\n  ProxyJump gate # the only way in\n'
        + "Host *\n  UserKnownHostsFile ~/.ssh/lab_hosts\n"
    )
    site.hosts(**{f"ws{number}": None for number in range(4)})
    before = logins(jump_host, "student")

    site.deploy()

    assert logins(jump_host, "student") == before + 1
    assert sorted((dot_ssh / "lab_hosts").read_text().splitlines()) == sorted(
        f"[127.0.0.1]:{machine.port} {key_of(machine)}" for machine in (host, jump_host)
    )
    (dot_ssh / "config").write_text(
        host_block("gate", jump_host, "student") + host_block("ws", host, "admin", "ProxyJump gate")
    )
    site.hosts(ws={"ansible_port": free_port()})
    assert "the jump host 127.0.0.1 could not reach 127.0.0.1 port" in refusal(site)


@pytest.mark.parametrize("way", ["-J", "two jumps", "ProxyCommand"])
def test_a_jump_host_named_in_the_inventory_is_used(site, dot_ssh, host, jump_host, way):
    (dot_ssh / "config").write_text(f"IdentityFile {images.KEY}\n")
    hop, (*ssh, login) = f"student@127.0.0.1:{jump_host.port}", map(str, jump_host.ssh("student"))
    arguments = {
        "-J": ["-J", hop],
        "two jumps": ["-o", f"ProxyJump={hop},{hop}"],
        "ProxyCommand": ["-o", f"ProxyCommand=true && {shlex.join(ssh)} -W %h:%p {login}"],
    }[way]
    site.hosts(ws=host.variables() | {"ansible_ssh_common_args": shlex.join(arguments)})
    before = logins(jump_host, "student")

    assert site.json("plan")["ws"]["status"] == "ok"
    assert logins(jump_host, "student") == before + (2 if way == "two jumps" else 1)


@pytest.mark.parametrize("first", ["true", "head -c 1 >/dev/null"], ids=["at once", "with a reset"])
def test_the_error_of_a_failed_proxy_command_is_shown(site, dot_ssh, host, first):
    (dot_ssh / "config").write_text(host_block("ws", host, "admin", f"ProxyCommand {first}; echo no way through >&2"))
    site.hosts(ws=None)
    assert "no way through" in site.deploy(expect=1)


def test_a_changed_host_key_is_refused_before_any_login(site, dot_ssh, host, jump_host):
    known, name = dot_ssh / "known_hosts", f"[127.0.0.1]:{host.port}"
    known.write_text(f"@cert-authority *.example {key_of(jump_host)}\n{name} {key_of(jump_host)}\n")
    subprocess.run(["ssh-keygen", "-q", "-H", "-f", known], check=False)
    site.hosts(ws=host.variables("careful") | {"ansible_host_key_checking": False})

    output = refusal(site)

    assert f"the host key of {name} has changed" in output
    assert f"{known}:2" in output
    assert logins(host, "careful") == 0
    subprocess.run(shlex.split(output.partition("run: ")[2]), check=True)
    assert site.json("plan")["ws"]["status"] == "ok"


def test_a_jump_hosts_changed_key_is_refused(site, dot_ssh, host, jump_host):
    (dot_ssh / "known_hosts").write_text(f"gate-* {key_of(host)}\n")
    (dot_ssh / "config").write_text(
        host_block("gate", jump_host, "student", "HostKeyAlias gate-1") + "Host 127.0.0.1\nProxyJump gate"
    )
    site.hosts(ws=host.variables())
    assert "the jump host 127.0.0.1: the host key of gate-1 has changed" in refusal(site)


def test_strict_checking_requires_a_host_key_that_is_known_and_not_revoked(site, dot_ssh, host):
    known, name = dot_ssh / "known_hosts", f"[127.0.0.1]:{host.port}"
    (dot_ssh / "config").write_text(host_block("ws", host, "admin", "StrictHostKeyChecking yes"))
    site.hosts(ws=None)
    assert "is not known, and StrictHostKeyChecking is yes" in refusal(site)

    known.write_text(f"{name} {key_of(host, 'rsa')}\n")  # not the kind that the host would offer first
    assert site.json("plan")["ws"]["status"] == "ok"

    known.write_text(f"{name} {key_of(host)}\n@revoked * {key_of(host)}\n")
    assert "is revoked" in refusal(site)


def test_login_works_when_the_agent_has_more_keys_than_sshd_allows_attempts(site, dot_ssh, host, tmp_path):
    socket, keys = tmp_path / "agent", [tmp_path / f"key{number}" for number in range(7)]
    for key in keys:
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    site.hosts(ws=host.variables() | {"ansible_ssh_private_key_file": None})
    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.DEVNULL) as agent:
        try:
            wait_until(socket.exists, "the agent")
            subprocess.run(["ssh-add", "-q", *keys, images.KEY], env={"SSH_AUTH_SOCK": str(socket)}, check=True)
            assert "did not let admin log in" in refusal(site)

            (dot_ssh / "config").write_text(f"IdentityAgent {socket}\n")
            assert site.json("plan")["ws"]["status"] == "ok"

            (dot_ssh / "config").write_text(f"IdentityAgent {socket}\nIdentitiesOnly yes\nIdentityFile {keys[0]}\n")
            assert "did not let admin log in" in refusal(site)
        finally:
            agent.terminate()
