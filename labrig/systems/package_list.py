"""Installs and removes the packages of one install root's `system_packages`, and keeps the record of them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from labrig.errors import HostError
from labrig.machine.system_packages import DEPENDENCY, NAME, PACKAGE, ListedLine, SystemPackages
from labrig.systems import package_roles as roles
from labrig.systems.base import System
from labrig.systems.recording import plain_name
from labrig.work.steps import Remote

_RELIED_ON = (roles.DRIVER, roles.DRIVER_HELPERS, roles.PLATFORM, roles.PYTHON, roles.TOOLKIT)


@dataclass(frozen=True)
class Unneeded:
    """The packages that can go, in order, the reason that each other package stays, and the record's obsolete lines."""

    remove: list[str]
    keep: dict[str, str]
    forget: list[str]


@dataclass(frozen=True)
class PackageList:
    """The names that `root` lists now."""

    system: System
    root: str
    names: Sequence[str]

    @property
    def _state(self) -> SystemPackages:
        return self.system.machine.system_packages

    @property
    def missing(self) -> list[str]:
        return [name for name in self.names if name not in self._state.providers]

    @property
    def dropped(self) -> list[str]:
        return [name for name in self._state.names_listed_by(self.root) if name not in self.names]

    @property
    def unrecorded(self) -> list[str]:
        """The names whose package labrig installed for something else: as a dependency, or for another root."""
        state = self._state
        recorded, installed = state.names_listed_by(self.root), state.installed_for(None)
        return [name for name in self.names if name not in recorded and state.providing([name]) & installed]

    def may_remove(self, name: str) -> bool:
        """Return whether a dropped name's package goes, unless the package manager knows of a need for it."""
        own = self._state.providing([name]) & self._state.installed_for(self.root)
        return any(not self._why_keep(package) for package in own)

    def record_names(self, remote: Remote, names: Iterable[str]) -> None:
        self._record(remote, [ListedLine(NAME, name, self.root) for name in names])

    def install_on_linux(self, remote: Remote) -> None:
        manager, names = self.system.packages, self.missing
        assert manager
        manager.make_ready(remote)
        chosen = self._candidates(remote, names)
        added, lost = manager.preview(remote, names)
        if lost and self.dropped and set(lost) <= self._state.installed_for(self.root):
            self.remove_unneeded(remote)  # the list has swapped a package for a package that conflicts with it
            added, lost = manager.preview(remote, names)
        if lost:
            raise HostError(
                f"installing {', '.join(names)} would remove {', '.join(lost)}; "
                "remove the conflicting packages yourself, or change system_packages"
            )

        def lines_of(packages: Iterable[str]) -> list[ListedLine]:
            return [ListedLine(PACKAGE if name in chosen else DEPENDENCY, name, self.root) for name in sorted(packages)]

        # Recorded beforehand, so that the packages are known to be labrig's even if the connection is lost.
        before = self._present(remote).keys()
        expected = lines_of({*added, *chosen} - before)
        name_lines = [ListedLine(NAME, name, self.root) for name in names]
        self._record(remote, [*name_lines, *expected])

        def correct_record() -> None:
            new = self._present(remote).keys() - before
            if not added:
                self._record(remote, lines_of(new))
            unfulfilled = [line for line in expected if line.name not in new] + ([] if new else name_lines)
            self._forget(remote, [str(line) for line in unfulfilled if line not in self._state.lines])

        try:
            manager.add(remote, names)
        except HostError:
            with suppress(HostError):  # a failed install can leave packages behind too
                correct_record()
            raise
        correct_record()

    def unneeded(self, remote: Remote) -> Unneeded:
        """Return what can go of the packages that labrig installed for this install root's list. Nothing is changed."""
        present, own = self._present(remote), self._state.installed_for(self.root)
        claims = [line.partition(" ") for line in self._packages(remote, "claimed").splitlines()]
        held, chosen = ({self._plain(name) for of, _, name in claims if of == kind} for kind in ("held", "chosen"))
        keep = {}
        for name in sorted(own & present.keys()):
            if name in held:
                keep[name] = "somebody has put the package on hold"
            elif name in chosen and not self._is_named(name):
                keep[name] = "somebody has since installed the package explicitly"
            elif why := self._why_keep(name):
                keep[name] = why
        free = [name for name in sorted(own & present.keys()) if name not in keep]
        remove = self._packages(remote, "removable", *(present[name] for name in free)).split() if free else []
        keep |= {name: "another installed package needs it" for name in free if present[name] not in remove}
        lines = (line for line in self._state.lines if line.root == self.root)
        obsolete = (line for line in lines if line.name not in (self.names if line.kind == NAME else keep))
        return Unneeded(remove, keep, list(map(str, obsolete)))

    def remove_unneeded(self, remote: Remote) -> None:
        unneeded = self.unneeded(remote)
        for package in sorted(self._state.providing(self.dropped)):
            if package not in map(self._plain, unneeded.remove):
                remote.report(
                    f"{package} stays: {unneeded.keep.get(package, 'labrig did not install it for this install root')}"
                )
        if unneeded.remove:
            remote.report(f"removing {', '.join(map(self._plain, unneeded.remove))}")
            if self.system.packages:
                self.system.packages.remove(remote, unneeded.remove)
            elif "@reboot" in self._packages(remote, "remove", *unneeded.remove):
                remote.report("an uninstaller has asked for a reboot, so reboot the host when you can")
        self._forget(remote, unneeded.forget)

    def _why_keep(self, package: str) -> str | None:
        state, catalogue, manager = self._state, self.system.catalogue, self.system.manager_name or ""
        if package in state.providing(self.names):
            return "system_packages lists it"
        for line in state.lines:
            if line.kind == NAME and line.root != self.root and package in state.providing([line.name]):
                return f"{line.root} lists it too"
        tools = {*roles.tool_packages(catalogue, manager), *map(self._plain, state.asked)}
        if package in tools | state.providing(tools) or any(pattern.match(package) for pattern in _RELIED_ON):
            return "labrig, the driver or the system may rely on it"
        if not self._is_named(package) and package in state.providing(roles.library_packages(catalogue)):
            return "Python packages may load it"
        return None

    def _is_named(self, package: str) -> bool:
        return ListedLine(PACKAGE, package, self.root) in self._state.lines

    def _candidates(self, remote: Remote, names: Sequence[str]) -> set[str]:
        """Return the packages that the names can stand for. Fail for a name that stands for none, or is ambiguous."""
        offers = [line.split() for line in self._packages(remote, "candidates", *names).splitlines()]
        found = {name: sorted({words[-1] for words in offers if words[:1] == [name]}) for name in names}
        manager = self.system.manager_name
        if unknown := [name for name in names if not found[name]]:
            raise HostError(f"{manager} has no package named {', '.join(unknown)}; correct system_packages")
        for name, packages in found.items():
            if manager == "apt" and name not in packages and len(packages) > 1:  # dnf chooses by itself
                raise HostError(f"{name} is a virtual package; in system_packages, name one of {', '.join(packages)}")
        return {package for name in names for package in ([name] if name in found[name] else found[name])}

    def _present(self, remote: Remote) -> Mapping[str, str]:
        """Return the package manager's name of each installed package, by its plain name."""
        return {self._plain(name): name for name in self._packages(remote, "present").split()}

    def _plain(self, package: str) -> str:
        return package.lower() if self.system.machine.windows else plain_name(package)

    def _record(self, remote: Remote, lines: Sequence[ListedLine]) -> None:
        for kind in dict.fromkeys(line.kind for line in lines):
            entries = (f"{line.name} {line.root}" for line in lines if line.kind == kind)
            remote.script(self.system.script("record"), kind, *entries)

    def _forget(self, remote: Remote, lines: Collection[str]) -> None:
        if lines:
            remote.script(self.system.script("record"), "--forget", *lines)

    def _packages(self, remote: Remote, verb: str, *names: str) -> str:
        return remote.script(self.system.script("packages"), verb, *names)
