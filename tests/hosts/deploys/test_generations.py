"""Generations: a new generation goes live only after its proof passes, and drift is repaired."""

import shlex
import subprocess

import yaml

from tests.hosts.nspawn import wait_until

VERSION = "/opt/labrig/bin/python -c 'import humanize; print(humanize.__version__)'"


def test_a_generation_whose_proof_fails_never_goes_live(small_site, host):
    small_site.deploy()
    live = host.live("python")

    faults = {"wrong": "the sum is wrong", "crash": "crashed", "hang": "no answer in 8", "silence": "checked nothing"}
    for fault, evidence in faults.items():
        small_site.settings(stack=["units", "greeter"], units_version="4.12.0", units_fault=fault)
        assert evidence in small_site.deploy(expect=1)
        assert host.live("python") == live

    small_site.settings(stack=["units", "greeter"], units_version="4.12.0", units_fault="busy")
    assert "deferred" in small_site.deploy(expect=3)

    small_site.settings(stack=["units", "greeter"], greeter_options={"GREETING": "goodbye"})
    assert "it said 'goodbye" in small_site.deploy(expect=1)

    assert host.run(VERSION, "student") == "4.11.0"
    assert host.run("/opt/labrig/bin/greet", "student") == "hello world"
    assert host.run("ls /opt/labrig/generations/default").split() == ["greeter-1", "python-1"]
    assert "4.12.0" not in (small_site.root / "labrig.lock").read_text()


