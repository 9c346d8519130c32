"""Installs NVIDIA's driver by the first route that the host's repositories really offer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from labrig.api import Context, HostError, Remote, Step, add_repository, linux, matches, numbers, repository

from . import nvidia_fabric as fabric
from .nvidia_routes import Route, prebuilt_modules, route_error
from .ubuntu_kernels import kernel_metapackages


def steps(context: Context, routes: Sequence[Route], old: Sequence[str]) -> tuple[Step, ...]:
    """Return the steps that install the first offered of `routes`, replacing the previous driver's `old` packages."""
    first = routes[0]
    # The checks that let a driver be replaced, such as that for Secure Boot, were made for the first route alone.
    # A vendor's repository outranks the distribution's once it is added, so there is no way back from it.
    others = [] if old else [alt for alt in routes[1:] if "repository" in alt.row or "repository" not in first.row]
    run = partial(_install_first_offered, context, [first, *others], old)
    install = Step("driver", f"Install {', '.join(_packages(context, first))}", first.why, run, replan=True)
    return (*_repository_steps(context, first), install)


def _repository_steps(context: Context, route: Route) -> tuple[Step, ...]:
    source = repository(context, route.row["repository"]) if "repository" in route.row else None
    return add_repository(context, source) if source else ()


def _versioned_packages(context: Context, route: Route) -> list[str]:
    names = list(route.row["packages"][route.modules])
    if context.machine.drivers.fabric:
        names.append(route.row["fabric_manager"].format(branch=route.branch))
    return names


def _packages(context: Context, route: Route) -> list[str]:
    pattern = route.version + ("*" if "." in route.version else ".*")
    packages = [context.packages.at_version(name, pattern) for name in _versioned_packages(context, route)]
    if modules := prebuilt_modules(context, route):
        packages += [*modules, *kernel_metapackages(context)]
    return [*packages, *route.row.get("also", ()), *(["mokutil"] if context.machine.drivers.boot.secure else [])]


def _install_first_offered(context: Context, routes: Sequence[Route], old: Sequence[str], remote: Remote) -> None:
    added, reasons = {routes[0].origin}, []
    for route in routes:
        if route.origin not in added:
            added.add(route.origin)
            for step in _repository_steps(context, route):
                remote.report(step.name)
                step.run(remote)
        try:
            offered = _resolve_version(context, remote, route)
        except HostError as error:
            if type(error) is not HostError:  # the connection was lost
                raise
            reasons.append(str(error))
            remote.report(str(error))
        else:
            if route is not routes[0]:
                remote.report(f"installing {', '.join(_packages(context, offered))} instead")
            return _install(context, remote, offered, old)
    message = f"no repository has a driver that suits the host: {reasons[0]}"
    raise HostError(message, list(dict.fromkeys(reasons))[1:])


def _resolve_version(context: Context, remote: Remote, route: Route) -> Route:
    """Return the route with a version that the repositories have, and prepare the package manager for it."""
    manager, names = context.packages, _versioned_packages(context, route)
    # A module stream decides which versions dnf offers, whereas a pinning package is named after the version chosen.
    preparations = route.row.get("before", ())
    _prepare(context, remote, route, [action for action in preparations if "{version}" not in action])
    manager.refresh(remote)
    offered = manager.offered(remote, *names)
    releases = sorted(set.intersection(*(fabric.releases(offered.get(name, ())) for name in names)), key=numbers)
    if asked := [release for release in releases if matches(release, route.version)]:
        # Some releases of a branch have no Fabric Manager, so the newest one that has it must be named.
        route = replace(route, version=asked[-1]) if context.machine.drivers.fabric else route
    elif moved := _in_another_branch(context, route, releases):
        remote.report(f"{route.origin} has moved from branch {route.branch} to {moved.branch}")
        route = moved
    else:
        found = f"; it has {', '.join(releases[-5:])}" if releases else ""
        raise HostError(f"{route.origin} does not have {' with '.join(names)} in version {route.version}{found}")
    _prepare(context, remote, route, [action for action in preparations if "{version}" in action])
    return route


def _in_another_branch(context: Context, route: Route, releases: Sequence[str]) -> Route | None:
    """Return the route on a suitable branch, if the repository moves its packages from one branch to another."""
    if not route.row.get("moves") or context.settings.pinned("driver_version"):
        return None
    routes = (replace(route, version=release.partition(".")[0]) for release in reversed(releases))
    return next((moved for moved in routes if not route_error(context, moved)), None)


def _prepare(context: Context, remote: Remote, route: Route, preparations: Sequence[str]) -> None:
    names = {"branch": route.branch, "version": route.version, "stream": "open" if route.modules == "open" else "dkms"}
    for preparation in preparations:
        context.packages.prepare(remote, preparation.format_map(names))


def _install(context: Context, remote: Remote, route: Route, old: Sequence[str]) -> None:
    manager, kernel = context.packages, context.machine.drivers.boot.next_kernel
    with linux.explaining_module_failures(remote, kernel), linux.released(manager, remote, old):
        if not prebuilt_modules(context, route):
            manager.install_headers(remote, kernel, may_upgrade=True)
        manager.swap_in(remote, _packages(context, route))
    fabric.enable(remote, fabric.PERSISTENCE)
