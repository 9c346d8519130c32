"""What the probe saw in a folder that the settings name as an install to adopt."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from labrig.versions import numbers

_TORCH = re.compile(r"package=(?P<path>.+)/torch-(?P<version>\d[\w.+]{0,80})\.dist-info", re.ASCII)


@dataclass(frozen=True)
class Adoptable:
    """The contents of a folder to adopt.

    `paths` has the paths of the catalogue's layouts that exist, each with the minor version of its Python, if any. The
    `embedded` paths are whole Pythons, and the others are venvs. `is_hidden` means that the probe may not look in the
    folder. `torch_versions` has the version of torch in each Python that has torch, such as 2.9.1+cu130.
    """

    exists: bool = False
    is_hidden: bool = False
    is_owned_by_root: bool = False
    paths: Mapping[str, str] = field(default_factory=dict)
    embedded: frozenset[str] = frozenset()
    torch_versions: Mapping[str, str] = field(default_factory=dict)


def parse_adoptable(lines: list[str]) -> Adoptable:
    matches = list(filter(None, (re.fullmatch(r"([^|]+)\|(3\.\d+|)(\|embedded)?", line) for line in lines)))
    paths, embedded = {match[1]: match[2] for match in matches}, frozenset(match[1] for match in matches if match[3])
    dist_infos = sorted(filter(None, map(_TORCH.fullmatch, lines)), key=lambda match: numbers(match["version"]))
    # The newest version wins, where an update has left two records.
    torch_versions = {match["path"]: match["version"] for match in dist_infos}
    return Adoptable("exists" in lines, "hidden" in lines, "owner=root" in lines, paths, embedded, torch_versions)
