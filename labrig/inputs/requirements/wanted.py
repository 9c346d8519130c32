"""Combines the settings that name an environment's Python packages."""

from dataclasses import dataclass

from labrig.inputs.settings import Settings
from labrig.shared.requirements import package_of


@dataclass(frozen=True)
class Wanted:
    lines: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(map(package_of, self.lines)))


def wanted_packages(settings: Settings) -> Wanted:
    return Wanted((*settings["python_packages"], *settings["python_packages_extra"]))
