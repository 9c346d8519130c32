"""Reads and writes `labrig.id`, by which hosts recognise all clones of a site as one site."""

import os
import re
import secrets
from collections.abc import Iterable
from pathlib import Path

from labrig.errors import InputError
from labrig.inputs.reading import label, read_text

FILE = "labrig.id"
_HEADER = "# Written by labrig; keep it in git. A host's install root accepts only a site that lists its id here.\n"


def text_of(ids: Iterable[str] = ()) -> str:
    return _HEADER + "".join(f"{site_id}\n" for site_id in ids or [secrets.token_hex(16)])


class SiteIds:
    """The ids of a site. There can be several, as after a merge of two clones, and new roots get the first.

    A site that has no file yet takes the ids of the roots that it has `recognised` as its own.
    """

    def __init__(self, site: Path) -> None:
        self._path = site / FILE
        self.recognised: set[str] = set()
        self.all = self._read()

    def can_ensure_id(self) -> bool:
        return bool(self.all) or os.access(self._path.parent, os.W_OK)

    def ensure_id(self) -> str:
        """Return the id for a new root, creating the file if needed. Raise OSError if it cannot be written."""
        if not self._path.exists():
            with self._path.open("x", encoding="utf-8") as file:
                file.write(text_of(sorted(self.recognised)))
        self.all = self._read()
        return self.all[0]

    def _read(self) -> list[str]:
        if not self._path.exists():
            return []
        if not (ids := re.findall(r"\b[0-9a-f]{32}\b", read_text(self._path))):
            raise InputError(f"{label(self._path)}:1: expected the site's id, 32 hex digits; restore the file from git")
        return ids
