"""A log holds whatever a tool printed, and a terminal would obey some of it."""

import re

# Colours and titles, also as they look once an editor or a clipboard has spelt the escape out.
_ESCAPES = re.compile(
    r"(?:\x1b|\^\[|\\x1b|\\033|\\u001b|\u2190|\u241b)\[[0-?]{0,64}[@-~]|\x1b\][^\x07\x1b\n]{0,2048}|\x1b(?:\(B|\\)"
)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff]")
# What a terminal obeys, what turns the text around it backwards, and what no encoding can write.
_UNPRINTABLE = re.compile(
    r"\x1b\[[0-?]{0,64}[@-~]|\x1b\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """For a message, in which an escape that is spelt out is there to be read."""
    return _UNPRINTABLE.sub("", text)


def masked(name: str) -> str:
    """For a name that anybody may have chosen: on one line, with `?` for each thing that cannot be printed."""
    return "".join(letter if letter.isprintable() else "?" for letter in name)


def without_terminal_codes(text: str) -> str:
    return _CONTROLS.sub("", _ESCAPES.sub("", text))
