"""The `labrig` and `pyinfra` commands, in the cases that need no host."""

import json
import socket

import pytest

from labrig.errors import InputError
from labrig.inputs.lock import Lock
from labrig.site.scaffold import write_site
from labrig.site.site import Site
from tests.sites import SiteFolder


@pytest.fixture
def listener(folder):
    """Listen on a port in place of the site's host, to show whether anything connected."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        folder.hosts(ws={"ansible_host": "127.0.0.1", "ansible_port": server.getsockname()[1]})
        yield server


@pytest.mark.parametrize(
    "command", [("pyinfra", "inventory.py", "deploy.py", "-y"), ("labrig", "plan")], ids=lambda command: command[0]
)
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--limit", "ws,nobody"], "'nobody' matches no host"),
        (["--limit", "ada"], "ada is a detected group"),
        (["--data", "offline=perhaps"], "--data: offline: expected true or false"),
        (["--data", "rollout_canary=nobody"], "rollout_canary: 'nobody' matches no host"),
        (["--data", "maintenance_window=22:00"], "maintenance_window: expected days and hours"),
    ],
)
def test_bad_input_ends_the_run_before_any_connection(folder, listener, command, arguments, message):
    assert message in folder.run(*command, *arguments, expect=2).stderr
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_an_unreachable_host_is_reported(folder, listener):
    listener.close()
    assert "Could not connect" in folder.deploy(expect=1)
    assert folder.json("plan", expect=1)["ws"]["status"] == "unreachable"
    assert folder.json("verify", expect=1)["ws"]["status"] == "unreachable"


def test_a_misspelt_setting_is_a_warning_and_an_error_when_strict(folder):
    folder.write("group_vars/all.yml", "nginx_version: 1\ntorch_verison: 2.8\nlabrig_colour: red")

    warnings = json.loads(folder.run("labrig", "check", "--json").stdout)["warnings"]

    assert warnings == [
        "group_vars/all.yml:2: torch_verison is not a setting; did you mean torch_version?",
        "group_vars/all.yml:3: labrig_colour is not a setting",
    ]
    folder.run("labrig", "check", "--strict", expect=2)


def test_init_overwrites_nothing_and_adds_no_host_to_an_inventory(folder):
    (folder.root / "inventory/hosts.yml").unlink()
    (folder.root / "deploy.py").unlink()
    folder.write("inventory/mine.ini", "ws a=1")
    folder.write("group_vars/all.yml", "b: 2")

    assert "localhost" not in folder.run("labrig", "init", ".").stdout

    assert (folder.root / "deploy.py").exists()
    assert json.loads(folder.run("labrig", "inventory", "--list").stdout)["_meta"]["hostvars"] == {
        "ws": {"a": 1, "b": 2}
    }


@pytest.mark.parametrize("variables", ["all.yaml", "all.json", "all/main.yml"])
def test_init_does_not_shadow_the_files_of_an_ansible_project(tmp_path, variables):
    project = SiteFolder(tmp_path)
    project.write("inventory", "ws a=1")
    project.write(f"group_vars/{variables}", '{"b": 2}')

    written = [name for name, is_written in write_site(tmp_path).items() if is_written]
    assert written == ["deploy.py", "inventory.py", "labrig.id", "labrig.schema.json", "labrig.site.yml"]

    site = Site(tmp_path)
    assert site.inventory.ansible_listing(["ws"])["_meta"]["hostvars"] == {"ws": {"a": 1, "b": 2}}
    assert not site.warnings


def test_the_error_names_a_lock_that_cannot_be_written(tmp_path):
    with pytest.raises(InputError, match=r"labrig\.lock: cannot be written: No such file"):
        Lock(tmp_path / "gone" / "labrig.lock").rewrite([])


def test_two_described_machines_with_the_same_name_are_refused(folder):
    folder.write("a/ws.yml", "os: debian-13")
    folder.write("b/ws.yml", "os: windows-11")
    output = folder.run("labrig", "plan", "--machine", "a/ws.yml", "--machine", "b/ws.yml", expect=2).stderr
    assert "a/ws.yml and b/ws.yml would both be the host ws" in output


def test_init_says_that_a_new_site_provisions_this_machine(folder):
    assert "starts with localhost" in folder.run("labrig", "init", "new").stdout


def test_labrig_deploy_points_to_the_pyinfra_command(folder):
    assert "run `labrig deploy`" in folder.run("labrig", "apply", "-y", expect=2).stderr


def test_planning_a_described_machine_writes_nothing(folder):
    folder.write("ws.yml", "os: debian-13\npci: [10de:2204]\ndriver: 580.95.05\nvars: {llama_cpp_ref: master}")
    before = set(folder.root.rglob("*"))

    assert folder.json("plan", "--machine", "ws.yml")["ws"]["driver"]["version"] == "580.95.05"

    assert set(folder.root.rglob("*")) == before
    folder.write("ws.yml", "os: debian-13\ncpu: 4")
    assert "ws.yml:2: cpu:" in folder.run("labrig", "plan", "--machine", "ws.yml", expect=2).stderr
