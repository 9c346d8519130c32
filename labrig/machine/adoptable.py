"""What the probe saw in a folder that the settings name as an install to adopt."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from labrig.machine.sections import Sections
from labrig.versions import numbers

_TORCH = re.compile(r"package=(?P<place>.+)/torch-(?P<version>\d[\w.+]{0,80})\.dist-info", re.ASCII)


@dataclass(frozen=True)
class Adoptable:
    """`places` are those of the catalogue's layouts that exist, each with the minor version of its Python, if any.

    The `embedded` ones are whole Pythons, and the others venvs. A folder `is_hidden` if the probe may not look in it.
    `torches` has the version of torch in each Python that has one, such as 2.9.1+cu130.
    """

    exists: bool = False
    is_hidden: bool = False
    is_roots: bool = False
    places: Mapping[str, str] = field(default_factory=dict)
    embedded: frozenset[str] = frozenset()
    torches: Mapping[str, str] = field(default_factory=dict)


def parse_adoptable(sections: Sections) -> dict[str, Adoptable]:
    return {section.subject: _adoptable(section.lines) for section in sections.all("adoptable")}


def _adoptable(lines: list[str]) -> Adoptable:
    found = list(filter(None, (re.fullmatch(r"([^|]+)\|(3\.\d+|)(\|embedded)?", line) for line in lines)))
    places, embedded = {it[1]: it[2] for it in found}, frozenset(it[1] for it in found if it[3])
    records = sorted(filter(None, map(_TORCH.fullmatch, lines)), key=lambda it: numbers(it["version"]))
    torches = {it["place"]: it["version"] for it in records}  # the newest, where an update has left two records
    return Adoptable("exists" in lines, "hidden" in lines, "owner=root" in lines, places, embedded, torches)
