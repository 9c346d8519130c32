"""Plans the quick checks that come before an environment's first long download or compile."""

from collections.abc import Mapping

from labrig.component.jobs import job
from labrig.plan.builds.costs import size_of
from labrig.plan.parts import proof_record
from labrig.plan.stack import Stack
from labrig.shared.requests import PackagesRequest, Preflight
from labrig.work.steps import Step

_LONG_DOWNLOAD_MEGABYTES = 100


def preflight_steps(
    stack: Stack, request: PackagesRequest, env: Mapping[str, str], key: str, *, has_builds: bool
) -> list[Step]:
    """Return a step that checks the install's `request`, whose packages `key` names. A quick install needs none."""
    context = stack.context
    new = {name: choice for name, choice in stack.chosen.items() if name in request.parts and stack.is_new(name)}
    wheels = [name for name, choice in new.items() if choice.how == "wheel" and not stack.is_on_host(name)]
    megabytes = sum(size_of(context, name, new[name]).download for name in wheels)
    if not (has_builds or megabytes >= _LONG_DOWNLOAD_MEGABYTES):
        return []
    checks = {name: proof_record(choice.precheck, context.gpus) for name, choice in new.items() if choice.precheck}
    name = f"{stack.name}-preflight-{key}"
    work = job(context, name, Preflight(env=env, prechecks=checks, **vars(request)), downloads=True)
    title = "Check the GPU and resolve the packages" if checks else "Resolve the packages"
    return [Step(name, title, "this finds problems before a long download or compile", work, is_a_check=True)]
