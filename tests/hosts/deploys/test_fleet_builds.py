"""A fleet compiles each build once, whatever happens to the builder, the controller or the cache."""

import os
import shutil
import signal

import pytest

from tests.hosts.helpers import NO_NETWORK, compiles, read_until
from tests.hosts.nspawn import wait_until

DEPLOY = ("pyinfra", "inventory.py", "deploy.py", "-y")


@pytest.fixture
def fleet(small_site, host, boot):
    """Return three hosts that need the same greeter."""
    hosts = {"a": host, "b": boot(), "c": boot()}
    small_site.hosts(**{name: machine.variables() for name, machine in hosts.items()})
    small_site.settings(stack=["greeter"])
    return hosts


def compile_counts(fleet):
    return {name: len(compiles(host)) for name, host in fleet.items()}


def wait_for_builder(fleet):
    wait_until(lambda: any(compile_counts(fleet).values()), "a compile")
    return next(name for name, count in compile_counts(fleet).items() if count)


def test_three_hosts_share_each_compile_and_a_later_host_uses_the_cache(small_site, fleet, boot):
    small_site.settings(stack=["doubler", "greeter"])

    small_site.deploy()

    assert sorted(word for host in fleet.values() for word in compiles(host)) == ["doubler", "labrig"]
    assert {report["status"] for report in small_site.json("verify").values()} == {"ok"}

    later = boot()
    small_site.hosts(d=later.variables())
    planned = small_site.json("plan")["d"]["components"]
    assert planned["greeter"]["how"] == planned["doubler"]["how"] == "cache"
    small_site.deploy()
    assert compiles(later) == []
    assert later.run("/opt/labrig/bin/python -c 'import doubler; print(doubler.twice(4))'", "student") == "8"


def test_only_build_hosts_build_for_others(small_site, fleet):
    small_site.settings(stack=["greeter"], build_hosts=["c"])
    small_site.deploy("-y", "--serial")
    assert compile_counts(fleet) == {"a": 0, "b": 0, "c": 1}

    # Without the build host in the run, each host builds only for itself.
    small_site.settings(stack=["greeter"], build_hosts=["c"], greeter_options={"GREETING": "hello,"})
    small_site.deploy("-y", "--limit", "a,b")
    assert compile_counts(fleet) == {"a": 1, "b": 1, "c": 1}
    assert len(list(small_site.build_cache.iterdir())) == 1


def test_another_host_takes_over_from_a_builder_that_dies(small_site, fleet):
    for host in fleet.values():
        host.run("touch /tmp/gate")
    with small_site.start(*DEPLOY) as run:
        first = wait_for_builder(fleet)
        fleet[first].run("pkill -KILL -f 'kit-.*zip [w]ork'")
        for host in fleet.values():
            host.run("rm /tmp/gate")
        print(output := run.communicate()[1])

    assert run.returncode == 1
    assert "the job was killed" in output
    assert sum(compile_counts(fleet).values()) == 2
    assert {name for name, host in fleet.items() if not host.succeeds("/opt/labrig/bin/greet")} == {first}


def test_a_source_that_fails_the_same_way_on_two_hosts_is_not_compiled_on_a_third(small_site, fleet):
    small_site.settings(stack=["greeter"], greeter_options={"DEFINE": "BROKEN"})

    output = small_site.deploy(expect=1)

    assert sum(compile_counts(fleet).values()) == 2
    assert "the build was not tried here" in output


def test_network_failures_on_two_hosts_do_not_stop_a_third_from_building(small_site, fleet):
    small_site.settings(stack=["doubler"])
    for name in "ab":
        fleet[name].run(NO_NETWORK)

    small_site.deploy("-y", "--serial", expect=1)

    assert fleet["c"].succeeds("/opt/labrig/bin/python -c 'import doubler'")


@pytest.mark.parametrize("finishes_unwatched", [False, True])
def test_killing_the_controller_loses_no_work(small_site, fleet, finishes_unwatched):
    last = fleet["c"]
    last.run("touch /tmp/gate")
    with small_site.start(*DEPLOY, "--limit", "c") as run:
        wait_for_builder(fleet)
        os.killpg(run.pid, signal.SIGKILL)
    if finishes_unwatched:
        last.run("rm /tmp/gate")
        wait_until(lambda: last.succeeds("ls /opt/labrig/cache/builds/*.sha256"), "the build")

    # With --serial, the other hosts need the build before host c has its turn.
    with small_site.start(*DEPLOY, "--serial") as run:
        if not finishes_unwatched:
            read_until(run, "rejoining")
            last.run("rm /tmp/gate")
        print(run.stderr.read())

    assert run.returncode == 0
    assert compile_counts(fleet) == {"a": 0, "b": 0, "c": 1}


def test_two_hosts_that_have_each_begun_the_build_that_the_other_needs_do_not_deadlock(small_site, host, boot):
    hosts = {"a": host, "b": boot()}
    first_build, second_build = ({"greeter_options": {"GREETING": greeting}} for greeting in ("hello,", "hello!"))
    small_site.settings(stack=["greeter"])
    small_site.hosts(
        a=hosts["a"].variables() | first_build | {"environments": {"later": second_build}},
        b=hosts["b"].variables() | second_build | {"environments": {"later": first_build}},
    )
    for name, planned in small_site.json("plan").items():
        begun = planned["environments"]["later"]["components"]["greeter"]["build"]
        hosts[name].write(f"/opt/labrig/work/{begun}/source.json", "")
        hosts[name].write("/opt/labrig/lib/kit-earlier.zip", "")

    with small_site.start(*DEPLOY) as run:
        try:
            print(run.communicate(timeout=180)[1])
        finally:
            run.kill()

    assert run.returncode == 0
    assert sum(compile_counts(hosts).values()) == 2


def test_a_damaged_or_lost_build_in_the_cache_is_replaced(small_site, fleet):
    small_site.deploy("-y", "--limit", "a")
    (cached_build,) = small_site.build_cache.iterdir()
    cached_build.write_bytes(cached_build.read_bytes()[:-1] + b"?")

    assert "is damaged, and is discarded" in small_site.deploy("-y", "--limit", "b")
    assert compile_counts(fleet) == {"a": 1, "b": 1, "c": 0}

    # Host b supplies its copy of the build, although b has nothing to do. Host a's copy is damaged too.
    shutil.rmtree(small_site.build_cache)
    fleet["a"].run("truncate -s -1 /opt/labrig/cache/builds/*.tar.gz")
    small_site.deploy()
    assert compile_counts(fleet) == {"a": 1, "b": 1, "c": 0}
    assert fleet["c"].run("/opt/labrig/bin/greet") == "hello world"


def test_a_build_is_still_shared_within_the_run_when_the_cache_cannot_be_written(small_site, fleet):
    small_site.settings(stack=["greeter"], build_cache="deploy.py/builds")

    assert "the build is kept for this run only" in small_site.deploy()

    assert sum(compile_counts(fleet).values()) == 1
