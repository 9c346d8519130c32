"""Removes escape and control codes from what tools print, since a terminal would obey them."""

import re

# Colours and titles, also as they look once an editor or a clipboard has spelt the escape out.
_ESCAPES = re.compile(
    r"(?:\x1b|\^\[|\\x1b|\\033|\\u001b|\u2190|\u241b)\[[0-?]{0,64}[@-~]|\x1b\][^\x07\x1b\n]{0,2048}|\x1b(?:\(B|\\)"
)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff]")
# Escape and control codes, bidirectional overrides, and surrogates, which no encoding can write.
_UNPRINTABLE = re.compile(
    r"\x1b\[[0-?]{0,64}[@-~]|\x1b\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """Return a message without control codes. An escape that is spelt out stays, since it is meant to be read."""
    return _UNPRINTABLE.sub("", text)


def masked(name: str) -> str:
    """Return an untrusted name on one line, with `?` for each unprintable character."""
    return "".join(letter if letter.isprintable() else "?" for letter in name)


def without_terminal_codes(text: str) -> str:
    return _CONTROLS.sub("", _ESCAPES.sub("", text))
