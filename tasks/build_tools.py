"""The system packages that the other tasks ask for, and what the system itself needs before anything is installed."""

from labrig.api import Choice, Context, DriverChoice, Prerequisite, install_tools, reboots


class BuildTools(Prerequisite):
    name = "build-tools"

    def choose(self, context: Context) -> Choice:
        system = context.system
        required = {tool for choice in context.chosen.values() for tool in choice.tools}
        wanted = {tool for choice in context.chosen.values() for tool in choice.wanted_tools}
        context.require(*required)

        installs, why = (
            install_tools(context, sorted(required | wanted)),
            "the host has all the tools that the stack needs",
        )
        if installs:
            why = installs[0].why
        elif missing := system.lacks(wanted):
            why = f"continuing without {', '.join(missing)}, because {context.cannot_install}"

        reboot = DriverChoice("none", "")
        if reason := system.reboot_reason():
            reboot = reboots.with_reboot(context, reboot, reason, works_now=True)
        steps = (*reboot.steps, *installs, *system.setup_steps(context.root))
        return Choice("download" if installs else "keep", why, steps=steps, notes=(*reboot.notes, *system.notes()))
