"""After each fault the live stack still passes its proofs, and the next run converges with no help.

The cases run in sequence on a shared host. A few run in CI, and the rest are slow.
"""

import os
import signal
from contextlib import ExitStack, contextmanager
from itertools import product

import pytest

from tests.hosts.faults.scenario import DOWNLOADS, ROOT, scenario_in
from tests.hosts.helpers import read_until
from tests.hosts.nspawn import wait_until

pytestmark = pytest.mark.xdist_group("faults")
STEPS = (*DOWNLOADS, "install", "build", "prove", "switch", "write launchers")
DPKG_STEPS = ("unpack", "configure")
SITUATIONS = ("first install", "upgrade")
SHORT_SSH_TIMEOUTS = "-o ServerAliveInterval=2 -o ConnectTimeout=3"


def cases(all_cases, *in_ci):
    all_cases = [case if isinstance(case, tuple) else (case,) for case in all_cases]
    assert set(in_ci) <= set(all_cases)
    return [pytest.param(*case, marks=() if case in in_ci else pytest.mark.slow) for case in all_cases]


@pytest.fixture(scope="module")
def shared_scenario(tmp_path_factory):
    with scenario_in(tmp_path_factory.mktemp("faults")) as scenario:
        yield scenario


@pytest.fixture
def scenario(shared_scenario):
    yield shared_scenario
    shared_scenario.relay.restore()
    shared_scenario.connect()
    if shared_scenario.live_release != shared_scenario.release:  # one case's failure must not fail the next
        shared_scenario.kill_host()
        shared_scenario.request_release("first install")


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


KILLS = [*product(STEPS, SITUATIONS), *product(DPKG_STEPS, ["upgrade"])]


@pytest.mark.parametrize(("step", "situation"), cases(KILLS, ("install", "first install")))
def test_the_next_deploy_converges_after_the_controller_is_killed(scenario, cleanup, step, situation):
    scenario.request_release(situation, needs_a_tool=step in DPKG_STEPS)
    with scenario.paused_at(step, cleanup) as run:
        os.killpg(run.pid, signal.SIGKILL)
        scenario.assert_stack_works()
    scenario.deploy_and_check()


@pytest.mark.parametrize(("step", "situation"), cases(KILLS, ("switch", "upgrade"), ("configure", "upgrade")))
def test_the_next_deploy_converges_after_the_host_is_killed(scenario, cleanup, step, situation):
    scenario.request_release(situation, needs_a_tool=step in DPKG_STEPS)
    with scenario.paused_at(step, cleanup) as run:
        scenario.kill_host()
    assert scenario.wait_for_run(run)[0] == 1
    scenario.assert_stack_works()
    scenario.deploy_and_check()


@pytest.fixture
def small_disk(scenario, situation):
    """Request a release, and move the install root to a small file system."""
    scenario.request_release(situation)
    scenario.host.run(
        f"mkdir -p {ROOT} && mv {ROOT} /opt/away && mkdir {ROOT} && mount -t tmpfs -o size=520m small {ROOT}"
    )
    scenario.host.run(f"cp -a /opt/away/. {ROOT} && rm -r /opt/away")
    yield
    scenario.host.run(f"rm -f {ROOT}/filler; cp -a {ROOT} /opt/away && umount --lazy {ROOT} && mv -T /opt/away {ROOT}")


@pytest.mark.usefixtures("small_disk")
@pytest.mark.parametrize(
    ("step", "situation"), cases(product(["start", *STEPS[:-1]], SITUATIONS), ("build", "upgrade"))
)
def test_a_full_disk_fails_the_deploy_and_the_next_deploy_converges(scenario, cleanup, step):
    fill = f"cat /dev/zero >{ROOT}/filler; true"
    if step == "start":
        scenario.host.run(fill)
        run = cleanup.enter_context(scenario.deploying())
    else:
        with scenario.paused_at(step, cleanup) as run:
            scenario.host.run(fill)
    code, output = scenario.wait_for_run(run)
    assert code == 1
    assert "No space left on device" in output
    scenario.assert_stack_works()
    scenario.host.run(f"rm {ROOT}/filler")
    scenario.deploy_and_check()


BAD_DOWNLOADS = list(product(["cut", "corrupt"], [".whl", ".whl by URL", ".zip", ".tar.gz", ".deb"], SITUATIONS))


@pytest.mark.parametrize(("fault", "kind", "situation"), cases(BAD_DOWNLOADS, ("corrupt", ".whl by URL", "upgrade")))
def test_a_truncated_or_corrupt_download_fails_the_deploy_and_the_next_deploy_converges(
    scenario, fault, kind, situation
):
    """Only the .deb has a known hash before the download."""
    packing = "gztar" if kind == ".tar.gz" else "zip"
    scenario.request_release(situation, needs_a_tool=kind == ".deb", packing=packing, by_url=kind.endswith("URL"))
    with scenario.depot.with_fault(fault, kind.split()[0]):
        scenario.site.deploy(expect=1)
        assert scenario.depot.fault_sent.is_set()
    scenario.assert_stack_works()
    scenario.deploy_and_check()


