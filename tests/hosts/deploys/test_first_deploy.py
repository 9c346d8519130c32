"""A first deploy takes wheels, goes live before it compiles, and compiles side by side."""

import hashlib
import shutil
import tarfile
import zipfile

import pytest
import yaml

from tests.hosts.fake_hardware import RTX_3090, add_cuda_library, add_running_driver, pci_tree
from tests.hosts.helpers import compiles, read_until
from tests.hosts.nspawn import wait_until
from tests.locking.index import serving

DEPLOY = ("pyinfra", "inventory.py", "deploy.py", "-y")
PYTHON = "/opt/labrig/bin/python"


def gate_doubler_compile(site):
    """Make doubler's compile wait while /tmp/library-gate exists, as greeter's compile does for /tmp/gate."""
    setup = site.root / "doubler/setup.py"
    waiting = "while Path('/tmp/library-gate').exists():\n    __import__('time').sleep(0.1)\n\nnative ="
    setup.write_text(setup.read_text().replace("native =", waiting))


def test_users_can_use_the_first_generation_while_two_compiles_run(small_site, host):
    gate_doubler_compile(small_site)
    small_site.settings(stack=["doubler", "greeter"])
    host.run("touch /tmp/gate /tmp/library-gate")

    with small_site.start(*DEPLOY) as run:
        read_until(run, "default/python-1 is live")
        wait_until(lambda: compiles(host) == ["doubler", "labrig"], "both compiles", 240)
        assert host.succeeds(f"{PYTHON} -c 'import humanize' && labrig-env list", "student")
        assert not host.succeeds(f"{PYTHON} -c 'import doubler'", "student")

        host.run("rm /tmp/library-gate")
        read_until(run, "default/python-2 is live")
        assert host.succeeds(f"{PYTHON} -c 'import doubler'", "student"), "while greeter is still compiling"
        host.run("rm /tmp/gate")
        print(run.stderr.read())

    assert run.returncode == 0
    planned = small_site.json("plan")["ws"]
    assert (planned["status"], set(planned["estimate"].values())) == ("ok", {0})

    # A host that has a stack switches once.
    small_site.settings(stack=["doubler", "greeter"], units_version="4.10.0")
    output = small_site.deploy()
    assert output.count(" is live") == 1
    assert "proving units, before compiling against it" in output


def test_a_failed_compile_leaves_the_first_generation_live_and_the_next_run_adds_the_library(small_site, host):
    # A package that needs the library must not bring a stranger's package of that name.
    with serving(small_site.root / "index") as index:
        user = index.publish("user", "1.0", "doubler")
    small_site.settings(stack=["doubler"], python_packages=["user"], wheelhouse=str(user.parent))
    header = small_site.root / "doubler/doubler.c"
    header.write_text(f'#include "/tmp/missing.h"\n{header.read_text()}')

    assert "missing.h: No such file" in small_site.deploy(expect=1)
    assert host.succeeds(f"{PYTHON} -c 'import humanize, user'", "student")

    host.run("touch /tmp/missing.h")
    assert "without waiting for doubler" in small_site.deploy()
    assert host.live("python").endswith("python-2")
    assert small_site.json("verify")["ws"]["status"] == "ok"


def test_a_package_conflict_or_a_failing_dependency_is_found_before_the_compile(small_site, host):
    small_site.settings(stack=["doubler"], python_packages=["humanize<4"])
    output = small_site.deploy(expect=1)
    assert "Resolve the packages: python_packages could not be" in output
    assert not host.succeeds("ls /opt/labrig/generations/*")

    small_site.settings(stack=["units"])
    small_site.deploy()
    small_site.settings(stack=["doubler"], units_version="4.10.0", units_fault="wrong")
    assert "units does not work on this host" in small_site.deploy(expect=1)
    assert compiles(host) == []


def test_a_driver_that_cannot_open_the_card_is_found_before_torch_is_downloaded(site, boot, tmp_path):
    host = boot(pci_tree(tmp_path, RTX_3090))
    add_running_driver(host, "580.95.05")
    site.hosts(ws=host.variables())
    site.settings(stack=["torch"], driver_manage=False)

    add_cuda_library(host, major=12)
    assert "the driver supports CUDA 12.0, and this torch needs CUDA 13.0" in site.deploy(expect=1)

    host.run("touch /run/cuda-fails")
    output = site.deploy(expect=1)
    assert "cuInit failed with CUDA error 802: system not yet initialized" in output
    assert "looking for torch" not in output


