"""Lets an index decide the versions of the packages that the catalogue gives only as a range.

An `Index` names those packages in `chooses`. Each must carry the local version label `build`, such as
`cu126`, and those in `optional` may be missing. A constraint that is a bare name pins its package to the version
that is installed first.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from labrig.shared.specs import Index

Versions = Mapping[str, str]

NO_SOLUTION = "No solution found"
"""What uv prints when the index has answered and lacks a release. A failure of the network reads otherwise."""

_NAME_AND_EXTRAS = re.compile(r"([\w.-]*)(\[.*?\])?")


class Round(NamedTuple):
    """One attempt to resolve the packages, with these versions, against every index that may have them."""

    versions: Versions
    is_locked: bool = False
    with_optional: bool = True

    def requirements(self, index: Index) -> list[str]:
        lines = []
        for line in index.requirements:
            name, with_extras = _split(line)
            if name not in index.chooses:
                lines.append(line)
            elif name in index.optional and not self.with_optional:
                continue
            elif name not in self.versions:
                lines.append(line)
            else:
                # A locked version stays even if a later catalogue has another range.
                exact = _exact_requirement(with_extras, self.versions[name], index.build)
                lines += [exact] if self.is_locked else [line, exact]
        return lines

    def constraints(self) -> list[str]:
        """Return the versions as constraints, which also bind dependencies, such as the Triton that torch needs."""
        return [f"{name}=={version}" for name, version in self.versions.items()]


def rounds(indexes: Sequence[Index], constraints: Iterable[str], locked: Versions, earlier: Versions) -> list[Round]:
    """Return the rounds to try, best first. `earlier` versions are not locked, and are kept where possible."""
    if not any(index.chooses for index in indexes):
        return [Round({})]
    optional = {name for index in indexes for name in index.optional}
    bare_names = [line for line in constraints if _split(line)[0] == line]
    if _split(indexes[-1].requirements[0])[0] in locked:
        return [Round({name: locked[name] for name in bare_names if name in locked}, True, optional <= locked.keys())]
    known = {name: version for name, version in {**earlier, **locked}.items() if name in bare_names}
    result = []
    for versions in [known, {}] if known else [{}]:
        result.append(Round(versions))
        if optional and optional.isdisjoint(versions):
            result.append(Round(versions, with_optional=False))
    return result


def pin_to_build(index: Index, lines: Sequence[str], resolve: Callable[[list[str]], Versions]) -> list[str]:
    """Return `lines` with an exact release of each package that the index chooses.

    No requirement can combine a range with a label, and a mirror or a wheelhouse can have several builds. So each
    release of another build that `resolve` picks is ruled out in turn, until `resolve` picks the right build or raises.
    """
    ruled_out: list[str] = []
    while True:
        resolved = {name: version for name, version in resolve([*lines, *ruled_out]).items() if name in index.chooses}
        wrong = [f"{name}!={version}" for name, version in resolved.items() if version.partition("+")[2] != index.build]
        if not wrong:
            releases = {name: version.partition("+")[0] for name, version in resolved.items()}
            return [*lines, *(_exact_requirement(name, release, index.build) for name, release in releases.items())]
        ruled_out += wrong


def pinned_constraints(
    constraints: Iterable[str], indexes: Sequence[Index], installed: Versions, base: Versions
) -> list[str]:
    """Return the constraints for the installs after the install from `indexes`. `base` are a lower layer's packages.

    An optional package that is missing gets a version that no index has, since any other index would supply a build
    for another GPU runtime. The label of that version tells the reader of uv's error why.
    """
    missing = {name: "0+none.for.this.build" for index in indexes for name in index.optional}
    kept = {name: base[name] for index in indexes for name in index.chooses if name in base}
    versions = {**missing, **kept, **installed}
    return [f"{line}=={versions[line]}" if line in versions else line for line in constraints]


def _exact_requirement(name: str, version: str, build: str) -> str:
    """Return an exact requirement. `===` excludes the labelled builds of a version, which `==` would match."""
    return f"{name}=={version}+{build}" if build else f"{name}==={version}"


def _split(requirement: str) -> tuple[str, str]:
    """Return the package's name without its extras, and with them."""
    match = _NAME_AND_EXTRAS.match(requirement)
    assert match
    return match[1], match[0]