@pytest.mark.parametrize(
    ("situation", "needs_a_tool"), cases([("first install", False), ("upgrade", False), ("upgrade", True)])
)
def test_a_mirror_that_is_down_fails_the_deploy_and_the_next_deploy_converges(scenario, situation, needs_a_tool):
    scenario.request_release(situation, needs_a_tool=needs_a_tool)
    with scenario.depot.with_fault("down"):
        scenario.site.deploy(expect=1)
    scenario.assert_stack_works()
    scenario.deploy_and_check()


@pytest.mark.slow
def test_a_lock_file_that_cannot_be_updated_is_reported_and_the_next_deploy_updates_the_file(scenario, cleanup):
    scenario.request_release("upgrade")
    lock = scenario.site.root / "labrig.lock"
    before = lock.read_text()
    with scenario.paused_at("prove", cleanup) as run:
        lock.write_text(f"<<<<<<< ours\n{before}")
    code, output = scenario.wait_for_run(run)
    assert code == 3
    assert "the lock could not be updated" in output
    scenario.assert_stack_works()
    lock.write_text(before)
    scenario.deploy_and_check()
    assert f"greeter-{scenario.release.removesuffix('.0')}.zip" in lock.read_text()


@contextmanager
def file_locked(host, lock):
    """Lock a file on the host for the duration, as apt does."""
    code = f"lockf(file := open('{lock}', 'w'), LOCK_EX); open('/run/held', 'w'); pause()"
    script = f"from fcntl import *; from signal import pause; {code}"
    host.run(f'rm -f /run/held; systemd-run --quiet --collect --unit holder python3 -c "{script}"')
    wait_until(lambda: host.succeeds("test -e /run/held"), "the lock")
    try:
        yield
    finally:
        host.run("systemctl stop holder")


LOCKS = ["/var/lib/apt/lists/lock", "/var/cache/apt/archives/lock", "/var/lib/dpkg/lock-frontend"]


@pytest.mark.parametrize("lock", cases(LOCKS, (LOCKS[0],)))
def test_a_deploy_waits_while_another_process_has_an_apt_lock(scenario, cleanup, lock):
    scenario.request_release("upgrade", needs_a_tool=True)
    with file_locked(scenario.host, lock):
        run = cleanup.enter_context(scenario.deploying())
        assert lock in read_until(run, "waiting for apt")
        scenario.assert_stack_works()
    assert scenario.wait_for_run(run)[0] == 0
    scenario.assert_converged()


@pytest.mark.parametrize("step", cases(DPKG_STEPS))
def test_a_deploy_converges_after_another_users_dpkg_was_interrupted(scenario, step):
    scenario.request_release("upgrade", needs_a_tool=True)
    other_package = scenario.publish_deb(f"theirs-{step}")
    with scenario.gate(step) as is_reached:
        scenario.host.run(f"apt-get update && systemd-run --quiet apt-get --yes install {other_package}")
        wait_until(is_reached, "dpkg")
        scenario.kill_host()
    assert "dpkg was interrupted" in scenario.host.attempt("apt-get install").stderr
    scenario.assert_stack_works()
    scenario.deploy_and_check()


@pytest.mark.parametrize("step", cases(["download a source", "build", "prove"], ("build",)))
def test_a_deploy_reconnects_when_the_connection_goes_silent_during_a_job(scenario, cleanup, step):
    scenario.request_release("upgrade")
    scenario.connect(ansible_port=scenario.relay.port, ansible_ssh_common_args=SHORT_SSH_TIMEOUTS)
    with scenario.paused_at(step, cleanup) as run:
        scenario.relay.silence()
        read_until(run, "labrig reconnects")
        scenario.assert_stack_works()
    assert scenario.wait_for_run(run)[0] == 0
    scenario.assert_converged()


@pytest.mark.parametrize("step", cases(["upload", "configure", "build"]))
def test_a_host_whose_network_goes_silent_is_reported_as_unreachable(scenario, cleanup, step):
    scenario.request_release("upgrade", needs_a_tool=step == "configure")
    scenario.connect(ansible_port=scenario.relay.port, ansible_ssh_common_args=SHORT_SSH_TIMEOUTS)
    if step == "upload":
        scenario.relay.silence_after(150_000)  # more than two probes, and less than the worker's code
        code, output = scenario.wait_for_run(cleanup.enter_context(scenario.deploying()))
    else:
        with scenario.paused_at(step, cleanup) as run:
            scenario.relay.silence(including_new=True)
            code, output = scenario.wait_for_run(run)
    assert (code, output.splitlines()[-1].split()[:2]) == (1, ["ws", "unreachable"])
    scenario.assert_stack_works()
    scenario.relay.restore()
    scenario.deploy_and_check()
