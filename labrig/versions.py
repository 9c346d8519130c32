"""Compares versions and GPU targets."""

import re
from collections.abc import Collection
from functools import cache

from packaging.specifiers import SpecifierSet


@cache
def numbers(version: str) -> tuple[int, ...]:
    """Return a version's numbers as a sort key: 7.14 is newer than 7.2, and sm_120 than sm_90."""
    return tuple(map(int, re.findall(r"\d+", version.partition("+")[0])))


def minor(version: str) -> str:
    return ".".join(version.split(".")[:2])


def matches(version: str, wanted: str | None) -> bool:
    """Return whether `version` starts with the numbers of `wanted`: 2.9 matches 2.9.1."""
    return wanted is None or numbers(version)[: len(numbers(wanted))] == numbers(wanted)


@cache
def within(version: str, specifier: str) -> bool:
    return SpecifierSet(specifier).contains(version, prereleases=True)


def runs_on(built_for: Collection[str], target: str) -> bool:
    """Return whether code built for these GPU targets runs on `target`.

    NVIDIA code also runs on the later minors of its major: sm_86 serves sm_89. AMD's target must match.
    """
    if not target.startswith("sm_"):
        return target in built_for
    major, target_minor = divmod(numbers(target)[0], 10)
    return any(f"sm_{major}{earlier}" in built_for for earlier in range(target_minor + 1))
