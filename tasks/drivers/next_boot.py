"""What a Linux host's last boot says of its driver, and what its next boot would meet."""

from dataclasses import replace

from labrig.api import Context, DriverChoice, Problem, reboots

CONFIRM_THE_KEY = (
    "reboot the host with a person at its own console, choose `Enroll MOK` there, and give the password that was "
    "set with mokutil; the request is dropped if nobody answers"
)
_QUOTED_LINES = 6


def kernel_says(context: Context) -> str:
    """The end of a message about a module that did not load. It is empty if the kernel log has no complaint."""
    lines = context.machine.drivers.boot.complaints(context.vendor)[:_QUOTED_LINES]
    return f"; the kernel log says: {' '.join(lines)}" if lines else ""


def why_it_fails(context: Context) -> Problem | None:
    """What would keep the vendor's module from loading after a reboot."""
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


def why_not_now(context: Context) -> str | None:
    """Why labrig may not reboot the host."""
    obstacle = why_a_person_must_reboot(context)
    return obstacle.message if obstacle else reboots.why_no_reboot_can_follow(context)


def after_a_reboot(context: Context, choice: DriverChoice, why: str, *, works_now: bool) -> DriverChoice:
    """`choice`, with the reboot that it needs; or, where labrig cannot do that reboot, with who must do what."""
    obstacle = why_it_fails(context)
    if not obstacle and (obstacle := why_a_person_must_reboot(context)):
        obstacle = replace(obstacle, message=f"a reboot is pending: {why}; {obstacle.message}")
    if obstacle:
        return replace(choice, notes=(*choice.notes, obstacle), usable=works_now)
    return reboots.with_reboot(context, choice, why, works_now=works_now)


def how_to_enrol(context: Context, otherwise: str) -> str:
    """The remedy for a host that would reject a module that it builds itself."""
    boot = context.machine.drivers.boot
    return CONFIRM_THE_KEY if boot.waits_to_enrol(boot.own_key) else otherwise
