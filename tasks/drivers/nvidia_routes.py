"""Chooses the NVIDIA driver branches, and their repositories, that suit a host's cards and kernel."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from labrig.api import Context, Gpu, Refusal, Row, matches, numbers, within

from .ubuntu_kernels import prebuilt_flavours


@dataclass(frozen=True)
class Route:
    """A way to install the driver. `version` is the branch, or the exact version if the site pins one."""

    row: Row
    version: str
    modules: str

    @property
    def branch(self) -> str:
        return self.version.partition(".")[0]

    @property
    def origin(self) -> str:
        return f"the {self.row['repository']} repository" if "repository" in self.row else "the distribution"

    @property
    def why(self) -> str:
        return (
            f"branch {self.branch} with {self.modules} modules supports every GPU in use, and comes from {self.origin}"
        )


def _needs(context: Context) -> Iterator[tuple[Gpu, Row]]:
    for gpu in context.gpus:
        need = context.catalogue.rows("families", name=gpu.family)[0]["driver"]
        is_grace = any(gpu.pci in row["pci"] for row in context.catalogue.rows("grace_gpus"))
        yield gpu, {**need, "modules": ["open"]} if is_grace else need


def version_error(context: Context, version: str, modules: str | None) -> str | None:
    """Return why this driver cannot serve all the cards in use, or None if it can."""
    for gpu, need in _needs(context):
        oldest = need.get("oldest_by_target", {}).get(gpu.arch, need["oldest"])
        if numbers(version)[:1] < numbers(oldest):
            return f"is too old for {gpu}, which needs {oldest} or newer"
        if "newest" in need and numbers(version)[:1] > numbers(need["newest"]):
            return f"no longer supports {gpu}, whose last branch is {need['newest']}"
        if modules and modules not in need["modules"]:
            return f"has {modules} modules, and {gpu} needs the {need['modules'][0]} modules"
    return None


def check_module_kinds(context: Context) -> None:
    only = {need["modules"][0]: gpu for gpu, need in _needs(context) if len(need["modules"]) == 1}
    if len(only) > 1:
        raise Refusal(
            "cards-conflict",
            f"{only['proprietary']} needs the proprietary kernel modules and {only['open']} the open ones, "
            "and a host can load only one kind",
            "move one of the GPUs to another host, or leave it out with gpu_devices",
        )


def known_compile_error(context: Context, version: str, modules: str | None, kernels: Iterable[str]) -> str | None:
    """Return why this driver's module is known not to compile for one of `kernels`, or None."""
    # A branch stands for its newest release.
    release = version if "." in version else f"{version}.99999"
    for row in context.catalogue.rows("nvidia_build_failures", modules=modules):
        if context.system.base in row["systems"] and any(within(release, span) for span in row["drivers"]):
            for kernel in kernels:
                found = re.match(r"[0-9]{1,9}(\.[0-9]{1,9})+(-[0-9]{1,9})?", kernel)
                if found and any(within(found[0].replace("-", "."), span) for span in row["kernels"]):
                    return f"has {modules} modules that do not compile for kernel {kernel} ({row['error']})"
    return None


def _kernels_to_build_for(context: Context) -> list[str]:
    """Return the kernels that DKMS builds for. The headers' metapackage brings the distribution's current kernel."""
    boot = context.machine.drivers.boot
    tracks_current = context.machine.described or context.packages.kernel_flavours()
    current = (context.system.row or {}).get("current_kernel", "") if tracks_current else ""
    return [boot.next_kernel, boot.kernel, current]


def route_error(context: Context, route: Route) -> str | None:
    if context.machine.drivers.fabric and "fabric_manager" not in route.row:
        return f"from {route.origin} comes with no Fabric Manager, which the host's NVSwitches need"
    kernels = [] if prebuilt_modules(context, route) else _kernels_to_build_for(context)
    return version_error(context, route.version, route.modules) or known_compile_error(
        context, route.version, route.modules, kernels
    )


def _is_for_the_system(context: Context, row: Row) -> bool:
    system, release = context.system, context.machine.release
    if system.has_own_kernel:
        return any(system.with_processor(name) in row["systems"] for name in (release.id, str(release)))
    return system.is_among(row["systems"])


def choose(context: Context) -> list[Route]:
    """Return the routes that suit the host and the settings, best first, or raise Refusal if there are none."""
    settings, wanted = context.settings, context.settings.pinned("driver_version")
    rows = [row for row in context.catalogue.rows("nvidia_drivers") if _is_for_the_system(context, row)]
    routes = [Route(row, branch, modules) for row in rows for branch in row["branches"] for modules in row["packages"]]

    def is_asked_for(route: Route) -> bool:
        origin = "vendor" if "repository" in route.row else "distribution"
        return matches(wanted or route.branch, route.branch) and settings["driver_source"] in ("auto", origin)

    asked_for = [replace(route, version=wanted or route.branch) for route in routes if is_asked_for(route)]
    if chosen := [route for route in asked_for if not route_error(context, route)]:
        return chosen
    asked = " and ".join(
        f"{name} {settings[name]}" for name in ("driver_version", "driver_source") if settings.pinned(name)
    )
    if asked_for:
        # Prefer to report a route that the cards could use, since its error is the more useful.
        nearly = min(reversed(asked_for), key=lambda route: bool(version_error(context, route.version, route.modules)))
        message = f"driver {nearly.version} {route_error(context, nearly)}"
    else:
        system = context.system.with_processor(str(context.machine.release))
        message = f"the catalogue has no driver for {system}" + (f" with {asked}" if asked else "")
    if not (fitting := [route for route in routes if not route_error(context, route)]):
        remedy = "install a suitable driver yourself, and labrig will keep it; or use another operating system"
        raise Refusal("no-driver", message, remedy)
    nearest = min(fitting, key=lambda route: abs(int(route.branch) - numbers(wanted or route.branch)[0]))
    raise Refusal(
        "driver-conflict", f"{asked} cannot be met: {message}", f"use the nearest driver that works: {nearest.why}"
    )


def prebuilt_modules(context: Context, route: Route) -> list[str]:
    """Return the distribution's signed module packages, one for each kernel flavour that the host has."""
    if "prebuilt" not in route.row:
        return []
    kind = "-open" if route.modules == "open" else ""
    return [route.row["prebuilt"].format(open=kind, flavour=name) for name in prebuilt_flavours(context)]
