"""Every file that may hold hosts or settings is read, or else the run stops."""

import json
import shutil

import pytest

from labrig.errors import InputError
from labrig.site.scaffold import write_site
from labrig.site.site import Site
from tests.sites import SiteFolder

LISTING = {"gpus": {"hosts": ["a"], "vars": {"offline": True}, "children": ["old"]}, "old": ["b"]}


@pytest.fixture
def vault(folder):
    """Return a function that runs the real `ansible-vault`."""
    folder.write("password", "open sesame\n")
    folder.env["LC_ALL"] = "C.UTF-8"
    return lambda *arguments: folder.run("ansible-vault", *arguments, "--vault-id", "lab@password").stdout


def test_an_encrypted_file_is_read_or_stops_the_run(folder, vault):
    folder.write("group_vars/all.yml", "python_packages: [six]\nnginx_motd: é")
    folder.write("wrong", "open barley")
    vault("encrypt", "group_vars/all.yml", "inventory/hosts.yml")

    assert "no password was given" in folder.run("labrig", "check", expect=2).stderr
    assert "no password was given" in folder.deploy("--dry", expect=2)
    assert "does not decrypt" in folder.run("labrig", "check", "--vault-password-file", "wrong", expect=2).stderr
    site = Site(folder.root, flags={"vault_password_files": ["wrong", "password"]})
    assert site.settings("localhost")["python_packages"] == ["six"]
    assert "six" not in folder.run("labrig", "inventory", "--vault-password-file", "password").stdout

    folder.write("print", "#!/bin/sh\necho open sesame").chmod(0o755)
    folder.write("ansible.cfg", "[defaults]\nvault_password_file = print ; from the keyring")
    folder.run("pyinfra", "inventory.py", "debug-inventory")
    folder.env["ANSIBLE_VAULT_PASSWORD_FILE"] = "wrong"
    folder.run("labrig", "check", expect=2)


def test_a_damaged_vault_stops_the_run(folder, vault):
    vault("encrypt", "group_vars/all.yml")
    folder.write("group_vars/all.yml", (folder.root / "group_vars/all.yml").read_text()[:101])
    with pytest.raises(InputError, match="damaged"):
        Site(folder.root, flags={"vault_password_files": ["password"]})


def test_an_encrypted_value_is_decrypted_only_when_used_and_is_never_quoted(folder, vault):
    encrypted = vault("encrypt_string", "hunter{{2", "--name", "theirs")
    folder.write("group_vars/all.yml", encrypted)
    Site(folder.root).check(["localhost"])

    folder.write("group_vars/all.yml", encrypted + '\nhuggingface_token: "{{ theirs }}"')
    with pytest.raises(InputError, match="theirs: is encrypted"):
        Site(folder.root).check(["localhost"])
    with_password = {"flags": {"vault_password_files": ["password"]}}
    assert Site(folder.root, **with_password).settings("localhost")["huggingface_token"] == "hunter{{2"

    folder.write("group_vars/all.yml", encrypted + '\noffline: "x{{ theirs }}"')
    with pytest.raises(InputError, match="expected true or false") as raised:
        Site(folder.root, **with_password).check(["localhost"])
    assert "hunter" not in str(raised.value)


@pytest.mark.parametrize("name", ["cmdb", "cmdb.py"])
@pytest.mark.parametrize("meta", [{}, {"_meta": {"hostvars": {"a": {"x": 1}, "b": {"x": 1}}}}])
def test_an_inventory_script_is_read_as_ansible_reads_it(folder, name, meta):
    (folder.root / "inventory/hosts.yml").unlink()
    script = (
        f"""#!/bin/sh\nif [ "$1" = --list ]; then echo '{json.dumps(LISTING | meta)}'; else echo '{{"x": 1}}'; fi"""
    )
    folder.write(f"inventory/{name}", script).chmod(0o755)
    folder.env["LC_ALL"] = "C.UTF-8"
    ansible_listing = json.loads(folder.run("ansible-inventory", "-i", "inventory", "--list").stdout)
    folder.run("ansible-inventory", "-i", "inventory", "--list", "--export", "--output", "hosts.json")

    for source in ("inventory", "hosts.json"):
        labrig_listing = json.loads(folder.run("labrig", "inventory", "-i", source).stdout)
        assert (labrig_listing["_meta"]["hostvars"], labrig_listing["gpus"]) == (
            ansible_listing["_meta"]["hostvars"],
            ansible_listing["gpus"],
        )


