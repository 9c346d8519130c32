"""Records what a system component adds to a Linux host as that component's, and undoes those additions."""

from collections.abc import Iterable
from typing import Any, cast

from labrig.errors import Deferred
from labrig.machine.system_components import PREFIX, ROOT, USED_BY, ComponentRecord
from labrig.systems.base import System
from labrig.systems.package_roles import tool_packages
from labrig.systems.recording import plain_name
from labrig.work.steps import Remote

UNDOABLE_ON_LINUX = ("unit", "file", "render-member", "docker-member", "account")
"""The kinds of line that undo.sh takes, in the order in which they are undone."""

_RECORD, _FORGET = "linux/record.sh", "--forget"
_PACKAGE_KINDS = ("package", "found", "installed")


class _ComponentRemote:
    def __init__(self, remote: Remote, component: str) -> None:
        self._remote, self._prefix = remote, f"{PREFIX} {component} "

    def script(self, name: str, *arguments: str) -> str:
        if name == _RECORD:
            kind, *rest = arguments
            is_forgetting = kind == _FORGET
            arguments = (
                (kind, *(self._prefix + line for line in rest)) if is_forgetting else (self._prefix + kind, *rest)
            )
        return self._remote.script(name, *arguments)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._remote, name)


def recording_for(component: str, remote: Remote) -> Remote:
    """Return a host on which each line that is recorded, by whatever helper, belongs to this component."""
    return cast(Remote, _ComponentRemote(remote, component))


def forget_lines(remote: Remote, record: ComponentRecord, entries: Iterable[tuple[str, str]]) -> None:
    if lines := [record.line(*entry) for entry in entries]:
        remote.script(_RECORD, _FORGET, *lines)


def users_of(remote: Remote, record: ComponentRecord) -> list[str]:
    """Return a sentence for each running process that shows the component in use."""
    programs = record.values(USED_BY)
    lines = remote.script("linux/processes.sh", *programs).splitlines() if programs else []
    return [f"process {pid} of {user} uses {record.name}" for pid, _, user in (line.partition(" ") for line in lines)]


def remove_component(system: System, record: ComponentRecord, root: str, remote: Remote) -> None:
    """Undo a component's additions, unless another root wants the component. Its packages are not purged."""
    if record.roots != [root]:
        forget_lines(remote, record, [(ROOT, root)])
        return
    unneeded, needed = _sort_packages(system, record, remote)
    # Otherwise a member could stay root by leaving a container running.
    if members := record.values("docker-member"):
        remote.script("linux/undo.sh", "docker-member", *members)
    # Removing a unit reloads systemd, which can take the GPUs from running containers.
    if (unneeded or record.values("unit")) and (users := users_of(remote, record)):
        raise Deferred(f"{record.name} is in use, so its packages and systemd units are not removed yet", users)
    for kind in UNDOABLE_ON_LINUX:
        if names := record.values(kind):
            remote.script("linux/undo.sh", kind, *names)
    if unneeded and system.packages:
        remote.report(f"removing {', '.join(map(plain_name, unneeded))}")
        system.packages.remove(remote, unneeded)
    if needed:  # their lines stay too, for `labrig remove`
        remote.report(f"keeping {', '.join(sorted(needed))}, which something else needs")
    undone = [
        (kind, name) for kind, name in record.entries if not (kind in _PACKAGE_KINDS and plain_name(name) in needed)
    ]
    forget_lines(remote, record, undone)


def _sort_packages(system: System, record: ComponentRecord, remote: Remote) -> tuple[list[str], set[str]]:
    """Return the component's packages that can go, and the plain names of those that must stay."""

    def ask(verb: str, *names: str) -> list[str]:
        return remote.script("linux/packages.sh", verb, *names).splitlines()

    if not record.values("installed"):
        return [], set()
    own = sorted(set(record.values("installed")).intersection(ask("present")))
    state, asked = system.machine.system_packages, set(map(plain_name, record.values("package")))
    claims = [(claim, plain_name(name)) for claim, _, name in (line.partition(" ") for line in ask("claimed"))]
    wanted = {name for claim, name in claims if claim == "held" or name not in asked}
    wanted |= {*map(plain_name, state.asked), *state.providing(state.providers)}
    wanted |= tool_packages(system.catalogue, system.manager_name or "")
    for other in state.components.values():
        wanted |= set(map(plain_name, other.values("package"))) if other.name != record.name and other.roots else set()
    free = [name for name in own if plain_name(name) not in wanted]
    unneeded = ask("removable", *free) if free else []
    return unneeded, set(map(plain_name, own)) - set(map(plain_name, unneeded))
