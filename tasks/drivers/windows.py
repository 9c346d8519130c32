"""NVIDIA's and AMD's drivers on Windows. A working driver is kept, whoever installed it."""

import re
from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar

from labrig.api import Context, Driver, DriverChoice, Installer, Problem, Refusal, Row, Step, matches, numbers, reboots

from .common import OR_OMIT_CARD, no_driver_remedy, reboot_wait_note
from .nvidia_routes import version_error

# One of the Device Manager's problem codes.
_NEEDS_RESTART = 14
# NVIDIA's versions are above this, and AMD's, which begin with the year, below.
_FIRST_NVIDIA_VERSION = (100,)


class WindowsDriver(Driver):
    setup: ClassVar[str | None] = None
    """The program inside the vendor's self-extracting installer that takes the catalogue's arguments."""

    @abstractmethod
    def version(self, context: Context) -> str | None:
        """Return the version of the driver that serves the cards, if it is known."""

    @abstractmethod
    def installer_rows(self, context: Context) -> list[Row]:
        """Return the rows whose installers serve the cards, best first. The first row names the versions."""

    def known_versions(self, context: Context) -> list[str]:
        return list(self.installer_rows(context)[0]["versions"])

    def is_wanted(self, version: str, wanted: str | None) -> bool:
        return matches(version, wanted)

    def compatibility_error(self, context: Context, version: str) -> str | None:
        return None

    def choose(self, context: Context) -> DriverChoice:
        keep = DriverChoice("keep", "the installed driver works", self.version(context))
        asked_for_reboot = context.windows.installed.get(f"{context.vendor}_driver")
        if not (error := self._driver_error(context)):
            why = "the driver's installer asked for a reboot"
            return reboots.with_reboot(context, keep, why, works_now=True) if asked_for_reboot else keep

        problems = [context.windows.displays[gpu.address].problem for gpu in context.gpus]
        if asked_for_reboot is not None or _NEEDS_RESTART in problems:
            waiting = replace(
                keep, why="the driver is installed, but not running yet", version=self._versions(context)[0]
            )
            return reboots.with_reboot(context, waiting, f"a driver has been installed, and {error}", works_now=False)
        has_driver = all(context.windows.displays[gpu.address].has_driver for gpu in context.gpus)
        if has_driver and not _wanted(context):
            raise Refusal("broken-driver", error, f"set driver_version to replace the driver, {OR_OMIT_CARD}")
        return self._install(context, keep, error)

    def _driver_error(self, context: Context) -> str | None:
        """Return why the running driver will not do, or None if it will."""
        for gpu in context.gpus:
            display = context.windows.displays[gpu.address]
            if not display.has_driver:
                return f"{gpu} has no vendor driver"
            if display.problem:
                return f"the Device Manager has problem code {display.problem} for {gpu}"
        version, wanted = self.version(context), _wanted(context)
        if wanted and not (version and self.is_wanted(version, wanted)):
            return f"driver_version is {wanted}, but the host has {version or 'another'}"
        return None

    def _versions(self, context: Context) -> list[str]:
        """Return the version to install, followed by the versions that would do in its place."""
        wanted, known = _wanted(context), self.known_versions(context)
        # Any version of the catalogue's form can be tried at the same address.
        named = [wanted] if wanted and len(numbers(wanted)) == len(numbers(known[0])) else []
        if not (versions := [version for version in known if self.is_wanted(version, wanted)] or named):
            message = f"driver_version {wanted} is not a known Windows driver"
            raise Refusal(
                "driver-conflict", message, f"give the full version, such as {known[0]}, in group_vars/windows.yml"
            )
        if not (fitting := [version for version in versions if not self.compatibility_error(context, version)]):
            message = f"driver {versions[0]} {self.compatibility_error(context, versions[0])}"
            raise Refusal("driver-conflict", message, f"set driver_version: {known[0]}")
        return fitting

    def _install(self, context: Context, keep: DriverChoice, error: str) -> DriverChoice:
        versions, rows = self._versions(context), self.installer_rows(context)
        version, urls = versions[0], [row["url"].format(version=candidate) for candidate in versions for row in rows]
        installer = Installer(context, f"{context.vendor}_driver", rows[0], version, fallbacks=urls, setup=self.setup)
        if reason := installer.cannot_run if context.settings["driver_manage"] else "driver_manage is off":
            raise Refusal("no-driver", f"{error}; {reason}", no_driver_remedy(context, "the vendor's driver"))
        working = [context.windows.displays[gpu.address].works for gpu in context.gpus]
        # The installer takes the card from its users, and the card may stay unusable until the reboot.
        if any(working) and (reason := reboots.why_no_reboot_can_follow(context)):
            note = reboot_wait_note(error, reason, "deploy again when the host can be rebooted")
            return replace(keep, why="the driver is in use", notes=(note,), usable=all(working))
        if reason := reboots.why_wait(context):
            note = reboots.wait_note(f"{error}; driver {version}", "driver", reason)
            return replace(
                keep,
                why="the driver's install is postponed",
                version=keep.version or version,
                notes=(note,),
                usable=all(working),
            )
        # The HIP SDK's installer replaces the driver, and so can make this step needed a second time in one run.
        key = "driver" + "-after-the-sdk" * any(toolkit.kind == "rocm" for toolkit in context.machine.toolkits)
        step = Step(key, f"Install driver {version}", f"from {installer}", installer.run, replan=True)
        return DriverChoice("install", error, version, steps=(step,))


