"""Chooses between Podman and Docker, and installs what the chosen runtime lacks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from labrig.api import Context, Refusal, Remote, Row, Step, Unsuitable, numbers

PODMAN, DOCKER = "podman", "docker"
TITLES = {PODMAN: "Podman", DOCKER: "Docker"}

_PROGRAMS = "podman dockerd docker newuidmap pasta slirp4netns crun nvidia-ctk nvidia-container-runtime-hook"
_WITH_SBIN = "PATH=$PATH:/usr/sbin"
_FOUND = f"{_WITH_SBIN}; for name in {_PROGRAMS}; do command -v $name; done; ls -d /run/systemd/system"
# `podman --version` does not open the account's storage, as `podman version` would.
_VERSIONS = f"{_WITH_SBIN}; podman --version; dockerd --version; nvidia-ctk --version"
COMMANDS = (_FOUND, _VERSIONS)

_VERSION_LINES = {PODMAN: "podman version", DOCKER: "Docker version", "toolkit": "NVIDIA Container Toolkit CLI version"}
_FIRST_PODMAN_WITH_CDI, _FIRST_PODMAN_WITH_PASTA = (4, 1), (5,)


@dataclass(frozen=True)
class Runtime:
    """The chosen runtime. `row` has its packages, and is None if the host has the runtime already."""

    name: str
    version: str | None
    row: Row | None = None


def has(context: Context, program: str) -> bool:
    return any(path.endswith(f"/{program}") for path in context.output_of(_FOUND).splitlines())


def has_systemd(context: Context) -> bool:
    return context.machine.described or "/run/systemd/system" in context.output_of(_FOUND).splitlines()


def version_of(context: Context, name: str) -> str | None:
    found = re.search(rf"^{_VERSION_LINES[name]} (\d+(\.\d+)*)", context.output_of(_VERSIONS), re.MULTILINE)
    return found[1] if found else None


def choose_runtime(context: Context, earlier: str | None) -> Runtime:
    """Return the runtime of the settings. `auto` keeps labrig's `earlier` choice, or else a runtime that is there."""
    if asked := context.settings.pinned("container_runtime"):
        return _runtime(context, asked)
    present = [name for name in (PODMAN, DOCKER) if version_of(context, name)]
    names = sorted(present, key=lambda name: name != earlier) or [PODMAN, DOCKER]
    reasons = []
    for name in names:
        try:
            return _runtime(context, name)
        except Unsuitable as reason:
            reasons.append(reason)
    raise reasons[0]


def _runtime(context: Context, name: str) -> Runtime:
    version = version_of(context, name)
    row = None if version else _row(context, name)
    expected = row.get("version") if row else version
    if name == PODMAN and context.vendor == "nvidia" and expected and numbers(expected) < _FIRST_PODMAN_WITH_CDI:
        message = f"Podman {expected} cannot give a container an NVIDIA GPU, which needs Podman 4.1"
        raise Unsuitable("podman-too-old", message, "install a newer Podman, or set container_runtime: docker")
    return Runtime(name, version, row)


def _row(context: Context, name: str) -> Row:
    title, system = TITLES[name], context.system
    if name == DOCKER and has(context, "docker"):
        message = "the host's docker command comes without dockerd, as with Docker Desktop, a snap or podman-docker"
        remedy = "set container_runtime: podman, or replace that command with Docker Engine"
        raise Unsuitable("foreign-docker", message, remedy)
    if not system.manager_name:
        raise _cannot_install(context, [title])
    for row in context.catalogue.rows("container_runtimes", name=name, manager=system.manager_name):
        if system.base in row.get("systems", [system.base]):
            return row
    remedy = f"install {title} from its vendor's repository, and labrig will keep it; or set container_runtime: auto"
    raise Unsuitable("no-runtime-package", f"{context.machine.release} has no package of {title}", remedy)


def install_steps(context: Context, runtime: Runtime, toolkit: Sequence[str]) -> list[Step]:
    """Return the step that installs the runtime, or the helpers that it lacks, along with the `toolkit` packages."""
    manager, extras = context.system.manager_name or "apt", runtime.row["extras"] if runtime.row else ()
    helpers = [] if runtime.row else [name for name in _helpers(context, runtime) if not has(context, name)]
    rows = [context.catalogue.rows("container_helpers", command=name)[0] for name in helpers]
    if not (packages := [*(runtime.row["packages"] if runtime.row else (row[manager] for row in rows)), *toolkit]):
        return []
    if context.cannot_install:
        raise _cannot_install(context, packages)

    def run(remote: Remote) -> None:
        if extras:
            context.packages.refresh(remote)
        context.packages.install(remote, [*packages, *(context.packages.offered(remote, *extras) if extras else ())])

    lacking = [TITLES[runtime.name]] if runtime.row else helpers
    lacking += ["NVIDIA's container toolkit"] if toolkit else []
    why = f"the host lacks {', '.join(lacking)}"
    return [Step(f"containers-{' '.join(packages)}", f"Install {', '.join(packages)}", why, run, replan=True)]


def _helpers(context: Context, runtime: Runtime) -> list[str]:
    if runtime.name == DOCKER:
        return ["docker"]
    network = "pasta" if numbers(runtime.version or "0") >= _FIRST_PODMAN_WITH_PASTA else "slirp4netns"
    # Only crun can keep a user's membership of the render group inside a container.
    return ["newuidmap", network, *(["crun"] if context.vendor not in ("cpu", "nvidia") else [])]


def _cannot_install(context: Context, missing: Sequence[str]) -> Refusal:
    message = f"the host lacks {', '.join(missing)}, and {context.cannot_install}"
    return Unsuitable("missing-tools", message, "install the missing software by hand, then deploy again")
