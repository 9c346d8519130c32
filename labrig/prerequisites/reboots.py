"""Decides whether a host may be disturbed or rebooted, and whether it would come back with its driver."""

from dataclasses import replace

from labrig.component.choices import DriverChoice
from labrig.component.context import Context
from labrig.errors import Problem
from labrig.inputs.maintenance import window_of
from labrig.work.steps import REBOOT, Step


def why_wait(context: Context) -> str | None:
    """Return the reason that disruptive work, such as a driver change or a service's restart, must wait, or None."""
    return context.machine.drivers.why_gpu_is_busy or _why_out_of_hours(context)


def wait_note(work: str, subject: str, reason: str) -> Problem:
    """Return the note of a task that postpones work for a reason from `why_wait`. It makes the host `deferred`."""
    return Problem(f"{subject}-waits", f"{work} must wait, because {reason}", "deploy again later", postpones=True)


def _why_out_of_hours(context: Context) -> str | None:
    window, now = window_of(context.settings), context.run_state.now
    if window and now and not window.is_open(now):
        return f"the maintenance window is closed until {window.next_opening(now)}"
    return None


def why_not_now(context: Context) -> str | None:
    """Return the reason that labrig may not reboot the host, or None."""
    if context.machine.is_controller:
        return "labrig never reboots the machine that it runs on"
    return _why_unmanaged(context) or _why_policy_forbids(context)


def why_no_reboot_can_follow(context: Context) -> str | None:
    """Return the reason that a working driver may not be replaced, given that the new driver may need a reboot.

    The machine that labrig runs on is rebooted by the person who runs labrig, whom the next plan asks to do so. On
    Linux its GPU is unusable until then, so `reboot` must allow a reboot as it must for any other host.
    """
    if context.machine.is_controller and context.machine.windows:
        return _why_unmanaged(context) or why_wait(context)
    return _why_unmanaged(context) or _why_policy_forbids(context)


def _why_unmanaged(context: Context) -> str | None:
    if not context.settings["driver_manage"]:
        return "driver_manage is off"
    return None if context.machine.account.administrator else "labrig has no administrator rights here"


def _why_policy_forbids(context: Context) -> str | None:
    logins, policy = context.machine.drivers.logins, context.settings["reboot"]
    if policy == "never":
        return "`reboot` is set to never"
    if policy == "always":
        return _why_out_of_hours(context)
    return why_wait(context) or (f"{', '.join(logins)} is logged in" if logins else None)


def why_next_boot_fails(context: Context) -> Problem | None:
    """Return the problem that would keep the vendor's module from loading after a reboot, or None."""
    boot = context.machine.drivers.boot
    module = boot.next_module(context.vendor)
    if not module:
        message = f"the kernel that boots next, {boot.next_kernel}, has no {context.vendor} module"
        return Problem("no-module", message, "do not reboot before the driver is installed for that kernel")
    if boot.accepts(module):
        return None
    if not module.signing_key:
        remedy = "install mokutil and rebuild the module to sign it, or use a prebuilt signed module"
        return Problem("secure-boot", f"Secure Boot would reject {module.path}, which is not signed", remedy)
    return Problem(
        "secure-boot",
        f"Secure Boot would reject {module.path}, whose key is not enrolled",
        f"an administrator must run `mokutil --import {boot.own_certificate or 'CERTIFICATE'}`, reboot, "
        "and confirm the key at the machine's own console",
    )


def why_a_new_module_may_be_rejected(context: Context) -> str | None:
    if context.machine.drivers.boot.would_accept_a_new_build:
        return None
    return "the new module would be built on the host, whose signing key is not enrolled for Secure Boot"


def with_reboot(context: Context, choice: DriverChoice, why: str, *, works_now: bool) -> DriverChoice:
    """Return `choice` with a reboot step, or with a note on who must do what if labrig cannot reboot the host."""
    problem = why_next_boot_fails(context) if context.system.kind == "linux" else None
    if not problem and (reason := why_not_now(context)):
        message = f"a reboot is pending: {why}; {reason}"
        problem = Problem("reboot-pending", message, "reboot the host, and deploy again", postpones=True)
    if problem:
        return replace(choice, notes=(*choice.notes, problem), usable=works_now)
    reboot = Step(REBOOT, "Reboot", why, lambda remote: remote.reboot(), replan=True)
    return replace(choice, steps=(*choice.steps, reboot))


def could_help(context: Context, *watched: str) -> bool:
    """Return whether a reboot could help: the next boot would differ from the last, or has a problem to fix first."""
    state = context.machine.drivers
    module = state.boot.next_module(context.vendor)
    if not module or why_next_boot_fails(context) or state.boot.next_kernel != state.boot.kernel:
        return True
    return max([module.changed, *(state.files.get(path, 0) for path in watched)]) > state.boot.time
