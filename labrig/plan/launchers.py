"""Plans the launchers of the live environments, and the removal of unwanted slots."""

from labrig.component.context import Context
from labrig.component.jobs import job
from labrig.plan.model import HostPlan
from labrig.shared.requests import WriteLaunchers
from labrig.work.steps import Step


def plan_launchers(plan: HostPlan, context: Context, wanted: set[tuple[str, str]]) -> None:
    """Add the steps that retire slots that are not `wanted`, and repair the launchers of the rest."""
    installation, claimant = context.installation, context.run_state.claimant
    is_deploy = claimant and claimant.signature  # only a deploy adds a generation's missing file list
    for environment in sorted({environment for environment, _ in installation.live}):
        generations = installation.generations_of(environment)
        retired = [slot for slot in generations if (environment, slot) not in wanted]
        broken = installation.broken_launchers(environment)
        if retired:
            title, why = f"Remove {', '.join(retired)} from {environment}", "no longer in the stack"
        elif broken:
            title, why = f"Write the launchers of {environment}", f"missing or changed: {', '.join(broken)}"
        elif is_deploy and any(
            generation.record and not generation.has_file_list for generation in generations.values()
        ):
            title = f"List the files of {environment} and update its launchers"
            why = "an older labrig made its generations without a list of their files"
        else:
            continue
        name = f"{environment}-launchers"
        work = job(context, name, WriteLaunchers(environment, tuple(retired)))
        plan.steps.append(Step(name, title, why, work, removes=bool(retired)))
