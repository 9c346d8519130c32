"""Plans the environment of an adopted application. It is the install's own environment, not a generation."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from labrig.component.adopted import recognise
from labrig.component.context import Context
from labrig.component.jobs import job
from labrig.component.loader import Tasks
from labrig.component.options import adopt_setting
from labrig.errors import Problem, Refusal
from labrig.inputs.lock import hash_pins
from labrig.listing import first_few
from labrig.machine.installation import Generation
from labrig.plan.builds.build import Build
from labrig.plan.model import HostPlan, NewGeneration, SlotPlan
from labrig.plan.packages.adopted_torch import replacement
from labrig.plan.packages.environment import add_build_steps, environment_request, why_retry
from labrig.plan.packages.locked import generation_key, key_to_compare, locked_versions, packages_asked
from labrig.plan.parts import is_outdated
from labrig.plan.stack import Stack, wanted_components
from labrig.shared.paths import ADOPTED
from labrig.shared.records import AdoptedPaths
from labrig.shared.requests import AdoptInstall, ReleaseInstall
from labrig.work.steps import Step

_RECORD = re.compile(r"(?P<name>[\w.]+)-(?P<version>[^-/\\]+)\.dist-info[/\\]RECORD$")


@contextmanager
def adopting(environment: str, context: Context, tasks: Tasks) -> Iterator[Context]:
    """Yield the context to choose an environment's stack in. An adopted stack is chosen for the install's Python."""
    setting, settings = adopt_setting(environment), context.settings
    if not (path := settings.values.get(setting)) or environment not in wanted_components(settings, tasks)[1]:
        yield context
        return
    adopted = recognise(environment, setting, path, context.system, context.catalogue)
    values = {"python_path": "auto", "python_version": adopted.python_version or "auto"}
    if settings["torch_version"] == "existing":
        values["torch_version"] = "auto"
    try:
        yield replace(context, settings=settings.with_values(values), adopted=adopted)
    except Refusal as refusal:
        code, remedy = refusal.problem.code, refusal.problem.remedy
        remedy = "switch that install to a supported Python version" if code == "python-version" else remedy
        python = f", with Python {adopted.python_version}" if adopted.python_version else ""
        raise Refusal(code, f"{setting} is {adopted.path}{python}: {refusal}", remedy) from None


def plan_adoption(stack: Stack, builds: Mapping[str, Build], env: Mapping[str, str], tasks: Tasks) -> SlotPlan:
    context, adopted, request = stack.context, stack.context.adopted, environment_request(stack, builds, tasks)
    assert adopted
    assert request
    parts, system, plan = request.parts, context.system.platform, SlotPlan(ADOPTED)
    paths = AdoptedPaths(path=adopted.path, prefix=adopted.prefix, checkout=adopted.checkout)
    modes = stack.chosen[stack.name].facts["modes"]
    inputs = [env, paths, [mode.name for mode in modes]]
    asked, key = packages_asked(parts, system), generation_key(parts, system, inputs)

    live = context.installation.adoptions.get(stack.name)
    live = live if live and live.record["places"] == paths else None
    why, retried = _why_adopt(live), []
    if live and not why and not is_outdated(live, key_to_compare(live, parts, system, inputs)):
        plan.keep(stack, builds, live)
        plan.entries[stack.name]["variant"] = live.parts[stack.name]["mode"]
        plan.pins += hash_pins(stack.platform, live.record["hashes"])
        if not (retried := list(live.left_out)):
            return plan
        why = why_retry(live)

    parts = add_build_steps(plan, stack, builds, parts, tasks, live if live and live.parts else None)
    request = AdoptInstall(
        **vars(replace(request, parts=parts, locked=locked_versions(stack.lock, asked))),
        environment=stack.name,
        slot=ADOPTED,
        key=key,
        env=env,
        left_out_before=tuple(retried),
        places=paths,
        interpreter=adopted.interpreter,
        needs_headers=adopted.is_embedded,
        modes=tuple(modes),
    )
    name, title = f"{ADOPTED}{stack.name}-{key}", f"Back up {adopted.prefix}, then install the stack there"
    optional = tuple(f"{stack.name}/{part}" for part in retried if stack.listed.isdisjoint(retried))
    why = "; ".join(filter(None, [why, replacement(stack)]))
    work = job(context, name, request, downloads=True)
    # An install that is in use stops the host at this step.
    new = NewGeneration(name, parts, env, live, is_adopted=True)
    plan.finish_with(Step(name, title, why, work, optional=optional, runs_last=True), new)
    return plan


def _why_adopt(live: Generation | None) -> str | None:
    if not live:
        return "the install has not been adopted yet"
    if live.record.get("unfinished"):
        return "an earlier run was interrupted, so the backup is restored first"
    changed = [path for path, recorded in live.record["files"].items() if live.files.get(path) != recorded]
    return first_few(list(map(_describe_change, changed)), 3) or first_few(live.damage(), 2) or None


def _describe_change(path: str) -> str:
    if package := _RECORD.search(path):
        return f"{package['name']} {package['version']} has been replaced or removed"
    return f"{path} has changed since the last deploy"


def plan_releases(plan: HostPlan, context: Context, tasks: Tasks) -> None:
    """Add a step that releases each install that the settings no longer adopt."""
    wanted = {stack.name for stack in plan.stacks if stack.context.adopted}
    for application, adoption in context.installation.adoptions.items():
        if application not in wanted:
            name, title = f"{application}-release", f"Stop managing {adoption.record['places']['path']}"
            work = job(context, name, ReleaseInstall(application))
            plan.steps.append(Step(name, title, "the settings no longer adopt it; its packages and backup stay", work))
    for application in sorted(tasks.applications.keys() - wanted):
        if context.settings.values.get(adopt_setting(application)):
            message = f"{adopt_setting(application)} is set, but {application} is not in the stack"
            plan.problems.append(
                Problem("adopt-unused", message, f"add {application} to stack_extra", needs_action=False)
            )
