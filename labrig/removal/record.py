"""Decides whether each line of a host's record of additions is undone, kept, or left to the user."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from labrig.errors import HostError
from labrig.machine.system_components import BOOKKEEPING, component_records, without_component
from labrig.machine.system_packages import LISTED_KINDS, NAME, PACKAGE, listed_lines
from labrig.removal.model import Item, Removal
from labrig.systems.component_additions import UNDOABLE_ON_LINUX
from labrig.systems.package_roles import DRIVER, DRIVER_HELPERS, PLATFORM
from labrig.systems.recording import plain_name

FORMAT = 1
UNDOABLE_KINDS = ("hold", *UNDOABLE_ON_LINUX, "path", "jupyter-path", "setting")

_DRIVER_ITSELF = re.compile(r"(?!.*(pinning|firmware|container)).*(nvidia|amdgpu-dkms|cuda-drivers)")
_DRIVER_FILES = re.compile(r"/etc/(modprobe|modules-load)\.d/|/etc/dnf/modules\.d/|.*/labrig-non-free\.sources$")
_DRIVER_REASON = "part of the GPU driver; add --driver to remove it"


@dataclass(frozen=True)
class Packages:
    """A host's system packages. `chosen` were installed by name, by labrig or by a person.

    `present` includes packages of which only the configuration is left, and `installed` does not.
    `venv` is a user's virtual environment that is built on a Python package which labrig installed.
    """

    present: Collection[str]
    installed: Collection[str]
    held: Collection[str]
    chosen: Collection[str]
    removable: Callable[[Sequence[str]], list[str]]
    venv: str | None = None


def serves_driver(package: str) -> bool:
    return bool(DRIVER.match(plain_name(package)))


class Additions:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = {line: without_component(line).partition(" ")[::2] for line in lines if line}
        self.components = component_records(lines)
        self._listed = listed_lines(lines)
        if unknown := [number for number in self.names("format") if number != str(FORMAT)]:
            raise HostError(
                f"the host's record of labrig's additions has format {unknown[0]}, which needs a newer labrig"
            )

    def names(self, kind: str) -> list[str]:
        return [name for line_kind, name in self._lines.values() if line_kind == kind]

    @property
    def listed_packages(self) -> set[str]:
        """The packages that labrig installed for the `system_packages` of any root."""
        return {line.name for line in self._listed if line.kind != NAME}

    @property
    def component_packages(self) -> set[str]:
        """The packages that labrig installed for a system component."""
        return {name for record in self.components.values() for name in record.values("installed")}

    def decide(self, removal: Removal, packages: Packages, *, with_driver: bool) -> None:
        installed = [name for name in dict.fromkeys(self.names("installed")) if name in packages.present]
        # A component's package is never purged, so its configuration does not show that the package is there.
        installed = [name for name in installed if name not in self.component_packages or name in packages.installed]
        listed = [name for name in packages.installed if _is_among(name, self.listed_packages)]
        installed += [name for name in listed if name not in installed]
        unsure = [name for name in packages.present if name not in installed and self._may_have_added(name)]
        driver_reason = _DRIVER_REASON
        has_driver = any(map(DRIVER.match, [*unsure, *installed, *self.names("hold")]))
        has_driver |= any(plain_name(name) in ("dkms", "akmods") for name in packages.present)
        if with_driver:
            # A driver that turns out not to be removable must keep working, so try the decision first.
            trial = self._decide_packages(Removal(""), packages, installed, "")
            has_driver = any(map(_DRIVER_ITSELF.match, [*unsure, *trial]))
            driver_reason = "needed by a driver that labrig cannot remove" if has_driver else ""
        staying = self._decide_packages(removal, packages, installed, driver_reason if has_driver else "")
        may_hold_data = {*listed, *self.component_packages}
        removal.purge += (name for name in removal.names_to_remove("package") if name not in may_hold_data)
        for name in unsure:
            advice = "the package may have been installed before labrig needed it; remove it if nobody needs it"
            if DRIVER.match(name) and not with_driver:
                removal.keep.append(Item("package", name, _DRIVER_REASON))
            else:
                removal.by_hand.append(Item("package", name, advice))
        staying += filter(DRIVER.match, unsure)

        for line, (kind, name) in self._lines.items():
            if not self._decide_line(removal, kind, name, staying, driver_reason):
                removal.forget.append(line)

    def _decide_packages(
        self, removal: Removal, packages: Packages, installed: list[str], driver_reason: str
    ) -> list[str]:
        """Sort the installed packages into `removal`, and return the kept packages that a later removal may take."""
        our_holds = set(map(plain_name, self.names("hold")))
        named = {line.name for line in self._listed if line.kind == PACKAGE}
        reasons = {}
        for name in installed:
            plain = plain_name(name)
            if driver_reason and (DRIVER.match(plain) or DRIVER_HELPERS.match(plain) or plain in our_holds):
                reasons[name] = driver_reason
            elif packages.venv and re.match("(lib)?python3", plain):
                reasons[name] = f"the virtual environment {packages.venv} is built on it"
            elif plain in packages.held and plain not in our_holds:
                reasons[name] = "somebody has put the package on hold"
            elif plain in packages.chosen and plain not in named and not self._lists("package", name):
                reasons[name] = "somebody has since installed the package explicitly"
        relied_on = [name for name in installed if PLATFORM.match(plain_name(name))]
        wanted = [name for name in installed if name not in reasons and name not in relied_on]
        removable = packages.removable(wanted) if wanted else []
        reasons |= {name: "another installed package needs it" for name in wanted if name not in removable}
        removal.remove += (Item("package", name) for name in removable)
        removal.keep += (Item("package", name, why) for name, why in reasons.items())
        removal.by_hand += (Item("package", name, "other software may depend on it") for name in relied_on)
        return list(reasons)

    def _decide_line(self, removal: Removal, kind: str, name: str, staying: list[str], driver_reason: str) -> bool:
        """Sort one line into `removal`, and return whether the line stays in the record."""
        if kind in ("package", "found", "installed"):
            return any(_refers_to(name, package) for package in staying)
        if kind in BOOKKEEPING:
            return False
        if kind in LISTED_KINDS:
            return kind != NAME and any(_is_among(package, [name.partition(" ")[0]]) for package in staying)
        if kind == "repository":  # its files have lines of their own
            return bool(driver_reason) and name.partition(" ")[0] in self._driver_repositories()
        if kind == "installer":
            if name.endswith("_driver") and driver_reason:
                removal.keep.append(Item(kind, name, "this is the GPU driver; uninstall it in Settings > Apps"))
            else:
                how = "follow its own instructions" if name == "chocolatey" else "use Settings > Apps"
                removal.by_hand.append(Item(kind, name, f"labrig cannot uninstall it; {how}"))
            return False
        if kind not in UNDOABLE_KINDS:
            if kind != "format":
                removal.by_hand.append(Item(kind, name, "a newer labrig added this; upgrade labrig to remove it"))
            return True
        if driver_reason and (kind == "hold" or (kind == "file" and self._is_driver_file(name))):
            removal.keep.append(Item(kind, name, driver_reason))
            return True
        removal.remove.append(Item(kind, name))
        return False

    def _may_have_added(self, package: str) -> bool:
        """Return whether labrig asked for an absent package. An older or interrupted record shows no more than that."""
        is_known = self._lists("found", package) or package in self.component_packages
        return self._lists("package", package) and not is_known

    def _lists(self, kind: str, package: str) -> bool:
        return any(_refers_to(name, package) for name in self.names(kind))

    def _driver_repositories(self) -> set[str]:
        """Return the repositories marked as preferred, which labrig does only for a driver."""
        return {line.partition(" ")[0] for line in self.names("repository") if line.endswith(" True")}

    def _is_driver_file(self, path: str) -> bool:
        stem = path.rpartition("/")[2].partition(".")[0]
        # The login of a repository under dnf 5 is in variables such as labrig_nvidia_password.
        repository = re.sub(r"^labrig[-_]|_(username|password|enabled)$", "", stem)
        return bool(_DRIVER_FILES.match(path)) or repository in self._driver_repositories()


def _is_among(package: str, plain_names: Collection[str]) -> bool:
    return plain_name(package) in plain_names or package.lower() in plain_names  # Chocolatey ignores case


def _refers_to(asked: str, package: str) -> bool:
    """Return whether a recorded name refers to `package`. dnf is asked for a version as NAME-VERSION."""
    asked, package = plain_name(asked).lower(), plain_name(package).lower()
    return asked == package or fnmatchcase(asked, f"{package}-[0-9]*.*")
