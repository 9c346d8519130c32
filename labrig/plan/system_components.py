"""Lists the changes to a host's system components, and removes each one that has left the stack."""

from functools import partial

from labrig.component.context import Context
from labrig.component.loader import Tasks
from labrig.component.system import SystemComponent
from labrig.machine.forks import version_text
from labrig.machine.system_components import ComponentRecord
from labrig.plan.model import Change, EnvironmentPlan, HostPlan
from labrig.plan.stack import Stack
from labrig.shared.paths import DEFAULT_ENVIRONMENT
from labrig.systems.component_additions import remove_component
from labrig.work.steps import Step


def wanted_system_components(plan: HostPlan, tasks: Tasks) -> dict[str, Stack]:
    """Return the first stack that has each system component. All environments of a host share the component."""
    found: dict[str, Stack] = {}
    for stack in plan.stacks:
        for name in stack.chosen:
            if isinstance(tasks.components.get(name), SystemComponent):
                found.setdefault(name, stack)
    return found


def plan_system_components(plan: HostPlan, context: Context, tasks: Tasks) -> None:
    wanted, records = wanted_system_components(plan, tasks), context.machine.system_packages.components
    present = {name: record for name, record in records.items() if context.root in record.roots}
    plan.live += [f"{name} {_version_of(record)}" for name, record in present.items() if record.proof]
    for name, stack in wanted.items():
        choice = stack.chosen[name]
        before = _version_of(present[name]) if name in present else None
        if choice.afterwards and before != (after := version_text(choice.version, choice.variant, None)):
            plan.changes.append(Change(stack.name, "component", name, before or None, after))
    for name, record in present.items():
        if name not in wanted and context.machine.account.administrator:
            why, run = "no longer in the stack", partial(remove_component, context.system, record, context.root)
            plan.steps.append(Step(f"remove-{name}", f"Remove {name}", why, run, removes=True, runs_last=True))
            plan.changes.append(Change(DEFAULT_ENVIRONMENT, "component", name, _version_of(record), None))
            entries = plan.environments.setdefault(DEFAULT_ENVIRONMENT, EnvironmentPlan()).components
            entries[name] = {"how": "remove", "why": why}


def _version_of(record: ComponentRecord) -> str:
    return version_text(record.proof.version, record.proof.variant, None) if record.proof else ""
