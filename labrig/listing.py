"""Writes lists for messages."""

from collections.abc import Iterable, Sequence


def first_few(items: Sequence[str], shown: int) -> str:
    """Join the first `shown` items and count the rest, as in "A, B and 3 more"."""
    more = len(items) - shown
    return ", ".join(items[:shown]) + f" and {more} more" * (more > 0)


def tools_lacking(tools: Iterable[str]) -> str:
    """Say which tools a host lacks, as in "the host lacks a C compiler, CMake"."""
    return "the host lacks " + ", ".join(f"a {tool}" if tool.endswith(" compiler") else tool for tool in tools)
