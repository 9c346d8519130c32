"""Gives a host the tools that tasks ask for, with its package manager."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace

from labrig.component.context import Context
from labrig.errors import HostError, PlanAgain
from labrig.listing import tools_lacking
from labrig.prerequisites.installers import Installer
from labrig.work.steps import Remote, Step

_REBOOT_FIRST, _UNKNOWN = "@reboot-first", "@unknown"


def install_tools(context: Context, tools: Iterable[str]) -> tuple[Step, ...]:
    """Return the step that installs the missing tools, or no step if none is missing or nothing can be installed."""
    if not (missing := context.system.lacks(tools)) or context.cannot_install:
        return ()
    packages = context.system.packages_for(missing)

    def run(remote: Remote) -> None:
        if context.machine.windows:
            install_with_chocolatey(context, remote, packages)
        else:
            context.packages.install(remote, packages)

    size = "build-tools" if set(missing) & {*context.system.compilers(None), "C compiler"} else None
    title, why = f"Install {', '.join(packages)}", tools_lacking(missing)
    return (Step(" ".join(packages), title, why, run, replan=True, tools=tuple(missing), installs=size),)


def merge_tool_steps(context: Context, steps: Sequence[Step], earlier: Sequence[Step]) -> list[Step]:
    """Return `steps` with their tool installs merged into one step, without the tools that `earlier` steps install."""
    installing = [step for step in steps if step.tools]
    tools = {tool for step in installing for tool in step.tools} - {tool for step in earlier for tool in step.tools}
    optional = tuple(name for step in installing for name in step.optional) * all(step.optional for step in installing)
    merged = (replace(step, optional=optional) for step in install_tools(context, sorted(tools)))
    return [*merged, *(step for step in steps if not step.tools)]


def install_with_chocolatey(context: Context, remote: Remote, packages: Sequence[str], listed_by: str = "") -> None:
    """Install packages. `listed_by` is the install root whose `system_packages` has them, unless they are tools."""
    system, source = context.system, context.settings["chocolatey_source"]
    if "choco" not in context.machine.commands:
        remote.report("installing Chocolatey")
        Installer(context, "chocolatey", system.rows("chocolatey")[0]).run(remote)
    arguments = {name: flags for row in system.rows("tools") for name, flags in row["choco"].items()}
    for package in packages:
        remote.report(f"Chocolatey installs {package}")
        package_arguments = [*arguments.get(package, ()), *([f"--source={source}"] if source else [])]
        printed = remote.script("windows/install_package.ps1", package, json.dumps(package_arguments), listed_by)
        if _UNKNOWN in printed:
            raise HostError(f"Chocolatey found no package named {package}; check system_packages and chocolatey_source")
        if _REBOOT_FIRST in printed:
            raise PlanAgain(f"Chocolatey cannot install {package} before the host has been rebooted")