def _wanted(context: Context) -> str | None:
    """Return `driver_version` if it is a version of this vendor's, since it may be set for a whole mixed lab."""
    wanted: str | None = context.settings.pinned("driver_version")
    return wanted if wanted and (numbers(wanted) > _FIRST_NVIDIA_VERSION) == (context.vendor == "nvidia") else None


def _families(context: Context) -> list[Row]:
    """Return the family of each of the vendor's cards, or an empty row if it has none.

    Cards that the stack leaves out count too, since one installer serves them all and one of them may drive the screen.
    """
    cards = [card for card in context.machine.cards if card.vendor == context.vendor]
    listed = {card.pci: (context.catalogue.card(card.pci) or [None])[0] for card in cards}
    targets = [card.arch or context.settings["gpu_ids"].get(card.pci) or listed[card.pci] for card in cards]
    families = context.catalogue.rows("families", vendor=context.vendor)
    return [next((row for row in families if target in row["targets"]), {}) for target in targets]


def _branch(version: str) -> str:
    """Return the branch of a version. On Windows a branch's releases run past its number: 582.78 belongs to 580."""
    return str(numbers(version)[0] // 5 * 5)


class WindowsNvidia(WindowsDriver):
    name = "windows_nvidia"

    def version(self, context: Context) -> str | None:
        return context.machine.nvidia.version or context.windows.displays[context.gpus[0].address].version

    def installer_rows(self, context: Context) -> list[Row]:
        families = {family["name"] for family in _families(context) if family}
        rows = [row for row in context.system.rows("nvidia_drivers") if families <= set(row.get("families", families))]
        return [next(row for row in rows if re.search(row["cards"], context.gpus[0].name))]

    def known_versions(self, context: Context) -> list[str]:
        """Return the catalogue's versions, with the versions that have dropped one of the cards last."""
        ends = [family["driver"]["newest"] for family in _families(context) if "newest" in family.get("driver", ())]
        known = super().known_versions(context)
        return sorted(known, key=lambda version: any(numbers(_branch(version)) > numbers(end) for end in ends))

    def is_wanted(self, version: str, wanted: str | None) -> bool:
        return matches(version, wanted) or _branch(version) == wanted

    def compatibility_error(self, context: Context, version: str) -> str | None:
        return version_error(context, _branch(version), None)

    def _driver_error(self, context: Context) -> str | None:
        version = self.version(context)
        # On a real host, a driver that lists every card is trusted over the catalogue.
        is_unconfirmed = context.machine.described or not all(gpu.selector for gpu in context.gpus)
        if error := super()._driver_error(context):
            return error
        if version and is_unconfirmed and (reason := self.compatibility_error(context, version)):
            return f"driver {version} {reason}"
        if unserved := [gpu for gpu in context.gpus if not gpu.selector]:
            return (
                f"nvidia-smi does not list {unserved[0]}: "
                f"{context.machine.nvidia.error or 'the GPU is missing from its output'}"
            )
        return None


class WindowsAmd(WindowsDriver):
    name = "windows_amd"
    setup = "Setup.exe"

    def choose(self, context: Context) -> DriverChoice:
        choice = super().choose(context)
        if choice.steps or not choice.usable or all(gpu.selector for gpu in context.gpus):
            return choice
        if "HIP_VISIBLE_DEVICES" in context.settings["runtime_env"]:
            return choice
        message = "HIP did not say how it numbers the host's AMD GPUs, so labrig cannot hide the unused GPUs"
        remedy = "set HIP_VISIBLE_DEVICES in runtime_env, or turn the integrated graphics off"
        return replace(choice, notes=(*choice.notes, Problem("gpu-order-unknown", message, remedy)))

    def version(self, context: Context) -> str | None:
        return context.windows.displays[context.gpus[0].address].version

    def installer_rows(self, context: Context) -> list[Row]:
        rows = [row for row in context.system.rows("amd_drivers") if context.gpus[0].family in row["families"]]
        if not rows:
            raise Refusal(
                "no-driver",
                f"AMD has no Windows driver for {context.gpus[0]}",
                f"run Linux on the host, {OR_OMIT_CARD}",
            )
        if context.machine.release.version == "10" and not context.settings["amd_driver_installer"]:
            message = "the catalogue has AMD's driver only for Windows 11"
            raise Refusal("no-driver", message, f"set amd_driver_installer to a Windows 10 installer, {OR_OMIT_CARD}")
        families = {family.get("name") for family in _families(context)}
        # A card that no row lists may be an RX 5000, which the widest package serves too.
        return [row for row in rows if families <= set(row["families"])] or [
            max(rows, key=lambda row: len(row["families"]))
        ]