@pytest.mark.parametrize(
    ("text", "mode", "reason"),
    [
        ("#!/bin/sh\nexit 1", 0o755, "the inventory script failed"),
        ("#!/bin/sh\necho ws1", 0o755, "to print JSON"),
        ('#!/bin/sh\necho \'{"g": {"hosts": 1}}\'', 0o755, "lists of names"),
        ("#!/bin/sh\necho {}", 0o644, "not executable"),
        ("plugin: amazon.aws.aws_ec2", 0o644, "ansible-inventory --list"),
    ],
)
def test_a_source_of_hosts_that_cannot_be_read_stops_the_run(folder, text, mode, reason):
    folder.write("inventory/more", text).chmod(mode)
    with pytest.raises(InputError, match=reason):
        Site(folder.root)


@pytest.mark.parametrize("name", ["host_vars", "inventory/group_vars", "inventory/more", "group_vars/linux"])
def test_a_link_to_a_share_that_is_not_mounted_stops_the_run(folder, name):
    (folder.root / name).symlink_to("/mnt/absent")
    with pytest.raises(InputError, match=f"{name}: cannot be read"):
        Site(folder.root)


def test_every_inventory_that_is_named_is_read(folder):
    folder.write("a/hosts", "a\nboth x=1")
    folder.write("a/group_vars/all.yml", "y: 1\nz: 1")
    folder.write("b/hosts", "b\nboth x=2")
    folder.write("b/group_vars/all.yml", "y: 2")
    folder.env["LC_ALL"] = "C.UTF-8"
    labrig_vars, ansible_vars = (
        json.loads(folder.run(*command, "--list", "-i", "a", "-i", "b/hosts").stdout)["_meta"]["hostvars"]
        for command in (["labrig", "inventory"], ["ansible-inventory"])
    )
    assert labrig_vars == ansible_vars
    assert labrig_vars["both"] == {"x": 2, "y": 2, "z": 1}


def test_an_inventory_without_hosts_is_not_valid(folder):
    folder.write("empty/README.md", "")
    assert "no host" in folder.run("labrig", "check", "-i", "empty", expect=2).stderr


def test_init_in_an_ansible_project_adds_no_host_and_ignores_unprefixed_variables(tmp_path):
    project = SiteFolder(tmp_path / "lab")
    project.write("ansible.cfg", "[defaults]\ninventory = production.ini")
    project.write("production.ini", "ws labrig_keep_generations=4")
    project.write("group_vars/all.yml", "python_packages: [python3-pip]\noffline: true\ninstall_root: /opt")

    assert "reads only the variables named labrig_*" in project.run("labrig", "init", ".").stdout

    site = Site(project.root)
    site.check(["ws"])
    assert list(site.inventory.hosts) == ["ws"]
    assert set(site.settings("ws").origins) == {"keep_generations"}
    assert not any(write_site(project.root).values())


def test_init_in_an_existing_site_keeps_reading_unprefixed_variables(folder):
    folder.settings(python_packages=["six"])
    (folder.root / "roles").mkdir()
    write_site(folder.root)
    assert Site(folder.root).settings("localhost")["python_packages"] == ["six"]


def test_the_inventory_in_ansible_cfg_can_narrow_but_not_widen_the_sites_inventory(folder):
    folder.write("everything.ini", "mail")
    folder.write("inventory/gpus.ini", "ws")
    folder.write("ansible.cfg", "[defaults]\ninventory = everything.ini")
    assert list(Site(folder.root).inventory.hosts) == ["ws", "localhost"]
    assert "everything.ini: Ansible's inventory is not read" in next(iter(Site(folder.root).warnings))

    folder.write("ansible.cfg", "[defaults]\ninventory = inventory/gpus.ini")
    assert list(Site(folder.root).inventory.hosts) == ["ws"]

    shutil.rmtree(folder.root / "inventory")
    with pytest.raises(InputError, match="no such inventory"):
        Site(folder.root)


@pytest.mark.parametrize(("value", "is_on"), [("yes", True), (True, True), (1, True), ("false", False), ("", False)])
def test_ansibles_bool_and_ternary_filters_work(folder, value, is_on):
    folder.hosts(
        ws={"x": value, "ansible_become": "{{ x | bool }}", "ansible_user": "{{ x | bool | ternary('a', 'b') }}"}
    )
    assert Site(folder.root).connection("ws").pyinfra_data == {"_sudo": is_on, "ssh_user": "a" if is_on else "b"}


def test_an_unknown_filter_is_named_in_one_line(folder):
    folder.hosts(ws={"ansible_user": "{{ 'a' | ipaddr }}"})
    with pytest.raises(InputError, match=r"No filter named 'ipaddr'\.\Z"):
        Site(folder.root).connection("ws")
