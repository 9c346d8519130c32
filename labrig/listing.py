"""Shortens long lists for messages."""

from collections.abc import Sequence


def first_few(items: Sequence[str], shown: int) -> str:
    """Join the first `shown` items and count the rest, as in "A, B and 3 more"."""
    more = len(items) - shown
    return ", ".join(items[:shown]) + f" and {more} more" * (more > 0)
