"""The NVIDIA driver that the package manager has installed, and the steps that keep it working."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from labrig.api import Context, HostError, Problem, Remote, Step, linux, numbers

from .nvidia_fabric import VERSION
from .nvidia_routes import known_compile_error
from .ubuntu_kernels import tied_metapackages

BLACKLIST = "/etc/modprobe.d/labrig-nouveau.conf"

_MODULE_PACKAGE = re.compile(r"nvidia.*(dkms|kernel-source|kernel-common)|a?kmod-nvidia")
_PREBUILT = re.compile(r"linux-modules-nvidia-\d+(-server)?(-open)?-")


@dataclass(frozen=True)
class PackagedDriver:
    """An installed driver. `family` has every package of that version, and they must all be upgraded together."""

    context: Context
    version: str
    family: list[str]

    @classmethod
    def find(cls, context: Context) -> PackagedDriver | None:
        """Return the packaged driver, if any. Leftovers of older versions or under NVIDIA's runfile do not count."""
        state = context.machine.drivers
        found = (VERSION.search(pkg.version) for name, pkg in state.packages.items() if _MODULE_PACKAGE.match(name))
        versions = [match[0] for match in found if match]
        if not versions or state.nvidia_runfile:
            return None
        module = state.boot.next_module("nvidia")
        version = max(versions, key=lambda version: (bool(module and module.version == version), numbers(version)))
        family = [name for name, pkg in state.packages.items() if version in pkg.version and "pinning" not in name]
        return cls(context, version, sorted(family))

    @property
    def is_configured(self) -> bool:
        return all(self.context.machine.drivers.packages[name].configured for name in self.family)

    @property
    def modules(self) -> str | None:
        if module := self.context.machine.drivers.boot.next_module("nvidia"):
            return "open" if module.is_open else "proprietary"
        if any("akmod" in name for name in self.family):
            return None  # akmod picks the kind of module only when it builds
        return "open" if any("open" in name for name in self.family) else "proprietary"

    @property
    def packages_to_hold(self) -> list[str]:
        return [*self.family, *tied_metapackages(self.context)]

    @property
    def compile_error(self) -> str | None:
        """Return why the next boot's kernel, if it has no module, is known not to get one from this driver."""
        boot = self.context.machine.drivers.boot
        if boot.next_module("nvidia"):
            return None
        return known_compile_error(self.context, self.version, self.modules, [boot.next_kernel])

    def held_updates(self) -> Iterator[Problem]:
        packages, tied = self.context.machine.drivers.packages, tied_metapackages(self.context)
        for name in self.family:
            if found := VERSION.search(upgrade := packages[name].upgrade or ""):
                remedy = f"to install the update, set driver_version: {found[0]}"
                yield Problem("update-held", f"{name} {upgrade} is held back", remedy, needs_action=False)
                break
        if images := [name for name in tied if name.startswith("linux-image-") and packages[name].upgrade]:
            name = images[0]
            message = (
                f"{name} {packages[name].upgrade} is held back, because its prebuilt module may need another driver"
            )
            remedy = (
                f"to install the update, run `apt-get install {' '.join(tied)}` on the host; "
                "if apt refuses, set driver_version to the newer driver, which brings the kernel with it"
            )
            yield Problem("update-held", message, remedy, needs_action=False)

    def maintenance_steps(self, *, works: bool) -> tuple[Step, ...]:
        """Return the steps that give the next boot's kernel a module, and set the holds that the settings ask for."""
        if self.context.cannot_manage_drivers:
            return ()
        return tuple(filter(None, (self._module_step(works), self._hold_step())))

    def _module_step(self, works: bool) -> Step | None:
        boot = self.context.machine.drivers.boot
        if (boot.next_module("nvidia") and self.is_configured) or self.compile_error:
            return None
        why = (
            "that kernel boots next, and has no NVIDIA module"
            if self.is_configured
            else "the driver's install was left unfinished"
        )
        # While the driver works, a failure here need not block the rest of the host.
        optional = (f"default/the driver's module for {boot.next_kernel}",) if works else ()
        name = f"Build the driver's module for {boot.next_kernel}"
        return Step("module", name, why, self._install_module, replan=True, optional=optional)

    def _install_module(self, remote: Remote) -> None:
        state, manager = self.context.machine.drivers, self.context.packages
        kernel = state.boot.next_kernel
        with linux.explaining_module_failures(remote, kernel):
            if not self.is_configured:
                manager.finish(remote)
            if prebuilt := next(filter(None, map(_PREBUILT.match, state.packages)), None):
                try:
                    return manager.install(remote, [f"{prebuilt[0]}{kernel}"])
                except HostError:
                    # The prebuilt module can need a newer driver than the held one. DKMS does not, but is unsigned.
                    if not state.boot.would_accept_a_new_build:
                        raise
            sources = [name for name in self.family if name.startswith("nvidia-kernel-source-")]
            dkms = [
                manager.at_version(name.replace("kernel-source", "dkms"), state.packages[name].version)
                for name in sources
            ]
            manager.install_headers(remote, kernel, may_upgrade=False)
            if dkms:
                manager.install(remote, dkms)
            return linux.build_modules(remote, kernel)

    def _hold_step(self) -> Step | None:
        state, manager = self.context.machine.drivers, self.context.packages
        unheld = [name for name in self.packages_to_hold if not state.packages[name].held]
        held_by_labrig = [name for name, pkg in state.packages.items() if pkg.held and f"hold {name}" in state.added]
        if self.context.settings["driver_hold"] and unheld:
            why = "an unattended upgrade would install libraries that do not match the loaded module"
            if set(unheld) - set(self.family):
                why += ", or bring a kernel that has no module for this driver"
            hold = partial(manager.hold, packages=unheld)
            return Step("hold", f"Hold {len(unheld)} driver packages", why, hold, replan=True)
        if not self.context.settings["driver_hold"] and held_by_labrig:
            release = partial(manager.release, packages=held_by_labrig)
            return Step("release", "Release the driver's packages", "driver_hold is off", release, replan=True)
        return None


def nouveau_steps(context: Context) -> tuple[Step, ...]:
    if context.cannot_manage_drivers or context.machine.nvidia.loaded or BLACKLIST in context.machine.drivers.files:
        return ()

    def run(remote: Remote) -> None:
        linux.write_file(remote, BLACKLIST, "blacklist nouveau\nblacklist nova_core\noptions nouveau modeset=0\n")
        linux.refresh_initramfs(remote)

    return (
        Step(
            "nouveau",
            "Keep nouveau from loading",
            "nouveau would claim the GPU before NVIDIA's driver",
            run,
            replan=True,
        ),
    )
