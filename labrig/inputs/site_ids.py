"""`labrig.id`: what makes all clones of a site one site to its hosts."""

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
    return _HEADER + "".join(f"{it}\n" for it in ids or [secrets.token_hex(16)])


class SiteIds:
    """There can be several, as after a merge of two clones that each made one. New roots get the first.

    A site that has no file yet takes the ids of the roots that it has `recognised` as its own.
    """

    def __init__(self, site: Path) -> None:
        self._path = site / FILE
        self.recognised: set[str] = set()
        self.all = self._read()

    def can_settle(self) -> bool:
        return bool(self.all) or os.access(self._path.parent, os.W_OK)

    def settle(self) -> str:
        """The id for a new root. Raises OSError if the site has none and cannot be written."""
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
