"""Expands host patterns such as `ws[01:12].lab:2222`."""

import itertools
import re
import string

from labrig.errors import InputError, Origin
from labrig.inputs import bounds
from labrig.inputs.values import Text, Variable, Variables

_RANGE = re.compile(r"\[([^\]]*)\]")
_IPV6_WITH_PORT = re.compile(r"\[([^:]*:[^:]*:.*)\]:(\d+)")
_NAME_WITH_PORT = re.compile(r"((?:[^:\[\]]|\[[^\]]*\])+):(\d+)")


def expand(pattern: str, origin: Origin) -> tuple[list[str], Variables]:
    """Return the names that a pattern stands for, and `ansible_port` if it ends in a port."""
    if len(pattern) > bounds.NAME_CHARACTERS:
        raise bounds.TooLarge(f"{origin}: expected a host's name of at most {bounds.NAME_CHARACTERS:,} characters")
    port: Variables = {}
    if match := _IPV6_WITH_PORT.fullmatch(pattern) or _NAME_WITH_PORT.fullmatch(pattern):
        pattern = match[1]
        port["ansible_port"] = Variable("ansible_port", Text(match[2], int(match[2]), origin), origin)
    if "=" in pattern:  # the value may be a password, so the message does not quote it
        raise InputError(
            f"{origin}: expected a host such as ws1, followed by a plain space, before the first name=value"
        )
    pieces = _RANGE.split(pattern)
    if not pattern or not pattern.isprintable() or re.search(r"[\[\]\s,]|(?<!:):$|^-", "x".join(pieces[::2])):
        raise InputError(f"{origin}: expected a host such as ws1, ws[01:12] or ws1:2222, found {pattern!r}")
    choices: list[list[str]] = []
    max_count = bounds.HOSTS
    try:
        for index, piece in enumerate(pieces):
            choices.append(_members(piece, max_count) if index % 2 else [piece])
            max_count //= len(choices[-1])
    except ValueError as error:
        raise InputError(f"{origin}: {pattern}: {error}") from None
    return ["".join(parts) for parts in itertools.product(*choices)], port


def _members(text: str, max_count: int) -> list[str]:
    match = re.fullmatch(r"(?:(\d*):(\d+)|([a-zA-Z]):([a-zA-Z]))(?::([1-9]\d*))?", text)
    if not match:
        raise ValueError("expected a range such as [01:12], [a:f] or [0:10:2]")
    first, last, first_letter, last_letter, step = match.groups()
    if first_letter:
        letters = string.ascii_letters
        members = list(letters[letters.index(first_letter) : letters.index(last_letter) + 1 : int(step or 1)])
    else:
        width = len(first) if len(first) > 1 and first.startswith("0") else 0
        if width and len(last) != width:
            raise ValueError("expected both ends of a padded range to have the same width")
        numbers = range(int(first or 0), int(last) + 1, int(step or 1))
        members = [str(number).zfill(width) for number in numbers[: max_count + 1]]
    if not members:
        raise ValueError("the range is empty: expected its lower end first")
    if len(members) > max_count:
        raise ValueError(f"expected at most {bounds.HOSTS:,} hosts")
    return members
