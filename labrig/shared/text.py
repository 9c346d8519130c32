"""Turns the bytes of a file that a person wrote into text."""

import json


def encoding_of(start: bytes) -> str:
    """Return the encoding of a file that starts with these bytes: UTF-8, UTF-16 or UTF-32, with or without a BOM."""
    return json.detect_encoding(start)


def decode(data: bytes, errors: str = "strict") -> str:
    return data.decode(encoding_of(data), errors)