def test_a_running_job_keeps_its_generation(small_site, host):
    small_site.settings(stack=["units"], keep_generations=1)
    small_site.deploy()
    first = host.live("python")
    script = "print('started', flush=True); input(); import humanize; print(humanize.__version__)"
    command = [*host.ssh("student"), f"/opt/labrig/bin/python -c {shlex.quote(script)}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as job:
        assert job.stdout.readline() == "started\n"
        small_site.settings(stack=["units"], keep_generations=1, units_version="4.12.0")
        assert "Update the default environment: units 4.11.0 -> 4.12.0" in small_site.deploy()
        assert host.run(VERSION, "student") == "4.12.0"
        assert job.communicate("\n")[0] == "4.11.0\n"

    wait_until(lambda: host.succeeds(f"flock -n {first}/hold true"), "the job to end")
    small_site.settings(stack=["units"], keep_generations=1)
    small_site.deploy()
    assert host.generations() == ["python-3"]
    assert host.run(f"find {host.live('python')} -type f -links +1") == ""


def test_auto_leaves_out_components_that_fail_on_a_first_install(small_site, host):
    settings = {"stack_exclude": ["torch", "llama.cpp"], "python_packages": ["six"]}
    small_site.settings(**settings, units_fault="wrong", greeter_options={"DEFINE": "BROKEN"})

    output = small_site.deploy(expect=3)

    assert "units is left out" in output
    assert "greeter is left out" in output
    assert host.succeeds("/opt/labrig/bin/python -c 'import six'", "student")
    assert not host.succeeds(VERSION)
    live = host.live("python")
    small_site.deploy(expect=3)
    assert host.live("python") == live

    small_site.settings(**settings)
    small_site.deploy()
    assert host.run(VERSION) == "4.11.0"

    # Once the component is live, a failure keeps the old generation instead.
    small_site.settings(**settings, units_version="4.12.0", units_fault="wrong")
    small_site.deploy(expect=1)
    assert host.run(VERSION) == "4.11.0"


def test_environments_have_separate_versions_and_variables_and_can_be_removed(small_site, host):
    awkward = 'it\'s "$HOME" `id` @ROOT@ é\\n'
    root = "/srv/lab rig's"
    old = {"units_version": "4.10.0", "runtime_env": {"NAME": "old"}}
    settings = {"install_root": root, "stack": ["units", "greeter"], "runtime_env": {"NAME": awkward}}
    small_site.settings(**settings, environments={"old": old})
    root = shlex.quote(root)

    small_site.deploy()

    show = "-c 'import humanize, os; print(humanize.__version__, os.environ[\"NAME\"])'"
    assert host.run(f"{root}/envs/old/bin/python {show}", "student") == "4.10.0 old"
    assert host.run(f"{root}/generations/default/python-1/bin/python {show}", "student") == f"4.11.0 {awkward}"
    assert host.run(f"{root}/bin/greet; NAME=mine {root}/bin/greet", "student") == f"hello {awkward}\nhello mine"
    session = (
        f". {root}/envs/old/bin/activate; greet; python {show}; deactivate; command -v greet; echo ${{NAME-unset}}"
    )
    assert host.run(session, "student").splitlines() == ["hello old", "4.10.0 old", "unset"]
    assert host.run("cat /tmp/compiles") == "labrig"
    checks = small_site.json("verify")["ws"]["checks"]
    assert {(check["environment"], check["component"]) for check in checks} == {
        (environment, component) for environment in ("default", "old") for component in ("python", "units", "greeter")
    }

    small_site.settings(**settings | {"stack": ["units"]})
    assert small_site.json("plan")["ws"]["components"]["greeter"]["how"] == "remove"
    small_site.deploy()
    assert not host.succeeds(f"ls {root}/bin/greet || ls {root}/envs/old/bin/python")
    assert small_site.json("plan")["ws"]["status"] == "ok"


def test_drift_is_detected_and_repaired(small_site, host):
    small_site.deploy()
    python, greeter = host.live("python"), host.live("greeter")

    host.run("rm /opt/labrig/bin/greet; echo 'exit 0' >/opt/labrig/bin/python; echo mine >/opt/labrig/bin/notes")
    assert small_site.json("verify", expect=3)["ws"]["problems"][0]["code"] == "drift"
    small_site.deploy()
    assert (host.live("python"), host.live("greeter")) == (python, greeter)
    assert host.run(f"/opt/labrig/bin/greet; {VERSION}; cat /opt/labrig/bin/notes") == "hello world\n4.11.0\nmine"

    host.run(f"echo >>{greeter}/bin/greet; for build in /opt/labrig/cache/builds/*.gz; do echo >>$build; done")
    output = small_site.deploy()
    assert "was damaged, and has been discarded" in output
    assert "sending the build from the build cache" in output
    assert host.run("wc -l </tmp/compiles; /opt/labrig/bin/greet") == "1\nhello world"

    host.run(f"rm -r {python}/lib/*/site-packages/humanize/number.py")
    report = small_site.json("verify", expect=1)["ws"]
    assert [check["component"] for check in report["checks"] if not check["passed"]] == ["python", "units"]
    transcript = small_site.run("pytest", "-p", "no:cacheprovider", "--pyargs", "labrig.verify.checks", expect=1).stdout
    assert "3 failed, 2 passed" in transcript

    host.run(f"rm -r {python}")
    small_site.deploy()
    small_site.run("labrig", "verify")

    # An ordinary account verifies the shared stack.
    small_site.hosts(ws=host.variables("student"))
    assert len(small_site.json("verify")["ws"]["checks"]) == 5


def test_the_lock_gives_a_later_host_the_same_versions(small_site, host, boot):
    small_site.settings(stack=[], python_packages=["six"])
    small_site.deploy()
    lock = small_site.root / "labrig.lock"
    document = yaml.safe_load(lock.read_text())
    (packages,) = (pin["chosen"] for pin in document["pins"] if pin["name"] == "packages")
    assert packages["six"] != "1.15.0"
    packages["six"] = "1.15.0"  # as if that had been the newest when the lock was written
    lock.write_text(yaml.safe_dump(document))
    later = boot()
    small_site.hosts(ws=host.variables(), later=later.variables())

    assert "the lock has other versions of six" in small_site.deploy()

    for machine in (host, later):
        assert machine.run("/opt/labrig/bin/python -c 'import six; print(six.__version__)'") == "1.15.0"


def test_a_program_refuses_to_start_on_a_cpu_that_lacks_a_required_instruction_set(small_site, host):
    small_site.settings(stack=["greeter"])
    small_site.deploy()
    host.run("sed 's/ sse2//' /proc/cpuinfo >/tmp/cpuinfo")
    older = "unshare --mount sh -c 'mount --bind /tmp/cpuinfo /proc/cpuinfo; {}'"

    for command in ("/opt/labrig/bin/greet", ". /opt/labrig/bin/activate; greet"):
        refused = host.attempt(older.format(command))
        assert "needs sse2" in refused.stderr
        assert refused.stdout == ""
        assert refused.returncode != 0
