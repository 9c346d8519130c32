"""Plans what is left to do for the live environments once their generations are right."""

from labrig.component.context import Context
from labrig.component.jobs import job
from labrig.plan.model import HostPlan
from labrig.shared.requests import WriteLaunchers
from labrig.work.steps import Step


def plan_launchers(plan: HostPlan, context: Context, wanted: set[tuple[str, str]]) -> None:
    """Retire what is no longer asked for, and mend the launchers of the rest."""
    installation, claimant = context.installation, context.run_state.claimant
    is_deploy = claimant and claimant.signature  # to other commands, a generation without its list is as it should be
    for environment in sorted({environment for environment, _ in installation.live}):
        generations = installation.generations_of(environment)
        retired = [slot for slot in generations if (environment, slot) not in wanted]
        broken = installation.broken_launchers(environment)
        if retired:
            title, why = f"Remove {', '.join(retired)} from {environment}", "it is no longer asked for"
        elif broken:
            title, why = f"Write the launchers of {environment}", f"missing or changed: {', '.join(broken)}"
        elif is_deploy and any(it.record and not it.has_list for it in generations.values()):
            title, why = (
                f"List the files of {environment} and update its launchers",
                "its generations have no list of their files",
            )
        else:
            continue
        name = f"{environment}-launchers"
        work = job(context, name, WriteLaunchers(environment, tuple(retired)))
        plan.steps.append(Step(name, title, why, work, removes=bool(retired)))
