"""Finds driver problems in a Linux host's last boot, and predicts the problems of its next boot."""

from dataclasses import replace

from labrig.api import Context, DriverChoice, Problem, reboots

CONFIRM_THE_KEY = (
    "reboot the host with a person at its own console, choose `Enroll MOK` there, and give the password that was "
    "set with mokutil; the request is dropped if nobody answers"
)
_QUOTED_LINES = 6


def kernel_log_suffix(context: Context) -> str:
    """Return the kernel log's errors about the module as the end of a message, or "" if there are none."""
    lines = context.machine.drivers.boot.driver_errors(context.vendor)[:_QUOTED_LINES]
    return f"; the kernel log says: {' '.join(lines)}" if lines else ""


def next_boot_problem(context: Context) -> Problem | None:
    """Return the problem that would keep the vendor's module from loading after a reboot, if any."""
    boot = context.machine.drivers.boot
    module = boot.next_module(context.vendor)
    if module and not boot.accepts(module) and boot.waits_to_enrol(module.signing_key):
        message = f"the key that signed {module.path} has been imported, and its enrolment waits for the next boot"
        return Problem("secure-boot", message, CONFIRM_THE_KEY)
    return reboots.why_next_boot_fails(context)


def why_a_person_must_reboot(context: Context) -> Problem | None:
    boot = context.machine.drivers.boot
    if boot.other_system:
        message = f"the boot loader starts `{boot.other_system}` next, which is not this system"
        return Problem("other-system", message, "reboot into this system yourself, or make it the default entry")
    if boot.waiting_keys is not None:
        return Problem("secure-boot", "the enrolment of a key waits for the next boot", CONFIRM_THE_KEY)
    return None


def why_no_reboot(context: Context) -> str | None:
    """Return why labrig may not reboot the host, or None if it may."""
    blocker = why_a_person_must_reboot(context)
    return blocker.message if blocker else reboots.why_no_reboot_can_follow(context)


def with_reboot(context: Context, choice: DriverChoice, why: str, *, works_now: bool) -> DriverChoice:
    """Return `choice` with the reboot that it needs or, if labrig cannot reboot, with a note on who must do what."""
    blocker = next_boot_problem(context)
    if not blocker and (blocker := why_a_person_must_reboot(context)):
        blocker = replace(blocker, message=f"a reboot is pending: {why}; {blocker.message}")
    if blocker:
        return replace(choice, notes=(*choice.notes, blocker), usable=works_now)
    return reboots.with_reboot(context, choice, why, works_now=works_now)


def enrol_remedy(context: Context, otherwise: str) -> str:
    """Return the remedy for a host that would reject a module that was built locally."""
    boot = context.machine.drivers.boot
    return CONFIRM_THE_KEY if boot.waits_to_enrol(boot.own_key) else otherwise
