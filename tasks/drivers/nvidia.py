"""NVIDIA's driver. A working driver is kept, whoever installed it."""

from dataclasses import replace

from labrig.api import Context, Driver, DriverChoice, Problem, Refusal, matches, reboots

from . import next_boot
from . import nvidia_fabric as fabric
from . import nvidia_install as install
from . import nvidia_routes as routes
from .common import OR_OMIT_CARD, no_driver_remedy, reboot_wait_note
from .nvidia_packages import BLACKLIST, PackagedDriver, nouveau_steps
from .ubuntu_kernels import extra_modules_steps


class NvidiaDriver(Driver):
    name = "nvidia"

    def choose(self, context: Context) -> DriverChoice:
        choice = self._keep_or_install(context)
        return replace(choice, notes=(*choice.notes, *fabric.notes(context)))

    def _keep_or_install(self, context: Context) -> DriverChoice:
        wanted, packaged = context.settings.pinned("driver_version"), PackagedDriver.find(context)
        if not (error := _driver_error(context)):
            return _keep(context, packaged)
        routes.check_module_kinds(context)
        if context.machine.wsl:
            raise Refusal("no-driver", error, "install NVIDIA's driver in Windows; do not install a driver inside WSL2")
        if context.machine.nvidia.version and not wanted:
            error += next_boot.kernel_log_suffix(context)
            raise Refusal("wrong-driver", error, f"set driver_version to replace the driver, {OR_OMIT_CARD}")
        if packaged and matches(packaged.version, wanted):
            unsuitable = routes.version_error(context, packaged.version, packaged.modules) or packaged.compile_error
            # Packages whose module would not compile stay half installed, until another source is named.
            abandoned = not packaged.is_configured and context.settings.pinned("driver_source")
            if not unsuitable and not abandoned:
                return _activate(context, packaged, error)
        return _install(context, packaged, error)


def _driver_error(context: Context) -> str | None:
    """Return why the running driver will not do, or None if it will."""
    driver, wanted = context.machine.nvidia, context.settings.pinned("driver_version")
    unserved = [gpu for gpu in context.gpus if not gpu.selector]
    if not driver.version:
        return f"{unserved[0]} has no working driver" + (f" ({driver.error})" if driver.error else "")
    if not matches(driver.version, wanted):
        return f"driver_version is {wanted}, but the host has {driver.version}"
    # On a real host, a driver that lists every card is trusted over the catalogue.
    error = routes.version_error(context, driver.version, driver.modules)
    if error and (unserved or context.machine.described):
        return f"driver {driver.version} {error}"
    return f"driver {driver.version} does not recognise {unserved[0]}" if unserved else None


def _has_module(context: Context) -> bool:
    return any(vendor == "nvidia" for _, vendor in context.machine.drivers.boot.modules)


def _keep(context: Context, packaged: PackagedDriver | None) -> DriverChoice:
    driver = context.machine.nvidia
    choice = DriverChoice("keep", "the installed driver works", driver.version, driver.modules)
    if context.machine.wsl or not (packaged or _has_module(context) or context.machine.described):
        return choice  # the module belongs to Windows, or to the container's host
    assert driver.version
    choice = replace(choice, steps=tuple(fabric.steps(context, driver.version, works=True)))
    if context.machine.described:
        return choice
    if packaged:
        steps = (*choice.steps, *packaged.maintenance_steps(works=True))
        choice = replace(choice, steps=steps, notes=tuple(packaged.held_updates()))
    if choice.steps:
        return choice
    if packaged and (failure := packaged.compile_error):
        remedy = f"set driver_version to a later branch, or keep booting kernel {context.machine.drivers.boot.kernel}"
        note = Problem("no-module", f"driver {packaged.version} {failure}, and that kernel boots next", remedy)
        return replace(choice, notes=(*choice.notes, note))
    if problem := next_boot.next_boot_problem(context):
        return replace(choice, notes=(*choice.notes, problem))
    module = context.machine.drivers.boot.next_module("nvidia")
    if not module or module.version in (None, driver.version):
        return choice
    why = f"{driver.version} is loaded, and {module.version} is the module for the next boot"
    if packaged and packaged.version == module.version:
        return next_boot.with_reboot(context, choice, why, works_now=True)
    problem = Problem(
        "wrong-module", f"{why}, which the libraries do not match", "reinstall the driver before a reboot"
    )
    return replace(choice, notes=(*choice.notes, problem))


