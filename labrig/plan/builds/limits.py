"""Keeps a stack within the compiles that `build_policy` and `build_minutes` allow."""

from collections.abc import Callable, Mapping

from labrig.component.recipes import WheelBuild
from labrig.errors import Refusal, Unsuitable
from labrig.plan.builds.build import FROM_SOURCE, PREBUILT_ONLY, Build, builds_of
from labrig.plan.stack import Stack

PREBUILT_FAILED = "prebuilt-failed"


def within_limits(choose: Callable[[Mapping[str, Unsuitable]], Stack]) -> Stack:
    """Return a stack with no forbidden compile. `choose` makes a stack without the components that it is given.

    Whether a component needs a compile is known only once Python has been chosen, which comes last. And without that
    component, the others may choose differently.
    """
    unsuitable: dict[str, Unsuitable] = {}
    while True:
        stack = choose(unsuitable)
        builds = builds_of(stack).items()
        errors = {name: error for name, build in builds if (error := _compile_error(stack, name, build))}
        if not errors:
            return stack
        unsuitable |= errors


def _compile_error(stack: Stack, name: str, build: Build) -> Unsuitable | None:
    if build.is_live or not build.needs_a_compile:
        return None
    context, is_customised = stack.context, stack.chosen[name].is_customised
    prefix = f"{build.rejections[-1]}; " if build.rejections else ""
    if not build.may_compile:
        remedy = "set build_policy: prebuilt-first"
        if is_customised:
            message = f"a fork, a patch or a build option needs a compile, but build_policy is {PREBUILT_ONLY}"
            raise Refusal("compile-forbidden", f"{name}: {message}", f"{remedy}, or remove the fork, patch or option")
        message = f"{prefix}no prebuilt file suits this host, and build_policy is {PREBUILT_ONLY}"
        return Unsuitable(PREBUILT_FAILED if prefix else "not-prebuilt", message, remedy)

    is_library = isinstance(stack.recipes[name], WheelBuild)
    if context.settings["build_policy"] == FROM_SOURCE and "build_minutes" not in context.settings.origins:
        return None  # whoever asks for compiles does not expect the default limit to skip them
    minutes, limit = build.compile.seconds / 60, context.settings["build_minutes"]
    if not is_library or is_customised or name in stack.listed or name in stack.live_parts or minutes <= limit:
        return None
    line = f"`stack_extra: [{name}]`"
    message = f"{prefix}compiling would take about {max(1, round(minutes))} min, but build_minutes is {limit:g}; "
    remedy = f"add {line} to compile it, or put {name} in stack_exclude"
    return Unsuitable(PREBUILT_FAILED if prefix else "long-compile", f"{message}{line} compiles it anyway", remedy)
