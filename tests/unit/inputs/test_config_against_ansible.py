"""ansible.cfg, its variables and the vault, with the real Ansible as the oracle."""

import json
import os
import shlex

import pytest

from labrig.errors import InputError
from labrig.site.scaffold import write_site
from labrig.site.site import Site
from tests.sites import SiteFolder

# In place of ssh, this notes its arguments and connects to nothing.
_SSH = '#!/bin/sh\nfor word; do echo "$word"; done >"$HOME/ssh-arguments"\nexit 255\n'
_CONFIG = "[defaults]\ninventory = hosts\nremote_user = cfg\nremote_port = 2200\nprivate_key_file = ~/cfg-key\n"


@pytest.fixture
def repository(tmp_path, monkeypatch):
    folder = SiteFolder(tmp_path / "repository")
    folder.write("hosts", "ws ansible_host=127.0.0.1\n")
    folder.write("../bin/ssh", _SSH).chmod(0o755)
    folder.env |= {"LC_ALL": "C.UTF-8", "PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    monkeypatch.chdir(folder.root)
    monkeypatch.setenv("HOME", folder.env["HOME"])
    return folder


def set_variables(repository, monkeypatch, variables):
    repository.env |= variables
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


def login_of_ansible(repository, *flags):
    repository.run("ansible", "ws", "-m", "raw", "-a", "true", *flags, expect=4)
    words = (repository.root.parent / "home/ssh-arguments").read_text().splitlines()
    options = dict(shlex.split(word)[0].partition("=")[::2] for word in words if "=" in word)
    return options.get("User"), options.get("Port"), options.get("IdentityFile"), options.get("StrictHostKeyChecking")


def login_of_labrig(repository, flags):
    data = Site(repository.root, flags=flags).connection("ws").pyinfra_data
    names = ("ssh_user", "ssh_port", "ssh_key", "ssh_strict_host_key_checking")
    return tuple(str(data[name]) if name in data else None for name in names)


@pytest.mark.parametrize(
    ("files", "variables", "flags"),
    [
        ({"ansible.cfg": _CONFIG + "host_key_checking = False"}, {}, {}),
        ({"ansible.cfg": _CONFIG}, {"ANSIBLE_REMOTE_USER": "env", "ANSIBLE_REMOTE_PORT": "2201"}, {}),
        ({"ansible.cfg": _CONFIG}, {"ANSIBLE_REMOTE_USER": "env"}, {"user": "flag"}),
        ({"ansible.cfg": _CONFIG, "hosts": "ws:2202 ansible_host=127.0.0.1 ansible_ssh_user=own"}, {}, {"user": "x"}),
        ({"ansible.cfg": _CONFIG, "../home/.ansible.cfg": "[defaults]\nhost_key_checking = no"}, {}, {}),
        ({"../home/.ansible.cfg": "[defaults]\ninventory = {{CWD}}/hosts\nremote_user = 'home' ; me"}, {}, {}),
        (
            {"ansible.cfg": _CONFIG, "other/ansible.cfg": "[defaults]\ninventory = ../hosts\nremote_user = other"},
            {"ANSIBLE_CONFIG": "other"},
            {},
        ),
    ],
    ids=["file", "variables", "flag", "inventory", "one file only", "home", "ANSIBLE_CONFIG"],
)
def test_the_login_is_ansibles(repository, monkeypatch, files, variables, flags):
    for name, text in files.items():
        repository.write(name, text)
    set_variables(repository, monkeypatch, variables)

    expected = login_of_ansible(repository, *(f"--{name}={value}" for name, value in flags.items()))

    assert expected[0]
    assert login_of_labrig(repository, flags) == expected


def test_the_hosts_of_several_inventories_are_ansibles(repository):
    config = "[defaults]\ninventory = inventory/, hosts\n[inventory]\nignore_patterns = ^old\nignore_extensions = .off"
    repository.write("ansible.cfg", config)
    for name in ("desks", "old-desks", "servers.off"):
        repository.write(f"inventory/{name}", f"[lab]\n{name}-1")
    write_site(repository.root)

    for flags in ([], ["-i", "a,b:2222", "-i", "hosts"]):
        expected = repository.run("ansible", "all", "--list-hosts", *flags).stdout.split()[2:]
        assert sorted(repository.run("labrig", "deploy", "--list-hosts", *flags).stdout.split()) == sorted(expected)
        assert len(expected) > 1


def test_become_is_taken_only_when_it_is_on(repository):
    for value, expected in (("True", True), ("False", None)):
        repository.write("ansible.cfg", f"{_CONFIG}[privilege_escalation]\nbecome = {value}\nbecome_method = sudo")
        assert Site(repository.root).connection("ws").pyinfra_data.get("_sudo") is expected


def test_an_unsupported_key_is_named(repository):
    tuning = "[ssh_connection]\npipelining = True\nssh_args = -C -o ControlMaster=auto -o ControlPersist=60s"
    repository.write("ansible.cfg", _CONFIG.replace("~/cfg-key", "hosts") + tuning)
    assert repository.run("labrig", "check", "--strict").stderr == ""

    repository.write("ansible.cfg", f"{_CONFIG}{tuning} -o BindAddress=10.0.0.1\nssh_executable = tsh")
    printed = repository.run("labrig", "check", "--strict", expect=2).stderr
    assert "error: ansible.cfg: ssh_executable is not supported" in printed
    assert "ignores the SSH argument `-o BindAddress=10.0.0.1`" in printed

    repository.write("ansible.cfg", f"{_CONFIG}[privilege_escalation]\nbecome_method = su")
    assert "ansible.cfg: ansible_become_method: expected sudo" in repository.run("labrig", "check", expect=2).stderr


def test_a_configuration_that_anyone_could_have_written_is_not_used(repository, monkeypatch):
    repository.write("ansible.cfg", _CONFIG)
    repository.root.chmod(0o777)
    with pytest.raises(InputError, match="anyone may write in its folder"):
        Site(repository.root)

    monkeypatch.setenv("ANSIBLE_CONFIG", "ansible.cfg")
    assert Site(repository.root).select([]) == ["ws"]


def test_a_password_is_asked_for_only_to_connect(repository):
    repository.write("ansible.cfg", f"{_CONFIG}[privilege_escalation]\nbecome_ask_pass = True")
    repository.run("labrig", "check")
    assert "no terminal to ask for the sudo password" in repository.run("labrig", "plan", expect=2).stderr

    repository.write("ansible.cfg", f"{_CONFIG}become_password_file = sudo.txt")
    repository.write("sudo.txt", "a {{ b\n")
    assert Site(repository.root).connection("ws", with_passwords=True).pyinfra_data["_sudo_password"] == "a {{ b"


def test_vault_ids_are_read_from_files_and_client_scripts(repository):
    repository.write("keyring-client", '#!/bin/sh\necho "password of $2"\n').chmod(0o755)
    repository.write("desks.txt", "another\n")
    repository.write("group_vars/all/a.yml", "torch_version: '2.9'")
    repository.write("group_vars/all/b.yml", "python_version: '3.12'")
    repository.run("ansible-vault", "encrypt", "--vault-id", "lab@keyring-client", "group_vars/all/a.yml")
    repository.run("ansible-vault", "encrypt", "--vault-id", "desks@desks.txt", "group_vars/all/b.yml")
    repository.write("ansible.cfg", f"{_CONFIG}vault_identity_list = other@absent.txt, lab@keyring-client")

    printed = repository.run("labrig", "check", expect=2).stderr
    assert "b.yml: the vault password does not decrypt it; its vault id is desks" in printed

    expected = json.loads(repository.run("ansible-inventory", "--host", "ws", "--vault-id", "desks@desks.txt").stdout)
    settings = Site(repository.root, flags={"vault_ids": ["desks@desks.txt", "unused@prompt"]}).settings("ws")
    for name in ("torch_version", "python_version"):
        assert settings[name] == expected[name]


@pytest.mark.parametrize("extra", ["python_version=3.10 motd='a b'", '{"python_version": "3.10"}', "@extra.yml"])
def test_extra_vars_outrank_the_inventory(repository, extra):
    repository.write("extra.yml", "python_version: 3.10")
    repository.write("host_vars/ws.yml", "python_version: 3.12")
    assert Site(repository.root, ["hosts"], flags={"extra_vars": [extra]}).settings("ws")["python_version"] == "3.10"


def test_ansibles_own_task_lists_are_left_alone(repository):
    repository.write("tasks/users.yml", "---\n# Accounts\n- name: Add a user\n  user: {name: a}\n")
    repository.run("labrig", "check", "-i", "hosts")
    repository.write("tasks/own.py", "")
    repository.run("labrig", "check", "-i", "hosts")


@pytest.mark.parametrize("flags", [["--export"], []], ids=["export", "flattened"])
def test_the_output_of_ansible_inventory_gives_the_same_settings(repository, flags):
    repository.write("password", "open sesame")
    repository.write("ansible.cfg", f"{_CONFIG}vault_password_file = password")
    repository.write("hosts", "[desks]\nws\n[lab:children]\ndesks")
    secret = repository.run("ansible-vault", "encrypt_string", "hf_secret", "--name", "huggingface_token").stdout
    repository.write("group_vars/lab.yml", f"{secret}\nruntime_env: {{PROMPT: !unsafe '{{{{ a }}}}'}}\noffline: true")
    expected = Site(repository.root).settings("ws").values
    repository.write("saved/hosts.json", repository.run("ansible-inventory", "--list", *flags).stdout)
    (repository.root / "group_vars/lab.yml").unlink()

    repository.write("saved/script", "#!/bin/sh\ncat saved/hosts.json").chmod(0o755)
    for inventory in ("saved/hosts.json", "saved/script"):
        assert Site(repository.root, [inventory]).settings("ws").values == expected
    assert (expected["huggingface_token"], expected["runtime_env"]) == ("hf_secret", {"PROMPT": "{{ a }}"})


def test_a_personal_configuration_does_not_replace_the_sites_hosts(repository):
    repository.write("inventory/hosts.ini", "desk")
    repository.write("labrig.site.yml", "")
    repository.write("../home/.ansible.cfg", f"[defaults]\ninventory = {repository.root}/hosts")
    assert json.loads(repository.run("labrig", "deploy", "--list-hosts", "--json").stdout)["hosts"] == ["desk"]
