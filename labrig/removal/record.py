"""Decides, for each line of a host's record, whether it is undone, kept, or left to a person."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from labrig.errors import HostError
from labrig.removal.model import Item, Removal
from labrig.systems.recording import plain_name

FORMAT = 1
UNDONE = ("hold", "unit", "file", "render-member", "account", "path", "setting")

_DRIVER = re.compile(r".*(nvidia|amdgpu|firmware|dkms|akmod)|cuda-drivers|libcuda1|linux-headers|kernel-devel")
_DRIVER_ITSELF = re.compile(r"(?!.*(pinning|firmware)).*(nvidia|amdgpu-dkms|cuda-drivers)")
# What a driver needs without saying so: to build its module for the next kernel, to stay held, and to be updated.
_DRIVER_HELPERS = re.compile(
    r"(gcc|make|libc6-dev|glibc-devel|mokutil|ca-certificates|epel-release|.*-versionlock|gpg-pubkey-.*"
    r"|nvlsm|infiniband-diags)$"
)
_DRIVER_FILES = re.compile(r"/etc/(modprobe|modules-load)\.d/|/etc/dnf/modules\.d/|.*/labrig-non-free\.sources$")
# Things rely on these, and no package manager knows it.
_RELIED_ON = re.compile(
    r"(?i)linux-image-|linux-modules-(?!nvidia)|kernel(-core|-modules.*)?$|vcredist|dotnet|netfx|kb\d+$|chocolatey$"
)
_FOR_THE_DRIVER = "it serves the driver; --driver removes it"


@dataclass(frozen=True)
class Packages:
    """Those of a host. `chosen` were asked for by name, by labrig or by a person.

    `venv` is a user's virtual environment that is built on the Python among labrig's packages.
    """

    present: Collection[str]
    held: Collection[str]
    chosen: Collection[str]
    removable: Callable[[Sequence[str]], list[str]]
    venv: str | None = None


def serves_driver(package: str) -> bool:
    return bool(_DRIVER.match(plain_name(package)))


class Additions:
    def __init__(self, lines: Sequence[str]) -> None:
        self._entries = [line.partition(" ")[::2] for line in lines if line]
        if unknown := [number for number in self.names("format") if number != str(FORMAT)]:
            raise HostError(f"the record of what was added has format {unknown[0]}, which needs a newer labrig")

    def names(self, kind: str) -> list[str]:
        return [name for own, name in self._entries if own == kind]

    def decide(self, removal: Removal, packages: Packages, *, with_driver: bool) -> None:
        exact = [name for name in self.names("installed") if name in packages.present]
        unsure = [name for name in packages.present if name not in exact and self._may_have_added(name)]
        for_driver = _FOR_THE_DRIVER
        has_driver = any(map(_DRIVER.match, [*unsure, *exact, *self.names("hold")]))
        has_driver |= any(plain_name(name) in ("dkms", "akmods") for name in packages.present)
        if with_driver:
            # A driver that cannot go after all must go on working.
            trial = self._decide_packages(Removal(""), packages, exact, "")
            has_driver = any(map(_DRIVER_ITSELF.match, [*unsure, *trial]))
            for_driver = "it serves a driver that labrig cannot remove" if has_driver else ""
        staying = self._decide_packages(removal, packages, exact, for_driver if has_driver else "")
        for name in unsure:
            doubt = "labrig asked for it, but it may have been there before; remove it if nobody needs it"
            if _DRIVER.match(name) and not with_driver:
                removal.keep.append(Item("package", name, _FOR_THE_DRIVER))
            else:
                removal.by_hand.append(Item("package", name, doubt))
        staying += filter(_DRIVER.match, unsure)

        for kind, name in self._entries:
            if not self._decide_line(removal, kind, name, staying, for_driver):
                removal.settled.append(f"{kind} {name}")

    def _decide_packages(self, removal: Removal, packages: Packages, exact: list[str], for_driver: str) -> list[str]:
        """Returns those that a later removal may still take."""
        our_holds = set(map(plain_name, self.names("hold")))
        reasons = {}
        for name in exact:
            plain = plain_name(name)
            if for_driver and (_DRIVER.match(plain) or _DRIVER_HELPERS.match(plain) or plain in our_holds):
                reasons[name] = for_driver
            elif packages.venv and re.match("(lib)?python3", plain):
                reasons[name] = f"the virtual environment {packages.venv} is built on it"
            elif plain in packages.held and plain not in our_holds:
                reasons[name] = "somebody has put it on hold"
            elif plain in packages.chosen and not self._lists("package", name):
                reasons[name] = "somebody has asked for it since"
        relied_on = [name for name in exact if _RELIED_ON.match(plain_name(name))]
        wanted = [name for name in exact if name not in reasons and name not in relied_on]
        going = packages.removable(wanted) if wanted else []
        reasons |= {name: "a package that stays needs it" for name in wanted if name not in going}
        removal.remove += (Item("package", name) for name in going)
        removal.keep += (Item("package", name, why) for name, why in reasons.items())
        removal.by_hand += (Item("package", name, "other software may have come to rely on it") for name in relied_on)
        return list(reasons)

    def _decide_line(self, removal: Removal, kind: str, name: str, staying: list[str], for_driver: str) -> bool:
        """Returns whether the line stays in the record."""
        if kind in ("package", "found", "installed"):
            return any(_stands_for(name, package) for package in staying)
        if kind == "repository":  # its files have lines of their own
            return bool(for_driver) and name.partition(" ")[0] in self._driver_repositories()
        if kind == "installer":
            if name.endswith("_driver") and for_driver:
                removal.keep.append(Item(kind, name, "it is the driver; uninstall it in Settings > Apps"))
            else:
                how = "follow its own instructions" if name == "chocolatey" else "use Settings > Apps"
                removal.by_hand.append(Item(kind, name, f"labrig cannot uninstall it; {how}"))
            return False
        if kind not in UNDONE:
            if kind != "format":
                removal.by_hand.append(Item(kind, name, "only a newer labrig knows how to undo it"))
            return True
        if for_driver and (kind == "hold" or (kind == "file" and self._is_drivers_file(name))):
            removal.keep.append(Item(kind, name, for_driver))
            return True
        removal.remove.append(Item(kind, name))
        return False

    def _may_have_added(self, package: str) -> bool:
        """As in an older record, or after an install that was cut off."""
        return self._lists("package", package) and not self._lists("found", package)

    def _lists(self, kind: str, package: str) -> bool:
        return any(_stands_for(name, package) for name in self.names(kind))

    def _driver_repositories(self) -> set[str]:
        """A repository is preferred only for a driver's sake."""
        return {line.partition(" ")[0] for line in self.names("repository") if line.endswith(" True")}

    def _is_drivers_file(self, path: str) -> bool:
        stem = path.rpartition("/")[2].partition(".")[0]
        # The login of a repository under dnf 5 is in variables such as labrig_nvidia_password.
        repository = re.sub(r"^labrig[-_]|_(username|password|enabled)$", "", stem)
        return bool(_DRIVER_FILES.match(path)) or repository in self._driver_repositories()


def _stands_for(asked: str, package: str) -> bool:
    """dnf is asked for a version as NAME-VERSION."""
    asked, package = plain_name(asked).lower(), plain_name(package).lower()
    return asked == package or fnmatchcase(asked, f"{package}-[0-9]*.*")
