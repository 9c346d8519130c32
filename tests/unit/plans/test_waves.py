"""Which hosts deploy in which wave, and which failures stop the rollout."""

from datetime import datetime

import pytest

from labrig.component.choices import DriverChoice
from labrig.component.context import RunState
from labrig.errors import HostError, InputError, Problem
from labrig.machine.parse import parse_probe
from labrig.plan.model import HostPlan
from labrig.plan.planner import Planner
from labrig.schedule import canaries
from labrig.schedule.outcome import Outcome
from labrig.schedule.waves import Member, Policy, Schedule, Verdict
from labrig.site.site import Site
from labrig.work.steps import Step
from tests.unit.probes import probe_output


def members(names, **policy):
    """Return a schedule member for each name. The first letter of the name is the host's kind."""
    return [Member(name, name[0], Policy(**policy)) for name in names.split()]


def waves(members, failed="", unproved="", waiting=""):
    """Run the schedule and return each wave as a string of host names, with a star after each canary."""
    results = dict.fromkeys(failed.split(), Verdict.FAILED) | dict.fromkeys(unproved.split(), Verdict.UNPROVED)
    results |= dict.fromkeys(waiting.split(), Verdict.PASSED_SO_FAR)
    schedule, verdicts, seen = Schedule(members), {}, []
    while wave := schedule.next_wave(verdicts):
        seen.append(" ".join([*(f"{name}*" for name in wave.canaries), *wave.others]))
        verdicts |= {name: results.get(name, Verdict.PASSED) for name in wave.hosts}
    return seen


@pytest.mark.parametrize(
    ("policy", "events", "expected"),
    [
        ({}, {}, ["a1* b1*", "a2 a3 a4 b2"]),
        ({"canaries": 0}, {}, ["a1 a2 a3 a4 b1 b2"]),
        ({"canaries": 2}, {}, ["a1* a2* b1* b2*", "a3 a4"]),
        ({"batch": 3}, {}, ["a1* b1*", "a2 a3 a4", "b2"]),
        ({"batch": "40%"}, {}, ["a1* b1*", "a2 a3", "a4 b2"]),
        ({"batch": "1%", "canaries": 0}, {}, ["a1", "a2", "a3", "a4", "b1", "b2"]),
        ({"batch": 0}, {}, ["a1* b1*", "a2 a3 a4 b2"]),
        ({}, {"failed": "b1"}, ["a1* b1*"]),
        ({"batch": 1}, {"failed": "a3"}, ["a1* b1*", "a2", "a3"]),
        ({"batch": 1, "max_failures": 1}, {"failed": "a2 a4"}, ["a1* b1*", "a2", "a3", "a4"]),
        ({"batch": 1, "max_failures": "34%"}, {"failed": "a2 a3 a4"}, ["a1* b1*", "a2", "a3", "a4"]),
        # max_failures lets other kinds of host continue, but each kind still needs a canary that passes.
        ({"max_failures": 1}, {"failed": "a1 a2"}, ["a1* b1*", "a2* b2"]),
        ({}, {"unproved": "a1 a2"}, ["a1* b1*", "a2* b2", "a3*", "a4"]),
        ({"batch": 2}, {"unproved": "a2 a3"}, ["a1* b1*", "a2 a3", "a4 b2"]),
        ({"named": frozenset({"a3"})}, {}, ["a3*", "a1 a2 a4 b1 b2"]),
        ({"named": frozenset({"a3"})}, {"failed": "a3"}, ["a3*"]),
        ({"named": frozenset({"a3", "b2"})}, {"unproved": "a3"}, ["a3* b2*", "a1* b1", "a2 a4"]),
        ({"named": frozenset({"a3"})}, {"unproved": "a3"}, ["a3*", "a1* b1*", "a2 a4 b2"]),
        # Hosts that will all wait for the same reboot must not each become a canary in turn.
        ({}, {"waiting": "a1"}, ["a1* b1*", "a2 a3 a4 b2"]),
        ({"named": frozenset({"a3"})}, {"waiting": "a3"}, ["a3*", "b1* a1 a2 a4", "b2"]),
        ({"named": frozenset({"off"})}, {}, ["a1* b1*", "a2 a3 a4 b2"]),
    ],
)
def test_waves_follow_the_policy_and_the_verdicts(policy, events, expected):
    assert waves(members("a1 a2 a3 a4 b1 b2", **policy), **events) == expected


def test_hosts_that_are_not_at_risk_wait_only_for_an_explicit_canary():
    def fresh(**policy):
        return [Member(name, "new", Policy(**policy), at_risk=False) for name in "xyz"]

    assert waves(fresh()) == ["x y z"]
    assert waves(fresh(batch=2)) == ["x y", "z"]
    assert waves(fresh(named=frozenset("y"))) == ["y*", "x z"]
    assert waves(fresh(canaries=2, is_explicit=True)) == ["x* y*", "z"]


