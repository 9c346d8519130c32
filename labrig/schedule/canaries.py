"""What makes one host a fair trial for another, and how such a trial is judged."""

from labrig.inputs.settings import Settings
from labrig.machine.model import Machine
from labrig.plan.model import HELD, HostPlan
from labrig.schedule.outcome import Outcome
from labrig.schedule.waves import Member, Policy, Verdict
from labrig.shared.digest import key_of

_WHAT_IS_INSTALLED = ("version", "variant", "build", "patches")


def member(name: str, plan: HostPlan, machine: Machine, settings: Settings, policy: Policy, builds: bool) -> Member:
    """The best canary is idle, so that its proofs can run, and makes builds that the later waves can be sent."""
    installation = machine.installation_at(plan.root)
    at_risk = bool(installation.live) or _disturbs(plan) or any(stack.context.adopted for stack in plan.stacks)
    build_progress = sum(map(installation.build_progress, plan.artefacts))
    fitness = (
        not machine.drivers.gpu_jobs,
        builds,
        build_progress,
        not machine.drivers.logins,
        not machine.is_controller,
    )
    left_out = sorted(component for generation in installation.live.values() for component in generation.left_out)
    return Member(name, key_of(at_risk, left_out, _aim(plan, machine, settings)), policy, at_risk, fitness)


def _aim(plan: HostPlan, machine: Machine, settings: Settings) -> list[object]:
    """What the plan leads to, without all that merely tells one host from its twin, such as a card's serial number."""
    driver = plan.driver
    aim: list[object] = [str(machine.release), machine.wsl, sorted({gpu.arch or "" for gpu in plan.gpus if gpu.used})]
    aim += [driver.action, driver.modules, driver.version if driver.steps else (driver.version or "").split(".")[0]]
    if disturbing := [step.key for step in driver.steps if plan.disturbs(step)]:
        # One that will stop short of its reboot shows nothing of what the reboot does.
        aim += [disturbing, settings["reboot"], machine.is_controller, machine.drivers.boot.secure, _is_in_use(machine)]
    for name, own in ((stack.name, stack.context.settings) for stack in plan.stacks):
        entries = plan.environments[name].components.items()
        wanted = {it: [entry.get(key) for key in _WHAT_IS_INSTALLED] for it, entry in entries if "version" in entry}
        aim += [name, wanted, own["python_packages"], sorted(own["runtime_env"])]
    return aim


def _disturbs(plan: HostPlan) -> bool:
    return any(map(plan.disturbs, plan.driver.steps))


def _is_in_use(machine: Machine) -> bool:
    return bool(machine.drivers.gpu_jobs or machine.drivers.logins)


def judge_canary(outcome: Outcome, planned: HostPlan, before: Machine, after: Machine) -> Verdict:
    """A host that is left waiting has passed if all of its kind would be, as for a reboot that `reboot` forbids."""
    if outcome.status in ("refused", "unreachable"):
        # A driver that brings a host down must not be tried on one canary after another.
        return Verdict.FAILED if outcome.disturbed_at else Verdict.UNPROVED
    if outcome.status == "failed":
        return Verdict.FAILED
    if outcome.status == HELD:
        return Verdict.UNPROVED
    if outcome.status != "deferred":
        return Verdict.PASSED_SO_FAR if outcome.left_out else Verdict.PASSED
    came_into_use = _is_in_use(after) and not _is_in_use(before)
    spared = _disturbs(planned) and (came_into_use or not outcome.disturbed_at)
    return Verdict.UNPROVED if outcome.failure or spared or not outcome.done else Verdict.PASSED_SO_FAR
