"""AMD's driver: the kernel's own amdgpu, or AMD's newer one through DKMS on request."""

from dataclasses import replace

from labrig.api import (
    Context,
    Driver,
    DriverChoice,
    Problem,
    Refusal,
    Remote,
    Step,
    add_repository,
    linux,
    reboots,
    repository,
)

from . import next_boot
from .common import OR_OMIT_CARD

FIRMWARE = "/lib/firmware/amdgpu"
RULES = "/etc/udev/rules.d/70-labrig-amdgpu.rules"


class AmdDriver(Driver):
    name = "amd"

    def choose(self, context: Context) -> DriverChoice:
        if context.machine.wsl:
            return DriverChoice("none", "WSL2 uses the driver of Windows")
        unserved = [gpu for gpu in context.gpus if not gpu.is_served]
        choice = DriverChoice(
            "keep", "the kernel's amdgpu driver supports the host's GPUs", context.machine.drivers.amdgpu_loaded
        )
        if not context.cannot_manage_drivers:
            choice = replace(choice, steps=access_steps(context))
            if context.settings["amdgpu_dkms"]:
                return _dkms(context, choice, works=not unserved)
            if unserved and (step := _firmware_step(context)):
                install = replace(choice, action="install", why=step.why, steps=(*choice.steps, step))
                return _postpone(context, choice, "AMD's firmware", works=False) or install
        if not unserved:
            return choice
        if context.machine.drivers.boot.next_module("amd") and reboots.could_help(context, FIRMWARE):
            return next_boot.with_reboot(
                context, choice, "the kernel or its firmware has changed since the host started", works_now=False
            )
        raise _no_driver(context, f"install a newer kernel and AMD's firmware or set amdgpu_dkms: true, {OR_OMIT_CARD}")


def _no_driver(context: Context, remedy: str) -> Refusal:
    gpu = next(gpu for gpu in context.gpus if not gpu.is_served)
    message = (
        f"the amdgpu driver has not made {gpu} at {gpu.address} "
        f"available for compute{next_boot.kernel_log_suffix(context)}"
    )
    return Refusal("no-driver", message, remedy)


def _postpone(context: Context, choice: DriverChoice, subject: str, works: bool) -> DriverChoice | None:
    if not (reason := reboots.why_wait(context)):
        return None
    return replace(choice, notes=(reboots.wait_note(subject, "driver", reason),), usable=works)


def _firmware_step(context: Context) -> Step | None:
    row = next((row for row in context.catalogue.rows("amd_firmware") if context.system.base in row["systems"]), None)
    if not row or row["package"] in context.machine.drivers.packages:
        return None

    def run(remote: Remote) -> None:
        for preparation in row.get("before", ()):
            context.packages.prepare(remote, preparation)
        context.packages.install(remote, [row["package"]])
        linux.refresh_initramfs(remote)

    return Step(
        "firmware", f"Install {row['package']}", "amdgpu cannot start a GPU without its firmware", run, replan=True
    )


def _dkms(context: Context, choice: DriverChoice, works: bool) -> DriverChoice:
    state, manager, kernel = context.machine.drivers, context.packages, context.machine.drivers.boot.next_kernel
    if integrated := [gpu for gpu in context.gpus if gpu.integrated]:
        raise Refusal(
            "no-dkms", f"AMD supports {integrated[0]} with the kernel's driver only", "set amdgpu_dkms: false"
        )
    if context.system.has_own_kernel and "amdgpu-dkms" not in state.packages:
        message = (
            f"AMD's amdgpu-dkms is for the kernels of {context.system.base}, and {context.machine.release} has its own"
        )
        raise Refusal("no-dkms", message, "set amdgpu_dkms: false")
    if not (source := repository(context, "amdgpu")):
        raise Refusal("no-dkms", f"AMD has no amdgpu-dkms for {context.system.name}", "set amdgpu_dkms: false")
    package, module = state.packages.get("amdgpu-dkms"), state.boot.next_module("amd")
    if works and not package and (reason := reboots.why_a_new_module_may_be_rejected(context)):
        # From the next boot on, the DKMS module would hide the kernel's own signed module.
        remedy = next_boot.enrol_remedy(context, "enrol a key with mokutil first")
        note = Problem("driver-waits", f"amdgpu-dkms is not installed, because {reason}", remedy, postpones=True)
        return replace(choice, notes=(note,))
    if not package and (postponed := _postpone(context, choice, "amdgpu-dkms", works)):
        return postponed
    if not package or not package.configured or not module or not module.is_built_here:

        def run(remote: Remote) -> None:
            with linux.explaining_module_failures(remote, kernel):
                if context.system.name.startswith("rhel-") and "dkms" not in state.packages:
                    manager.prepare(remote, "epel-release")  # dkms is in EPEL
                has_headers = manager.install_headers(remote, kernel, may_upgrade=not package)
                manager.install(remote, [*(["mokutil"] if state.boot.secure else []), "amdgpu-dkms"])
                if has_headers:  # otherwise the package has built its module for the kernel that was just installed
                    linux.build_modules(remote, kernel)
            linux.refresh_initramfs(remote)

        why = f"the kernel that boots next, {kernel}, has no amdgpu-dkms module" if package else "amdgpu_dkms is on"
        step = Step("driver", "Install amdgpu-dkms and build its module", why, run, replan=True)
        return replace(choice, action="install", why=why, steps=(*choice.steps, *add_repository(context, source), step))

    choice = replace(choice, why="AMD's own amdgpu is installed", version=module.version)
    if works and state.amdgpu_loaded == module.version:
        return replace(choice, notes=tuple(filter(None, [next_boot.next_boot_problem(context)])))
    if reboots.could_help(context):
        return next_boot.with_reboot(
            context, choice, f"amdgpu {module.version} is installed, but not loaded", works_now=works
        )
    if works:
        message = f"{module.path} was not loaded{next_boot.kernel_log_suffix(context)}"
        return replace(
            choice, notes=(Problem("module-not-loaded", message, "run `journalctl -k` for the full kernel log"),)
        )
    raise _no_driver(context, f"fix the cause that `labrig doctor` or `journalctl -k` names, {OR_OMIT_CARD}")


def access_steps(context: Context) -> tuple[Step, ...]:
    state, access = context.machine.drivers, context.settings["amd_device_access"]
    steps = []
    if (access == "everyone") != (RULES in state.files) and access != "unchanged":

        def write_rules(remote: Remote) -> None:
            if access == "everyone":
                linux.write_file(
                    remote, RULES, 'KERNEL=="kfd", MODE="0666"\nSUBSYSTEM=="drm", KERNEL=="renderD*", MODE="0666"\n'
                )
            else:
                remote.operation(linux.operations().files.file, path=RULES, present=False)
            remote.script("linux/apply_udev_rules.sh")

        steps.append(Step("udev", "Set who may open the GPU's devices", f"amd_device_access is {access}", write_rules))
    missing = [user for user in state.local_users if user not in (state.render_group or ())]
    if access == "local" and missing and state.render_group is not None:

        def join(remote: Remote) -> None:
            for user in missing:
                remote.operation(
                    linux.operations().server.user, user=user, groups=["render"], append=True, ensure_home=False
                )
            linux.record(remote, "render-member", *missing)

        steps.append(
            Step(
                "render",
                f"Add {', '.join(missing)} to the render group",
                "so that these users can open the GPU's devices",
                join,
            )
        )
    return tuple(steps)
