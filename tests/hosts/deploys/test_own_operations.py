"""`labrig deploy`, and a site's own pyinfra operations beside labrig's."""

import json
import re

import pytest

_DEPLOY = """
import io, json
from pyinfra import host
from pyinfra.operations import files
import labrig

before = host.data.motd
deployed = labrig.deploy()
seen = {
    "before": before,
    "data": {key: host.data.get(key) for key in ("motd", "ssh_port", "python_version", "keep_generations", "literal")},
    "listed": sorted({"motd", "stack", "needs_facts"} & host.data.dict().keys()),
    "host": [deployed.machine.system, deployed.machine.gpus, deployed.groups, deployed.install_root],
}
files.put(src=io.StringIO(json.dumps(seen)), dest="/tmp/seen.json")
"""
_NOTHING = {"stack": [], "python_packages": [], "gpu_vendor": "cpu", "install_root": "/opt/idle"}


def test_own_operations_see_variables_settings_and_the_machine(small_site, host):
    small_site.write("deploy.py", _DEPLOY)
    small_site.write("inventory/hosts.yml", {"desks": {"hosts": {"ws": host.variables()}}})
    variables = {"motd": "{{ inventory_hostname }} of {{ room }}", "room": "the lab", "ssh_port": 1, "_sudo_user": "x"}
    small_site.settings(stack=[], needs_facts="{{ ansible_facts.fqdn }}", **variables)
    small_site.write("group_vars/cpu.yml", "room: the office\nliteral: !unsafe '{{ a }}'")

    small_site.run("labrig", "deploy", "-y", "--data", "python_version=3.10")

    data = {"motd": "ws of the office", "ssh_port": host.port, "python_version": "3.10", "keep_generations": 2}
    assert json.loads(host.run("cat /tmp/seen.json")) == {
        "before": "ws of the lab",
        "data": data | {"literal": "{{ a }}"},
        "listed": ["motd", "stack"],
        "host": ["debian-13", [], ["all", "desks", "linux", "cpu", "linux_cpu"], "/opt/labrig"],
    }


def test_labrig_deploy_takes_ansibles_flags_in_a_folder_with_scripts_of_its_own(small_site, host):
    login = host.variables()
    flags = ["-u", login.pop("ansible_user"), "--private-key", login.pop("ansible_ssh_private_key_file")]
    small_site.write("production.yml", {"all": {"hosts": {"ws": login, "off": {"ansible_host": "127.0.0.1"}}}})
    small_site.write("labrig.site.yml", "")
    for name in ("inventory.py", "deploy.py"):
        small_site.write(name, "raise SystemExit('another tool')")
    command = ["labrig", "deploy", "-i", "production.yml", "-l", "all:!off", "-e", "stack=units", "-f", "2", *flags]

    assert "Create the default environment" in small_site.run(*command, "--check").stderr
    assert not host.succeeds("test -e /opt/labrig")
    small_site.run(*command, "-y")

    host.run("/opt/labrig/bin/python -c 'import humanize'")


@pytest.mark.parametrize("flags", [[], ["--no-wait"]], ids=" ".join)
@pytest.mark.parametrize(
    ("settings", "code"),
    [({"gpu_vendor": "amd"}, 1), ({"python_packages": ["humanize==0.0.0"]}, 1), ({}, 3)],
    ids=["refused", "failed", "deferred"],
)
def test_pyinfras_summary_counts_an_unfinished_host_as_an_error(small_site, host, settings, code, flags):
    # pyinfra prints no summary unless a host remains.
    small_site.hosts(ws=host.variables(), idle=host.variables() | _NOTHING)
    small_site.write("tasks/later.py", _DEFERRING_TASK)
    small_site.settings(stack=["units"] if settings else ["later"], **settings)

    printed = small_site.deploy("-y", *flags, expect=code)

    (total,) = (line.split()[2:] for line in printed.splitlines() if "Grand total" in line)
    assert total == ["1", "-", "1", "-"]  # Hosts, Success, Error, No Change
    assert not re.search(r"\[ws\] +Success", printed)


_DEFERRING_TASK = """
from labrig.api import Choice, Component, Deferred, Step

def defer(remote):
    raise Deferred("a job is running")

class Later(Component):
    name, auto = "later", False

    def choose(self, context):
        return Choice("install", "it waits", steps=(Step("later", "Wait", "it must", defer),))
"""
