"""Gives a host the tools that tasks ask for, with its package manager."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace

from labrig.component.context import Context
from labrig.errors import PlanAgain
from labrig.prerequisites.installers import Installer
from labrig.work.steps import Remote, Step

_REBOOT_FIRST = "@reboot-first"


def install_tools(context: Context, tools: Iterable[str]) -> tuple[Step, ...]:
    """The step that installs those that the host lacks, unless it lacks none or nothing can be installed."""
    if not (missing := context.system.lacks(tools)) or context.cannot_install:
        return ()
    packages = context.system.packages_for(missing)

    def run(remote: Remote) -> None:
        if context.machine.windows:
            _install_with_chocolatey(context, remote, packages)
        else:
            context.packages.install(remote, packages)

    size = "build-tools" if set(missing) & {*context.system.compilers(None), "C compiler"} else None
    why = f"the host lacks {', '.join(missing)}"
    return (
        Step(
            " ".join(packages),
            f"Install {', '.join(packages)}",
            why,
            run,
            replan=True,
            tools=tuple(missing),
            installs=size,
        ),
    )


def merge_tool_steps(context: Context, steps: Sequence[Step], earlier: Sequence[Step]) -> list[Step]:
    """`steps`, with those that install tools made into one, which leaves out what `earlier` steps install."""
    installing = [step for step in steps if step.tools]
    tools = {tool for step in installing for tool in step.tools} - {tool for step in earlier for tool in step.tools}
    optional = tuple(name for step in installing for name in step.optional) * all(it.optional for it in installing)
    merged = (replace(step, optional=optional) for step in install_tools(context, sorted(tools)))
    return [*merged, *(step for step in steps if not step.tools)]


def _install_with_chocolatey(context: Context, remote: Remote, packages: Sequence[str]) -> None:
    system, source = context.system, context.settings["chocolatey_source"]
    if "choco" not in context.machine.commands:
        remote.report("installing Chocolatey")
        Installer(context, "chocolatey", system.rows("chocolatey")[0]).run(remote)
    arguments = {name: own for row in system.rows("tools") for name, own in row["choco"].items()}
    for package in packages:
        remote.report(f"Chocolatey installs {package}")
        more = [*arguments[package], *([f"--source={source}"] if source else [])]
        if _REBOOT_FIRST in remote.script("windows/install_package.ps1", package, json.dumps(more)):
            raise PlanAgain(f"Chocolatey cannot install {package} before the host has been rebooted")
