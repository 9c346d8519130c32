"""What the probe reports about Jupyter and Lmod, and about the files that labrig has published for them."""

from dataclasses import dataclass

from labrig.machine.installation import Installation
from labrig.machine.sections import Sections
from labrig.machine.state_files import StateFile
from labrig.shared.publishing import PUBLISHED

JUPYTER_COMMANDS = ("jupyter", "jupyterhub", "jupyter-lab")
LITTLEST_JUPYTERHUB = "/opt/tljh"


@dataclass(frozen=True)
class Lmod:
    """An installed Lmod. `folder` is where it looks for the machine's own modules, or empty if that is not known."""

    folder: str


def parse_lmod(sections: Sections) -> Lmod | None:
    return Lmod(sections.one("lmod").text) if sections.has("lmod") else None


def published_in(installation: Installation) -> dict[str, StateFile]:
    """Return the state file of each environment that has published files."""
    states = installation.state_files.items()
    return {name.removeprefix(PUBLISHED): state for name, state in states if name.startswith(PUBLISHED)}
