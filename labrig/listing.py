"""Lists that are too long to be read out."""

from collections.abc import Sequence


def first_few(items: Sequence[str], shown: int) -> str:
    """As in "A, B and 3 more"."""
    more = len(items) - shown
    return ", ".join(items[:shown]) + f" and {more} more" * (more > 0)
