"""Plans labrig-env. The worker writes it along with any launchers, so a new host needs no job for it."""

from collections.abc import Collection

from labrig.component.context import Context
from labrig.component.jobs import job
from labrig.errors import Problem
from labrig.plan.model import HostPlan
from labrig.shared.requests import WriteLaunchers
from labrig.systems import linux
from labrig.work.steps import Remote, Step

_LINK = "/usr/local/bin/labrig-env"
_ON_PATH = "labrig-env-on-path"


def plan_labrig_env(plan: HostPlan, context: Context, wanted: Collection[tuple[str, str]]) -> None:
    """Add the steps that repair labrig-env and put it on PATH. `wanted` are the host's environments and slots."""
    if not wanted:
        return
    installation = context.installation
    staying = sorted(installation.live.keys() & wanted)
    if staying and not installation.labrig_env.intact:
        write = job(context, "labrig-env", WriteLaunchers(staying[0][0]))
        plan.steps.append(
            Step("labrig-env", "Write labrig-env", "the labrig-env command is missing or was changed", write)
        )
    if context.machine.account.administrator:
        (_add_to_path if context.machine.windows else _link)(plan, context)


def _link(plan: HostPlan, context: Context) -> None:
    command, link = context.path("path", "labrig-env"), context.installation.labrig_env.link

    def run(remote: Remote) -> None:
        remote.script("linux/link_command.sh", command, _LINK)
        linux.record(remote, "file", _LINK)

    if link and not link.endswith("/path/labrig-env"):
        message = f"{_LINK} already exists and does not belong to labrig, so labrig leaves it alone"
        plan.problems.append(
            Problem("labrig-env-taken", message, f"remove that file, or run {command}", needs_action=False)
        )
    elif link.removesuffix("/path/labrig-env") in context.neighbours():
        message = f"{_LINK} already links to another stack on this machine, {link}"
        plan.problems.append(Problem("labrig-env-taken", message, f"run {command} for this stack", needs_action=False))
    elif link != command:
        plan.steps.append(Step(_ON_PATH, f"Link {_LINK}", "so that users can run it", run))


def _add_to_path(plan: HostPlan, context: Context) -> None:
    folder = context.path("path")

    def run(remote: Remote) -> None:
        remote.script("windows/add_to_path.ps1", folder)

    if "%" in folder or ";" in folder:
        message = f"{folder} cannot be added to PATH, because % and ; are special characters there"
        plan.problems.append(
            Problem("labrig-env-off-path", message, "run labrig-env by its full path", needs_action=False)
        )
    elif folder.lower() not in context.machine.account.path.lower().split(";"):
        plan.steps.append(Step(_ON_PATH, f"Add {folder} to PATH", "so that users can run labrig-env", run))
