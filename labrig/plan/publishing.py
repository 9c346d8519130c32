"""Plans the files through which users find each environment: a Jupyter kernel and an Lmod module."""

from collections.abc import Iterator, Sequence

from labrig.component.context import Context
from labrig.component.jobs import job
from labrig.errors import Problem
from labrig.listing import first_few
from labrig.machine.publishing import published_in
from labrig.machine.state_files import StateFile
from labrig.plan import kernels, modulefiles
from labrig.plan.generation_steps import environment_title
from labrig.plan.kernels import with_ipykernel
from labrig.plan.model import HostPlan
from labrig.plan.stack import Stack
from labrig.shared.digest import key_of
from labrig.shared.publishing import PublishedRecord, PublishFiles
from labrig.work.steps import Remote, Step

__all__ = ["plan_publishing", "with_ipykernel"]


def plan_publishing(plan: HostPlan, context: Context) -> None:
    # An adopted install stays in its owner's folder, and has no launchers.
    stacks = [stack for stack in plan.stacks if not stack.context.adopted]
    stacks = [stack for stack in stacks if stack.recipes or kernels.has_python_packages(stack)]
    with_kernel, states = _kernel_environments(plan, context, stacks), published_in(context.installation)
    wanted, writes = set(), []
    for stack in stacks:
        name, state = stack.name, states.get(stack.name)
        kernel = kernels.kernel_files(context, name) if name in with_kernel else {}
        module = modulefiles.module_files(context, name, plan.environments[name].env)
        if not (texts := kernel | module):
            continue
        wanted.add(name)
        adds_ipykernel = kernels.adds_ipykernel(stack, context)
        request = PublishFiles(name, key_of(texts, adds_ipykernel), texts, adds_ipykernel)
        if why := _why_write(state, request) if state else "so that users can select it":
            what = " and ".join(["Jupyter kernel"] * bool(kernel) + ["module"] * bool(module))
            job_name = f"{name}-publish-{request.key[:8]}"
            work = job(context, job_name, request)
            writes.append(
                Step(job_name, f"Write the {what} for {environment_title(name)}", why, work, environments=(name,))
            )
        elif state:
            plan.problems += _notes_on_taken_paths(context, state)
    # Removals come first, since an environment that is renamed from `ML` to `ml` keeps its kernel's path.
    plan.steps += [*(_removal_step(context, name) for name in sorted(states.keys() - wanted)), *writes]
    if with_kernel and context.machine.windows and context.machine.account.administrator:
        _add_to_jupyter_path(plan, context)
    if stacks:
        plan.problems += _notes_on_lmod(context)


def _kernel_environments(plan: HostPlan, context: Context, stacks: Sequence[Stack]) -> set[str]:
    """Return the environments that get a kernel. Of two names that differ only in case, the first gets the kernel."""
    has_jupyter = kernels.has_jupyter(context, (stack.context.settings for stack in plan.stacks))
    by_kernel: dict[str, str] = {}
    for name in (stack.name for stack in stacks if kernels.is_kernel(stack, context, host_has_jupyter=has_jupyter)):
        if (first := by_kernel.setdefault(name.lower(), name)) != name:
            message = f"{name} gets no Jupyter kernel, because Jupyter ignores case and {first} has the same name"
            plan.problems.append(Problem("kernel-name-taken", message, "rename the environment", needs_action=False))
    return set(by_kernel.values())


def _removal_step(context: Context, environment: str) -> Step:
    name, title = (
        f"{environment}-unpublish",
        f"Remove the Jupyter kernel and module for {environment_title(environment)}",
    )
    return Step(
        name, title, "no longer in the settings", job(context, name, PublishFiles(environment, "", {})), removes=True
    )


def _why_write(state: StateFile, request: PublishFiles) -> str | None:
    record = state.read_as(PublishedRecord)
    if "key" not in record:
        return "the last attempt was interrupted"
    if record["key"] != request.key:
        return "the settings or the host's software have changed"
    # Somebody else's file may change, and matters again only once it is gone.
    ignored = {f"{path} has changed" for path in record.get("taken", ())}
    return first_few([line for line in state.damage() if line not in ignored], 2) or None


def _notes_on_taken_paths(context: Context, state: StateFile) -> Iterator[Problem]:
    writers = {
        path: f"the environment {environment} of {root}"
        for root, installation in context.machine.installations.items()
        for environment, other in published_in(installation).items()
        for path in other.read_as(PublishedRecord).get("written", ())
    }
    for path in state.read_as(PublishedRecord).get("taken", ()):
        if path in writers:
            message, remedy = (
                f"{path} already belongs to {writers[path]}",
                "give one of the two environments another name",
            )
        else:
            message, remedy = (
                f"{path} was not written by labrig, so labrig leaves it alone",
                "delete that file and deploy again",
            )
        yield Problem("published-file-taken", message, remedy, needs_action=False)


def _notes_on_lmod(context: Context) -> Iterator[Problem]:
    machine, is_auto = context.machine, context.settings["modulefiles_path"] == "auto"
    if is_auto and machine.lmod and not machine.lmod.folder and machine.account.administrator:
        message = "the host has Lmod, but labrig cannot find Lmod's folder for module files"
        remedy = "set modulefiles_path to a folder on MODULEPATH, or to null for no modules"
        yield Problem("modules-folder-unknown", message, remedy, needs_action=False)


def _add_to_jupyter_path(plan: HostPlan, context: Context) -> None:
    folder = kernels.data_folder(context)

    def run(remote: Remote) -> None:
        remote.script("windows/add_to_path.ps1", folder, "JUPYTER_PATH", "jupyter-path")

    if folder.lower() not in context.windows.jupyter_path.lower().split(";"):
        why = "so that Jupyter finds the kernels for all users"
        plan.steps.append(Step("jupyter-path", f"Add {folder} to JUPYTER_PATH", why, run))