def test_two_hosts_that_need_the_same_two_builds_split_the_compiles(small_site, host, boot):
    gate_doubler_compile(small_site)
    hosts = {"a": host, "b": boot()}
    small_site.hosts(**{name: machine.variables() for name, machine in hosts.items()})
    small_site.settings(stack=["doubler", "greeter"])
    for machine in hosts.values():
        machine.run("touch /tmp/gate /tmp/library-gate")

    with small_site.start(*DEPLOY) as run:
        wait_until(lambda: sum(len(compiles(machine)) for machine in hosts.values()) == 2, "both compiles", 300)
        for machine in hosts.values():
            machine.run("rm /tmp/gate /tmp/library-gate")
        print(run.communicate()[1])

    assert run.returncode == 0
    assert sorted(map(compiles, hosts.values())) == [["doubler"], ["labrig"]]


@pytest.fixture
def index(small_site, host, tmp_path):
    """Yield an index on loopback with the wheel of doubler that this host has compiled, against units 4.11.0."""
    small_site.settings(stack=["doubler"])
    small_site.deploy()
    with serving(tmp_path / "index") as index, tarfile.open(next(small_site.build_cache.iterdir())) as archive:
        (member,) = (member for member in archive if member.name.endswith(".whl"))
        index.wheel = index.folder / "doubler" / member.name.removeprefix("wheel/")
        index.wheel.parent.mkdir()
        index.wheel.write_bytes(archive.extractfile(member).read())
        index.publish("doubler", "1.0", tag="cp39-cp39-linux_x86_64")
        yield index


def test_a_prebuilt_wheel_from_an_index_is_locked_checked_and_proved_with_a_compile_as_fallback(
    small_site, host, index
):
    def fresh_deploy(expect=0, **settings):
        host.run("rm -rf /opt/labrig/live /opt/labrig/generations /opt/labrig/cache/builds /tmp/compiles")
        shutil.rmtree(small_site.build_cache, ignore_errors=True)
        small_site.settings(**{"stack": ["doubler"], "doubler_index": index.url} | settings)
        return small_site.deploy(expect=expect)

    fresh_deploy()
    assert compiles(host) == []
    assert host.live("python").endswith("python-1")
    pins = yaml.safe_load((small_site.root / "labrig.lock").read_text())["pins"]
    (locked,) = (pin for pin in pins if pin["asked"].get("index") == index.url)
    assert locked["chosen"]["sha256"] == hashlib.sha256(index.wheel.read_bytes()).hexdigest()

    stale = small_site.write("stale.patch", "--- a/humanize/time.py\n+++ b/humanize/time.py\n@@ -1 +1 @@\n-a\n+b\n")
    output = fresh_deploy(expect=1, doubler_installed_patches=[str(stale)])
    assert "stale.patch" in output
    assert "prebuilt" not in output, "the wheel is not to blame"

    # The wheel was built for another version of units, which only the proof shows.
    output = fresh_deploy(units_version="4.10.0")
    assert "the prebuilt doubler cannot be used: the proof of doubler failed" in output
    assert "it was built for units 4.11.0" in output
    assert compiles(host) == ["doubler"]
    assert len(list(small_site.build_cache.iterdir())) == 1, "the wheel is not kept for other hosts"
    assert small_site.json("plan")["ws"]["status"] == "ok"

    output = fresh_deploy(expect=1, doubler_targets=["sm_86"], build_policy="prebuilt-only")
    assert "the wheel of doubler==1.0 in the test's index has no code for sm_86" in output

    with zipfile.ZipFile(index.wheel, "a") as archive:
        archive.writestr("doubler.txt", "somebody changed the release")
    assert "not the expected" in fresh_deploy()
    assert compiles(host) == ["doubler"]

    index.wheel.unlink()
    output = fresh_deploy(expect=3, stack="auto", stack_exclude=["torch", "llama.cpp", "greeter"], build_minutes=0)
    assert "doubler is left out: the prebuilt doubler cannot be used" in output
    assert compiles(host) == []
    assert host.succeeds(f"{PYTHON} -c 'import humanize'")


def test_a_cached_prebuilt_wheel_is_checked_again_for_a_host_with_other_gpus(small_site, host, index):
    def deploy_to_an_empty_root(**settings):
        host.run("rm -rf /opt/labrig/live /opt/labrig/generations /opt/labrig/cache/builds /tmp/compiles")
        small_site.settings(stack=["doubler"], doubler_index=index.url, **settings)
        return small_site.deploy()

    shutil.rmtree(small_site.build_cache)
    deploy_to_an_empty_root()
    assert compiles(host) == []

    output = deploy_to_an_empty_root(doubler_wheel_targets=["sm_86"])
    assert "the prebuilt doubler cannot be used: its wheel has no code for sm_86" in output
    assert compiles(host) == ["doubler"]
