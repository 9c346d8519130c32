"""The parts of the manual that are generated from the command line, the settings' schema and the catalogue."""

from pathlib import Path

from labrig.cli import load_commands
from labrig.doctor.conditions import CONDITIONS
from labrig.site.site import Site
from tools.reference.commands import commands
from tools.reference.compatibility import compatibility
from tools.reference.markdown import table
from tools.reference.settings import settings

ROOT = Path(__file__).resolve().parents[2]
MARK = "<!-- The rest of this page is written by tools/reference. -->\n"


def pages() -> dict[str, str]:
    """Return the text of each page that has a generated part, by the page's path."""
    site = Site(ROOT)
    conditions = [(f"`{name}`", condition.meaning) for name, condition in CONDITIONS.items()]
    generated = {
        "docs/reference/commands.md": commands(load_commands()),
        "docs/reference/settings.md": settings(site),
        "docs/reference/compatibility.md": compatibility(site.catalogue),
        "docs/reference/doctor.md": f"\n## Conditions\n\n{table(('Name', 'Holds if'), conditions)}",
    }
    return {name: (ROOT / name).read_text("utf-8").partition(MARK)[0] + MARK + text for name, text in generated.items()}
