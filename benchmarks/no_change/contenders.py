"""The programs that are timed. Each `run` asserts that every host was reached, and that nothing changed."""

import json
import os
import re
from importlib.util import find_spec
from pathlib import Path

from benchmarks.no_change import state
from benchmarks.no_change.lab import KEY_EXCHANGE
from labrig.apply import probe
from labrig.catalogue import Catalogue
from labrig.output import records
from tests.hosts.images import KEY

HERE = Path(__file__).parent


def rivals(lab):
    assert find_spec("ansible_mitogen"), "Mitogen is missing: pip install -e '.[test,benchmark]'"
    expected_state = {name: state.of(machine, lab.folder / name) for name, machine in lab.hosts.items()}
    return [Ansible(lab, expected_state), AnsibleWithMitogen(lab, expected_state), StockPyinfra(lab, expected_state)]


class Labrig:
    name = "labrig"

    def __init__(self, lab):
        self._lab = lab

    def run(self):
        run = self._lab.time("pyinfra", "inventory.py", "deploy.py", "-y", folder=self._lab.site.root)
        hosts = records.read(self._lab.site.root)["hosts"]
        assert [(host["status"], host["steps"]) for host in hosts.values()] == [("ok", [])] * len(self._lab.hosts)
        return run

    def changes_on(self, host):
        run = self._lab.time("labrig", "plan", "--json", "--limit", host, folder=self._lab.site.root)
        reasons = " ".join(step["why"] for step in json.loads(run.output)["hosts"][host]["steps"])
        markers = {state.ADDED_PACKAGE: "stray.py", state.CHANGED_LAUNCHER: "greet"}
        return {drift for drift, marker in markers.items() if marker in reasons}


class Ansible:
    name = "Ansible with pipelining"

    def __init__(self, lab, expected_state):
        self._lab = lab
        hosts = {name: machine.variables() | expected_state[name] for name, machine in lab.hosts.items()}
        (lab.folder / "ansible.json").write_text(json.dumps({"all": {"hosts": hosts}}), encoding="utf-8")

    def settings(self):
        ssh = f"-oControlMaster=auto -oControlPersist=10m -oUserKnownHostsFile={self._lab.known_hosts} {KEY_EXCHANGE}"
        return {
            "ANSIBLE_PIPELINING": "true",
            "ANSIBLE_SSH_ARGS": f"-F /dev/null {ssh}",
            "ANSIBLE_FORKS": str(len(self._lab.hosts)),
            "ANSIBLE_STRATEGY": "free",
            "ANSIBLE_PYTHON_INTERPRETER": "/usr/bin/python3",
            "ANSIBLE_HOME": str(self._lab.folder / "ansible"),
            "LC_ALL": "C.UTF-8",
        }

    def run(self):
        run = self._play()
        assert len(re.findall(r"ok=3 +changed=0 +unreachable=0 +failed=0", run.output)) == len(self._lab.hosts)
        return run

    def changes_on(self, host):
        return set(re.findall(r"changed: .* \(item=(.*)\)", self._play("--check", "--limit", host).output))

    def _play(self, *arguments):
        arguments = ("-i", "ansible.json", HERE / "playbook.yml", *arguments)
        return self._lab.time("ansible-playbook", *arguments, folder=self._lab.folder, **self.settings())


class AnsibleWithMitogen(Ansible):
    name = "Ansible with Mitogen"

    def settings(self):
        plugins = Path(find_spec("ansible_mitogen").origin).parent / "plugins/strategy"
        return super().settings() | {"ANSIBLE_STRATEGY": "mitogen_free", "ANSIBLE_STRATEGY_PLUGINS": str(plugins)}


class StockPyinfra:
    name = "stock pyinfra"

    def __init__(self, lab, expected_state):
        self._lab = lab
        login = {"ssh_hostname": "127.0.0.1", "ssh_user": "admin", "ssh_key": str(KEY)}
        hosts = [
            (name, login | {"ssh_port": machine.port} | expected_state[name]) for name, machine in lab.hosts.items()
        ]
        (lab.folder / "stock.py").write_text(f"hosts = {hosts!r}\n", encoding="utf-8")

    def run(self):
        run = self._deploy("-y")
        totals = json.loads(run.output)["results"]["totals"]
        assert totals["no_change"] == totals["hosts"] > 0, totals
        return run

    def changes_on(self, host):
        plan = json.loads(self._deploy("--dry", "--limit", host).output)["plan"]
        return {operation["name"] for operation in plan if operation["hosts_with_change"]}

    def _deploy(self, *arguments):
        return self._lab.time(
            "pyinfra", "stock.py", HERE / "stock_deploy.py", "--json", *arguments, folder=self._lab.folder
        )


class ParallelSsh:
    """The lower bound: labrig's probe through OpenSSH, with pyinfra's parallelism and no planning."""

    name = "parallel ssh"

    def __init__(self, lab):
        self._lab = lab
        self._command, script = probe.for_linux(None, Catalogue.load(lab.site.root), set())
        (lab.folder / "probe").write_text(script, encoding="utf-8")
        (lab.folder / "ports").write_text(
            "".join(f"{machine.port}\n" for machine in lab.hosts.values()), encoding="utf-8"
        )

    def run(self):
        options = f"-F /dev/null -i {KEY} -oBatchMode=yes -oUserKnownHostsFile={self._lab.known_hosts} {KEY_EXCHANGE}"
        ssh = f'exec ssh {options} -p "$0" admin@127.0.0.1 "$PROBE" <probe'
        xargs = ("--arg-file=ports", "--max-args=1", f"--max-procs={20 * os.cpu_count()}")
        run = self._lab.time("xargs", *xargs, "sh", "-c", ssh, folder=self._lab.folder, PROBE=self._command)
        assert run.output.count("@@end") == len(self._lab.hosts)
        return run
