"""NVIDIA's driver. One that works is kept, whoever installed it."""

from dataclasses import replace

from labrig.api import Context, Driver, DriverChoice, Problem, Refusal, matches, reboots

from . import next_boot
from . import nvidia_fabric as fabric
from . import nvidia_install as install
from . import nvidia_routes as routes
from .common import WITHOUT, needs_a_reboot
from .nvidia_packages import BLACKLIST, Packaged, nouveau_steps
from .ubuntu_kernels import extra_modules_steps


class NvidiaDriver(Driver):
    name = "nvidia"

    def choose(self, context: Context) -> DriverChoice:
        wanted, packaged = context.settings.pinned("driver_version"), Packaged.find(context)
        if not (trouble := _trouble(context)):
            return _keep(context, packaged)
        routes.check_cards_agree(context)
        if context.machine.wsl:
            raise Refusal("no-driver", trouble, "install NVIDIA's driver in Windows; WSL2 must have none of its own")
        if context.machine.nvidia.version and not wanted:
            trouble += next_boot.kernel_says(context)
            raise Refusal("wrong-driver", trouble, f"set driver_version to replace it, {WITHOUT}")
        suits = packaged and not routes.version_error(context, packaged.version, packaged.modules)
        suits = suits and not (packaged and packaged.why_no_module_compiles)
        # Packages whose module would not compile stay half installed, until another source is named.
        abandoned = packaged and not packaged.is_configured and context.settings.pinned("driver_source")
        if packaged and suits and not abandoned and matches(packaged.version, wanted):
            return _bring_up(context, packaged, trouble)
        return _install(context, packaged, trouble)


def _trouble(context: Context) -> str | None:
    """Why the driver that runs will not do, if it will not."""
    driver, wanted = context.machine.nvidia, context.settings.pinned("driver_version")
    unserved = [gpu for gpu in context.gpus if not gpu.selector]
    if not driver.version:
        return f"no working driver serves {unserved[0]}" + (f" ({driver.complaint})" if driver.complaint else "")
    if not matches(driver.version, wanted):
        return f"driver_version is {wanted}, and the host has {driver.version}"
    # On a real host, the driver's own answer outranks the catalogue's.
    objection = routes.version_error(context, driver.version, driver.modules)
    if objection and (unserved or context.machine.described):
        return f"driver {driver.version} {objection}"
    return f"driver {driver.version} does not serve {unserved[0]}" if unserved else None


def _has_module(context: Context) -> bool:
    return any(vendor == "nvidia" for _, vendor in context.machine.drivers.boot.modules)


def _keep(context: Context, packaged: Packaged | None) -> DriverChoice:
    driver = context.machine.nvidia
    choice = DriverChoice("keep", "it works", driver.version, driver.modules)
    if context.machine.wsl or not (packaged or _has_module(context) or context.machine.described):
        return choice  # the module is another system's: Windows', or that of a container's host
    assert driver.version
    choice = replace(choice, steps=fabric.steps(context, driver.version, works=True))
    if context.machine.described:
        return choice
    if packaged:
        choice = replace(choice, steps=(*choice.steps, *packaged.upkeep(works=True)), notes=packaged.held_updates())
    if choice.steps:
        return choice
    if packaged and (flaw := packaged.why_no_module_compiles):
        remedy = f"set driver_version to a later branch, or keep booting kernel {context.machine.drivers.boot.kernel}"
        note = Problem("no-module", f"driver {packaged.version} {flaw}, and that kernel boots next", remedy)
        return replace(choice, notes=(*choice.notes, note))
    if problem := next_boot.why_it_fails(context):
        return replace(choice, notes=(*choice.notes, problem))
    module = context.machine.drivers.boot.next_module("nvidia")
    if not module or module.version in (None, driver.version):
        return choice
    why = f"{driver.version} is loaded, and {module.version} is the module for the next boot"
    if packaged and packaged.version == module.version:
        return next_boot.after_a_reboot(context, choice, why, works_now=True)
    problem = Problem(
        "wrong-module", f"{why}, which the libraries do not match", "reinstall the driver before a reboot"
    )
    return replace(choice, notes=(*choice.notes, problem))


def _bring_up(context: Context, packaged: Packaged, trouble: str) -> DriverChoice:
    """The right packages are installed, and the driver does not run."""
    version, loaded = packaged.version, context.machine.nvidia.loaded
    # Fabric Manager comes before the holds, which cover it too.
    steps = (
        *fabric.steps(context, version, works=False),
        *packaged.upkeep(works=False),
        *extra_modules_steps(context),
        *nouveau_steps(context),
    )
    choice = DriverChoice("keep", "it is installed, but not running yet", version, packaged.modules, steps)
    if steps:
        return choice
    if loaded not in (None, version) or reboots.could_help(context, BLACKLIST):
        why = f"driver {version} is installed, and {loaded or 'none'} is loaded"
        return next_boot.after_a_reboot(context, choice, why, works_now=False)
    message = f"{trouble}, although driver {version} was installed before the host last started"
    said = next_boot.kernel_says(context)
    remedy = "mend the cause that `labrig doctor` names" if said else "run `modprobe nvidia` and read `journalctl -k`"
    raise Refusal("broken-driver", message + said, f"{remedy}, {WITHOUT}")


def _install(context: Context, packaged: Packaged | None, trouble: str) -> DriverChoice:
    driver, said = context.machine.nvidia, next_boot.kernel_says(context)
    if reason := context.cannot_manage_drivers:
        raise Refusal("no-driver", f"{trouble}; {reason}{said}", f"install NVIDIA's driver, {WITHOUT}")
    if context.machine.drivers.nvidia_runfile or (not packaged and (driver.loaded or _has_module(context))):
        message = f"{trouble}; its driver came from outside the package manager, and is never overwritten{said}"
        raise Refusal("foreign-driver", message, "mend it, or remove it with nvidia-uninstall and deploy again")

    suitable = routes.choose(context)
    route = suitable[0]
    doubt = None if routes.prebuilt_modules(context, route) else reboots.why_a_new_module_may_be_rejected(context)
    in_use = driver.version or context.machine.drivers.gpu_jobs
    # A driver that works is broken from the moment that its libraries are replaced, until the reboot.
    if in_use and (reason := next_boot.why_not_now(context) or doubt):
        message = needs_a_reboot(trouble, reason)
        return _put_off(
            context, route, Problem("driver-waits", message, "deploy again once that has changed", postpones=True)
        )
    if reason := reboots.why_wait(context):
        return _put_off(context, route, reboots.wait_note(f"{trouble}; driver {route.version}", "driver", reason))
    why = f"{trouble}; {route.why}" + (f"; it replaces {packaged.version}" if packaged else "")
    if packaged and (flaw := packaged.why_no_module_compiles):
        why += f", which {flaw}"
    steps = install.steps(context, suitable, packaged.held_together if packaged else [])
    remedy = next_boot.how_to_enrol(context, "be ready to enrol one at the console")
    notes = (Problem("secure-boot", doubt, remedy, False),) if doubt else ()
    return DriverChoice("install", why, route.version, route.modules, steps, notes)


def _put_off(context: Context, route: routes.Route, note: Problem) -> DriverChoice:
    driver, usable = context.machine.nvidia, all(gpu.selector for gpu in context.gpus)
    return DriverChoice(
        "keep", "its change waits", driver.version or route.version, driver.modules, (), (note,), usable
    )
