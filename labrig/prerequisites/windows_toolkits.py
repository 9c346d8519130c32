"""The toolkits that Windows gets from installers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from labrig.catalogue import Row
from labrig.component.choices import ToolkitChoice
from labrig.component.context import Context
from labrig.errors import Deferred
from labrig.prerequisites import reboots
from labrig.prerequisites.installers import Installer
from labrig.shared.specs import Toolkit
from labrig.versions import matches, minor
from labrig.work.steps import Remote, Step


def cuda_installers(context: Context) -> Iterator[ToolkitChoice]:
    for row in context.system.rows("cuda"):
        version = row["version"]
        path = context.system.path(context.windows.program_files, "NVIDIA GPU Computing Toolkit", "CUDA", f"v{version}")
        toolkit = Toolkit("cuda", path, version, context.system.path(path, "bin", "nvcc.exe"))
        yield from _install(context, "cuda", "CUDA", row, toolkit, [f"{part}_{version}" for part in row["parts"]])


def hip_installers(context: Context) -> Iterator[ToolkitChoice]:
    """Yield the HIP SDKs, if the site asks for them and lets labrig manage drivers. They replace the display driver."""
    wanted = context.settings.pinned("rocm_version")
    is_asked_for = wanted or context.settings["rocm_install"] == "system"
    for row in context.system.rows("hip_sdk") if is_asked_for and context.settings["driver_manage"] else ():
        if matches(row["version"], wanted and minor(wanted)):
            path = context.system.path(context.windows.program_files, "AMD", "ROCm", row["version"])
            toolkit = Toolkit("rocm", path, row["version"], context.system.path(path, "bin", "clang++.exe"))
            for choice in _install(context, "hip_sdk", "the HIP SDK", row, toolkit):
                if reason := reboots.why_wait(context) or reboots.why_no_reboot_can_follow(context):
                    choice = replace(choice, steps=(replace(choice.steps[0], run=partial(_defer, reason)),))
                yield choice


def _defer(reason: str, _: Remote) -> None:
    raise Deferred(f"the HIP SDK's installer replaces the display driver and needs a reboot, but {reason}")


def vulkan_installers(context: Context) -> Iterator[ToolkitChoice]:
    for row in context.system.rows("vulkan_sdk"):
        path = context.system.path("C:\\VulkanSDK", row["version"])
        toolkit = Toolkit("vulkan", path, row["version"], context.system.path(path, "Bin", "glslc.exe"))
        yield from _install(context, "vulkan_sdk", "the Vulkan SDK", row, toolkit)


def _install(
    context: Context, name: str, title: str, row: Row, toolkit: Toolkit, more: Sequence[str] = ()
) -> Iterator[ToolkitChoice]:
    installer = Installer(context, name, row, more=more)
    if not installer.cannot_run:
        why = f"the host has no toolkit that suits its GPUs; from {installer}"
        step = Step(f"{name}-{toolkit.version}", f"Install {title} {toolkit.version}", why, installer.run, replan=True)
        yield ToolkitChoice(toolkit, "the vendor's installer", (replace(step, installs="toolkit"),))
