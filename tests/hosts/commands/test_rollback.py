"""`labrig rollback`, the hold that follows, and the generations that pruning keeps for a rollback."""

from tests.hosts.helpers import NO_NETWORK, compiles

VERSION = "/opt/labrig/bin/python -c 'import humanize; print(humanize.__version__)'"
GREET = "/opt/labrig/bin/greet"


def moves(host):
    return [(move["from"], move["to"]) for move in host["moves"]]


def test_rollback_restores_the_earlier_stack_and_holds_the_host(small_site, host):
    small_site.deploy()
    assert small_site.json("rollback", "-y", expect=1)["ws"]["problems"][0]["code"] == "nothing-earlier"
    newer = {"stack": ["units"], "units_version": "4.12.0"}
    small_site.settings(**newer)
    small_site.deploy()
    host.run(f"rm -r {host.live('python')}/lib/*/site-packages/humanize")
    small_site.deploy()
    assert host.generations() == ["greeter-1", "python-1", "python-3"]
    host.run(f"{NO_NETWORK}; rm -r /opt/labrig/cache/uv /opt/labrig/cache/builds")

    expected = [(None, "default/greeter-1"), ("default/python-3", "default/python-1")]
    assert moves(small_site.json("rollback", "--dry")["ws"]) == expected
    assert "pass -y" in small_site.run("labrig", "rollback", expect=2).stderr
    assert host.run(VERSION) == "4.12.0"
    lock = (small_site.root / "labrig.lock").read_text()
    small_site.write("labrig.lock", f"<<<<<<< HEAD\n{lock}=======\n{lock}>>>>>>> theirs\n")
    assert "merge conflict" in small_site.deploy(expect=2)
    assert small_site.json("logs")["ws"]["logs"]
    assert small_site.json("rollback", "-y")["ws"]["status"] == "held"
    assert host.run(f"{VERSION}; {GREET}", "student") == "4.11.0\nhello world"
    assert compiles(host) == ["labrig"]

    (small_site.root / "labrig.lock").unlink()
    small_site.settings(**newer, rollout_batch=1)
    assert small_site.deploy(expect=3).splitlines()[-1].split()[:2] == ["ws", "held"]
    assert small_site.json("lock", expect=3)["ws"]["status"] == "held"
    assert not (small_site.root / "labrig.lock").exists()
    assert small_site.json("status", expect=3)["ws"]["status"] == "held"

    small_site.run("labrig", "rollback", "--release", "-y")
    assert host.run(VERSION) == "4.11.0"
    assert "default/python-3 is still on the host" in small_site.deploy()
    assert host.run(VERSION) == "4.12.0"

    # A change of settings ends the hold permanently, even if the new settings ask for what is live.
    small_site.run("labrig", "rollback", "-y")
    small_site.settings(stack=["units", "greeter"])
    assert "End the hold" in small_site.deploy()
    small_site.settings(**newer)
    assert small_site.json("plan")["ws"]["status"] == "changes"


def test_rollback_undoes_only_the_last_change_and_refuses_a_damaged_generation(small_site, host):
    small_site.deploy()
    kit = "/opt/labrig/lib/kit-0123456789abcdef.zip"
    host.run(f"touch -d yesterday /opt/labrig/jobs/* {kit}")
    first = host.run(f"ls -d /opt/labrig/jobs/*greeter* /opt/labrig/cache/builds/* {kit}").split()
    for greeting in ("hello,", "hello!"):
        settings = {"stack": ["units", "greeter"], "greeter_options": {"GREETING": greeting}}
        small_site.settings(**settings)
        small_site.deploy()
    assert [path for path in first if host.succeeds(f"test -e {path}")] == []
    assert len(host.run("ls /opt/labrig/cache/builds/*.tar.gz").split()) == 2
    small_site.settings(**settings, units_version="4.12.0")
    small_site.deploy()
    earlier = "/opt/labrig/generations/default/python-1"

    # Neither of these shows in the probe.
    file = f"{earlier}/lib/python3.13/site-packages/humanize/number.py"
    host.run(f"cp -p {file} /tmp; echo >>{file}; touch -r /tmp/number.py {file}")
    assert "number.py has changed" in small_site.run("labrig", "rollback", "-y", expect=1).stderr
    host.run(f"cp -p /tmp/number.py {file}; chmod 700 {earlier}/lib/*/site-packages/humanize")
    assert "no longer passes its proof" in small_site.run("labrig", "rollback", "-y", expect=1).stderr
    host.run(f"chmod 755 {earlier}/lib/*/site-packages/humanize; touch {earlier}/bin/more")
    assert small_site.json("rollback", "-y", expect=1)["ws"]["problems"][0]["code"] == "earlier-damaged"
    assert host.run(f"{VERSION}; rm {earlier}/bin/more") == "4.12.0"

    small_site.run("labrig", "rollback", "-y")
    assert host.run(f"{VERSION}; {GREET}") == "4.11.0\nhello! world"
    small_site.run("labrig", "rollback", "-y")
    assert host.run(f"{VERSION}; {GREET}") == "4.11.0\nhello, world"
    assert "greeter-1 has been pruned" in small_site.run("labrig", "rollback", "-y", expect=1).stderr


def test_rollback_works_on_a_host_without_a_history_file(small_site, host):
    for version in ("4.11.0", "4.12.0"):
        small_site.settings(stack=["units"], units_version=version)
        small_site.deploy()
    host.run("rm /opt/labrig/live/.history.json")
    host.run(f"rm -r {host.live('python')}/lib/*/site-packages/humanize")
    small_site.deploy()

    assert moves(small_site.json("rollback", "-y")["ws"]) == [("default/python-3", "default/python-1")]
    assert host.run(VERSION, "student") == "4.11.0"
