"""Limits on the size of the user's input. docs/reference/inventory.md states each. All are far above real use."""

from labrig.errors import InputError

FILE_MEGABYTES = 32
VALUES = 2_000_000
DEPTH = 100
HOSTS = 100_000
NAME_CHARACTERS = 1_000
LINE_CHARACTERS = 100_000
RENDERED_CHARACTERS = 10_000_000


class TooLarge(InputError):
    """Input that exceeds a limit. It ends validation at once, since each host would take as long to hit it again."""
