"""Fabric Manager. On a host with NVSwitches, CUDA starts only while one of the driver's exact version is running."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from labrig.api import Context, HostError, Problem, Refusal, Remote, Step, add_repository, linux, repository

SERVICE, PERSISTENCE = "nvidia-fabricmanager", "nvidia-persistenced"
_SERVICES = "linux/nvidia_services.sh"
_MODULES = "/etc/modules-load.d/labrig-nvlsm.conf"
_PACKAGE = re.compile(r"(nvidia|cuda-drivers)-fabric-?manager")
# From A100 on, these are sold in fours without NVSwitches, and in eights with them.
_ON_HGX_BOARDS = re.compile(r"[AH][0-9]+.*SXM|\bB[23]00")
VERSION = re.compile(r"\d{3}\.\d+(\.\d+)?")


def releases(versions: Iterable[str]) -> set[str]:
    """Return the driver releases in packages' versions, such as 580.95.05 in 3:580.95.05-1."""
    return {found[0] for found in map(VERSION.search, versions) if found}


def enable(remote: Remote, *units: str) -> None:
    remote.script(_SERVICES, "enable", *units)


def notes(context: Context) -> Iterator[Problem]:
    """Yield a note if a description has the GPUs of an HGX board, and leaves out the board's switches."""
    machine, count = context.machine, sum(bool(_ON_HGX_BOARDS.search(gpu.name)) for gpu in context.gpus)
    if machine.described and not machine.drivers.fabric and not machine.wsl and count >= 8:
        message = (
            f"{count} of these GPUs come with NVSwitches, and CUDA then needs Fabric Manager; "
            "the description lists no switch, so this plan has no Fabric Manager"
        )
        remedy = (
            "add the switches to `pci`: 10de:1af1 for A100, 10de:22a3 for H100 and H200, 15b3:1021 for B200 and B300"
        )
        yield Problem("no-nvswitch", message, f"{remedy}; on a real host labrig finds them", needs_action=False)


def steps(context: Context, version: str, *, works: bool) -> Iterator[Step]:
    """Yield the steps for driver `version`'s Fabric Manager, which can start at once if the driver `works`."""
    state = context.machine.drivers
    if not (fabric := state.fabric):
        return
    if reason := context.cannot_manage_drivers:
        if fabric.is_running or not works:
            return
        raise Refusal(
            "no-fabric-manager",
            f"the host has NVSwitches and Fabric Manager is not running, so CUDA cannot start; {reason}",
            f"install Fabric Manager {version}, and run `systemctl enable --now {SERVICE}`",
        )
    why = "on a host with NVSwitches, CUDA needs Fabric Manager of the driver's exact version"
    # A Fabric Manager that is running but not installed belongs to a container.
    if fabric.version != version and (fabric.version or not fabric.is_running):
        found = f"; the host has {fabric.version}" if fabric.version else ""
        install = partial(_install, context, version)
        yield Step("fabric-manager", f"Install Fabric Manager {version}", why + found, install, replan=True)
    if fabric.is_bridged and not fabric.is_running and not ("nvlsm" in state.packages and _MODULES in state.files):
        reason = "Fabric Manager needs nvlsm to reach the switches of a B200 or B300 board"
        yield Step("nvlsm", "Install nvlsm", reason, partial(_install_nvlsm, context), replan=True)
    if units := fabric.disabled:
        name, reason = f"Enable {' and '.join(units)}", "a host with NVSwitches needs these services after every boot"
        yield Step(f"enable {' '.join(units)}", name, reason, lambda remote: enable(remote, *units), replan=True)
    if works and not fabric.is_running:
        yield Step("fabric-start", "Start Fabric Manager", why, _start, replan=True)


def _start(remote: Remote) -> None:
    try:
        remote.script(_SERVICES, "start", SERVICE)
    except HostError as error:
        if type(error) is not HostError:  # the connection was lost
            raise
        message = f"Fabric Manager did not start, so CUDA cannot run: {' '.join(error.evidence[-1:])}"
        raise HostError(message, error.evidence, error.log) from error


def _install(context: Context, version: str, remote: Remote) -> None:
    """Install Fabric Manager, trying each of its package names, which differ between repositories and branches."""
    manager, packages = context.packages, context.machine.drivers.packages
    row = context.catalogue.rows("fabric_manager")[0]
    names = [name.format(branch=version.partition(".")[0]) for name in row["packages"]]
    old = list(filter(_PACKAGE.match, packages))
    failures: list[str] = []
    for _ in _with_each_source(context, remote):
        for name, versions in manager.offered(remote, *names).items():
            for exact in dict.fromkeys(offer for offer in versions if version in releases([offer])):
                try:
                    return _replace(context, remote, old, name, exact)
                except HostError as error:
                    if type(error) is not HostError:
                        raise
                    failures.append(str(error))
    raise HostError(
        f"the host has NVSwitches, and no repository has a Fabric Manager that goes with driver {version}; "
        "set driver_version to another release, which is then installed with its Fabric Manager",
        dict.fromkeys(failures),
    )


def _replace(context: Context, remote: Remote, old: list[str], name: str, version: str) -> None:
    manager = context.packages
    with linux.released(manager, remote, old):
        manager.install_beside(remote, [manager.at_version(name, version)], replacing=old)
    if context.settings["driver_hold"]:
        manager.hold(remote, [name])


def _install_nvlsm(context: Context, remote: Remote) -> None:
    manager, row = context.packages, context.catalogue.rows("fabric_manager")[0]
    if not any(manager.offered(remote, "nvlsm") for _ in _with_each_source(context, remote)):
        raise HostError("the host's NVSwitches need nvlsm, which no repository has; install it yourself")
    manager.install(remote, row["bridged"])
    linux.shell(remote, "modprobe", "ib_umad")
    linux.write_file(remote, _MODULES, "ib_umad\n")


def _with_each_source(context: Context, remote: Remote) -> Iterator[None]:
    """Yield with the host's repositories, then again with NVIDIA's added, ranked too low to replace the driver."""
    context.packages.refresh(remote)
    yield
    if (source := repository(context, "nvidia")) and (add_steps := add_repository(context, source, preferred=False)):
        for step in add_steps:
            remote.report(step.name)
            step.run(remote)
        yield