def _activate(context: Context, packaged: PackagedDriver, error: str) -> DriverChoice:
    """Return the choice for a host that has the right packages but no running driver."""
    version, loaded = packaged.version, context.machine.nvidia.loaded
    # Fabric Manager comes before the holds, which cover it too.
    steps = (
        *fabric.steps(context, version, works=False),
        *packaged.maintenance_steps(works=False),
        *extra_modules_steps(context),
        *nouveau_steps(context),
    )
    choice = DriverChoice("keep", "the driver is installed, but not running yet", version, packaged.modules, steps)
    if steps:
        return choice
    if loaded not in (None, version) or reboots.could_help(context, BLACKLIST):
        why = f"driver {version} is installed, and {loaded or 'none'} is loaded"
        return next_boot.with_reboot(context, choice, why, works_now=False)
    message = f"{error}, although driver {version} was installed before the host last started"
    log = next_boot.kernel_log_suffix(context)
    remedy = "fix the cause that `labrig doctor` names" if log else "run `modprobe nvidia` and read `journalctl -k`"
    raise Refusal("broken-driver", message + log, f"{remedy}, {OR_OMIT_CARD}")


def _install(context: Context, packaged: PackagedDriver | None, error: str) -> DriverChoice:
    driver, log = context.machine.nvidia, next_boot.kernel_log_suffix(context)
    if reason := context.cannot_manage_drivers:
        raise Refusal("no-driver", f"{error}; {reason}{log}", no_driver_remedy(context, "NVIDIA's driver"))
    if context.machine.drivers.nvidia_runfile or (not packaged and (driver.loaded or _has_module(context))):
        message = (
            f"{error}; the host's driver was not installed by the package manager, so labrig does not overwrite it{log}"
        )
        raise Refusal(
            "foreign-driver", message, "repair the driver, or remove it with nvidia-uninstall and deploy again"
        )

    suitable = routes.choose(context)
    route = suitable[0]
    rejection = None if routes.prebuilt_modules(context, route) else reboots.why_a_new_module_may_be_rejected(context)
    in_use = driver.version or context.machine.drivers.gpu_jobs
    # A driver that works is broken from the moment that its libraries are replaced, until the reboot.
    if in_use and (reason := next_boot.why_no_reboot(context) or rejection):
        remedy = "deploy again when the host can be rebooted"
        if reason == rejection:
            remedy = next_boot.enrol_remedy(context, "enrol a key with mokutil, then deploy again")
        return _postpone(context, route, reboot_wait_note(error, reason, remedy))
    if reason := reboots.why_wait(context):
        return _postpone(context, route, reboots.wait_note(f"{error}; driver {route.version}", "driver", reason))
    why = f"{error}; {route.why}" + (f"; it replaces {packaged.version}" if packaged else "")
    if packaged and (failure := packaged.compile_error):
        why += f", which {failure}"
    steps = install.steps(context, suitable, packaged.packages_to_hold if packaged else [])
    remedy = next_boot.enrol_remedy(context, "be ready to enrol a key at the console")
    notes = (Problem("secure-boot", rejection, remedy, False),) if rejection else ()
    return DriverChoice("install", why, route.version, route.modules, steps, notes)


def _postpone(context: Context, route: routes.Route, note: Problem) -> DriverChoice:
    driver, usable = context.machine.nvidia, all(gpu.selector for gpu in context.gpus)
    return DriverChoice(
        "keep", "the driver change is postponed", driver.version or route.version, driver.modules, (), (note,), usable
    )
