"""Tells the location of an archive from that of a git repository."""

import re

_ARCHIVE = re.compile(r"\.(tar(\.(gz|bz2|xz|zst))?|tgz|zip|whl)$")


def is_archive(location: str) -> bool:
    return bool(_ARCHIVE.search(location.partition("?")[0]))