def test_a_group_can_have_a_smaller_batch_than_other_hosts():
    fleet = members("a1 a2 a3") + members("b1 b2 b3 b4", batch=1)
    assert waves(fleet) == ["a1* b1*", "a2 a3 b2", "b3", "b4"]


@pytest.fixture
def member(folder):
    def member(uuid="GPU-a", card="0x220410DE, 8.6", driver="580.95.05", builds=True, probe=None, **settings):
        site = Site(folder.root, data=[f"{name}={value}" for name, value in {"stack": "torch", **settings}.items()])
        smi = {"nvidia-smi": f"00000000:01:00.0, {card}, {driver}, {uuid}, a card"}
        machine, host_settings = parse_probe(probe_output(smi | (probe or {}))), site.settings("ws", (), {})
        plan = Planner(folder.root, site.catalogue, site.tasks, site.lock).plan(machine, host_settings, {}, RunState())
        assert plan.status == "changes"
        return canaries.member("ws", plan, machine, host_settings, Policy(), builds)

    return member


def test_hosts_share_a_canary_unless_their_card_or_stack_differs(member):
    assert member().kind == member("GPU-b", driver="580.178.04", probe={"cpus": "64", "logins": "ann"}).kind
    others = [member(card="0x268410DE, 8.9"), member(torch_version="2.8"), member(python_packages="six")]
    assert len({host.kind for host in (member(), *others)}) == 4


def test_canary_choice_prefers_an_idle_host_and_then_a_build_host(member):
    assert member().fitness > member(builds=False).fitness > member(probe={"gpu-jobs": "7 python"}).fitness


def test_a_first_install_is_at_risk_only_if_it_installs_a_driver(member):
    assert not member().at_risk
    assert member(probe={"nvidia-smi": "", "pci": "0000:01:00.0 10de:2204"}).at_risk


@pytest.mark.parametrize(
    ("stopped", "disturbed", "logins", "expected"),
    [
        (None, True, "", Verdict.PASSED_SO_FAR),
        (None, True, "ann", Verdict.UNPROVED),
        (None, False, "", Verdict.UNPROVED),
        ("deferred", True, "", Verdict.UNPROVED),
        ("unreachable", False, "", Verdict.UNPROVED),
        ("refused", False, "", Verdict.UNPROVED),
        ("unreachable", True, "", Verdict.FAILED),
        ("refused", True, "", Verdict.FAILED),
        ("failed", False, "", Verdict.FAILED),
    ],
)
def test_a_driver_canarys_verdict_depends_on_how_its_run_ended(stopped, disturbed, logins, expected):
    step = Step("driver", "Install", "", print)
    planned = HostPlan(driver=DriverChoice("install", "", steps=(step,)), steps=[step])
    outcome = Outcome(HostPlan(problems=[Problem("reboot-pending", "", "", postpones=True)]), ["a step"])
    outcome.disturbed_at = datetime.now() if disturbed else None
    if stopped:
        outcome.stop(stopped, HostError(""))
    before, after = (parse_probe(probe_output({"logins": users})) for users in ("", logins))

    assert canaries.judge_canary(outcome, planned, before, after) is expected


def read_policy(folder, line):
    folder.write("inventory/hosts.yml", "all: {hosts: {ws1: , ws2: }, children: {early: {hosts: {srv: }}}}")
    folder.write("group_vars/all.yml", line)
    site = Site(folder.root)
    return site.policy(site.settings("ws1"))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rollout_canary: auto", Policy()),
        *((f"rollout_canary: {none}", Policy(0, is_explicit=True)) for none in ("none", "[]", "false", "0")),
        ("rollout_canary: 2", Policy(2, is_explicit=True)),
        ("rollout_canary: ws2,early", Policy(named=frozenset({"ws2", "srv"}), is_explicit=True)),
        ("rollout_canary: ['ws*']", Policy(named=frozenset({"ws1", "ws2"}), is_explicit=True)),
        ("rollout_batch: '5'", Policy(batch=5)),
        ("rollout_batch: 12.5%", Policy(batch="12.5%")),
        ("rollout_max_failures: 10%", Policy(max_failures="10%")),
    ],
)
def test_rollout_settings_become_a_policy(folder, line, expected):
    assert read_policy(folder, line) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rollout_canary: ws9", "all.yml:1: rollout_canary: 'ws9' matches no host"),
        ("rollout_canary: ada", "ada is a detected group"),
        ("rollout_batch: half", "all.yml:1: rollout_batch: expected a count, a percentage"),
        ("rollout_max_failures: -1", "rollout_max_failures: expected a count"),
    ],
)
def test_an_invalid_rollout_setting_is_explained(folder, line, message):
    with pytest.raises(InputError, match=message):
        read_policy(folder, line)
