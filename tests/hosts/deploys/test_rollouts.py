"""Changes to a fleet that is in use, and what an administrator can see of them afterwards."""

import re

import pytest

from tests.hosts.helpers import compiles, read_until
from tests.hosts.nspawn import free_port

VERSION = "/opt/labrig/bin/python -c 'import humanize; print(humanize.__version__)'"
OLD, NEW = "4.11.0", "4.12.0"


@pytest.fixture
def fleet(small_site, host, boot):
    hosts = {"a": host, "b": boot(), "c": boot()}
    small_site.hosts(**{name: machine.variables() for name, machine in hosts.items()})
    return hosts


def versions(fleet):
    return [host.run(VERSION, "student") for host in fleet.values()]


def waves(hosts):
    return {name: (host["wave"], host["canary"]) for name, host in hosts.items()}


def results(site):
    return [host["status"] for host in site.json("report").values()]


def test_a_bad_upgrade_stops_at_the_canary_and_a_good_upgrade_reaches_every_host(small_site, fleet):
    small_site.settings(stack=["units"])
    small_site.deploy()
    assert set(waves(small_site.json("report")).values()) == {(1, False)}

    small_site.settings(stack=["units"], units_version=NEW, units_fault="wrong")
    assert "wave 1: a (canary)\n  wave 2: b, c" in small_site.deploy("--dry")
    for flags in ([], ["--serial"], ["--no-wait", "--parallel", "2"]):
        output = small_site.deploy("-y", *flags, expect=1)
        closing = [line.split()[:2] for line in output.splitlines()[-3:]]
        assert closing == [["a", "failed"], ["b", "not-started"], ["c", "not-started"]]
        assert "the rollout stopped, because it failed on a" in output
    assert versions(fleet) == [OLD] * 3

    listed = small_site.json("logs")
    assert [len(report["logs"]) for report in listed.values()] == [4, 1, 1]
    assert "the sum is wrong" in small_site.run("labrig", "logs", "a", "last").stdout
    first = small_site.run("labrig", "logs", "a", listed["a"]["logs"][0]["name"], "--tail", "1").stdout
    assert first == "== default/python-1 is live\n"
    assert "no log matches" in small_site.run("labrig", "logs", "a", "nonsense", expect=2).stderr

    canary = small_site.json("report")["a"]
    assert (canary["components"]["units"]["version"], canary["wanted"]["units"]["version"]) == (OLD, NEW)
    assert canary["failure"]["log"] == listed["a"]["logs"][-1]["path"]
    small_site.run("labrig", "report", "-o", "report.html")
    assert "commas: the sum is wrong" in (small_site.root / "report.html").read_text()

    small_site.settings(stack=["units"], units_version=NEW, rollout_batch="50%")
    assert waves(small_site.json("plan")) == {"a": (1, True), "b": (2, False), "c": (3, False)}
    output = small_site.deploy("-y", "--no-wait")
    assert re.findall(r"\[(\w)\] +(Update the default|default/python-\d is live)", output) == [
        (name, event) for name in "abc" for event in ("Update the default", "default/python-2 is live")
    ]
    assert versions(fleet) == [NEW] * 3

    before = [host.sessions_of("admin") + 1 for host in fleet.values()]
    small_site.deploy()
    assert [host.sessions_of("admin") for host in fleet.values()] == before
    assert results(small_site) == ["ok"] * 3


def test_a_busy_or_unreachable_canary_is_replaced_and_catches_up_later(small_site, fleet):
    small_site.settings(stack=["units"])
    small_site.deploy()
    variables = {name: host.variables() for name, host in fleet.items()}

    small_site.settings(stack=["units"], units_version=NEW, units_fault="wrong")
    small_site.hosts(**variables | {"a": variables["a"] | {"units_fault": "busy"}})
    small_site.deploy(expect=1)
    assert results(small_site) == ["deferred", "failed", "not-started"]

    small_site.settings(stack=["units"], units_version=NEW, rollout_canary="a")
    small_site.hosts(**variables | {"a": variables["a"] | {"ansible_port": free_port()}})
    small_site.deploy(expect=1)
    assert waves(small_site.json("report")) == {"a": (None, False), "b": (1, True), "c": (2, False)}
    assert versions(fleet) == [OLD, NEW, NEW]

    small_site.hosts(**variables)
    small_site.deploy()
    assert versions(fleet) == [NEW] * 3


def test_a_canary_does_not_wait_for_a_build_host_in_a_later_wave(small_site, fleet):
    def counts():
        return [len(compiles(host)) for host in fleet.values()]

    small_site.settings(stack=["greeter"], build_hosts=["c"], rollout_canary="a")
    fleet["a"].run("touch /tmp/gate")
    with small_site.start("pyinfra", "inventory.py", "deploy.py", "-y") as run:
        try:
            read_until(run, "[a] Compile greeter")
            # A host loses its connection while it waits for its wave.
            fleet["b"].run("pkill -f '^sshd-session: admin'")
            fleet["a"].run("rm /tmp/gate")
            print(run.communicate(timeout=300)[1])
        finally:
            run.kill()
    assert run.returncode == 0
    assert counts() == [1, 0, 1]

    # Left to choose, labrig makes the builder the canary.
    small_site.settings(stack=["greeter"], build_hosts=["c"], greeter_options={"GREETING": "hello,"})
    small_site.deploy()
    assert counts() == [1, 0, 2]
    assert {host.run("/opt/labrig/bin/greet") for host in fleet.values()} == {"hello, world"}
