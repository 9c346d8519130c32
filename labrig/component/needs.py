"""What an environment's Python packages need of the packages that a component installs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from labrig.inputs.wanted import Wanted

BY = "by"
"""In an answer about needs, the key for the releases that have the needs. Each other key is a package."""


class Need(NamedTuple):
    """The versions of a package that another needs. If it `may_yield`, an older release of the other may do without."""

    specifier: str
    reason: str
    may_yield: bool = False


@dataclass(frozen=True)
class Question:
    """A question about the `wanted` packages that only an index can answer.

    `packages` are those that components install, each with a specifier if it is pinned. The `earlier` versions of the
    other packages are kept where they fit.
    """

    wanted: Wanted
    packages: Mapping[str, str]
    python: str
    earlier: Mapping[str, str]
