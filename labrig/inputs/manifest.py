"""What `labrig bundle` has put in a wheelhouse."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from labrig.errors import InputError, NewerFormat
from labrig.inputs.reading import label, read_text
from labrig.shared.paths import MANIFEST
from labrig.shared.records import BUNDLE_FORMAT, BundledFile, BundleRecord
from labrig.shared.url_tokens import masked

BUILDS, SOURCES = "builds", "sources"


class Manifest:
    """The index of a wheelhouse.

    `files` is keyed by path in the folder. `hosts` says what each host was bundled for, and what it lacks.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / MANIFEST
        self.files: dict[str, BundledFile] = {}
        self.hosts: dict[str, dict[str, Any]] = {}
        self.branches: list[dict[str, Any]] = []
        if self.path.exists():
            self._read()

    def commit_of(self, asked: Mapping[str, str]) -> str | None:
        return next((branch["commit"] for branch in self.branches if masked(branch["asked"]) == masked(asked)), None)

    def note_commit(self, asked: Mapping[str, str], commit: str) -> None:
        others = [branch for branch in self.branches if masked(branch["asked"]) != masked(asked)]
        self.branches = [*others, {"asked": masked(asked), "commit": commit}]

    def write(self) -> None:
        document = BundleRecord(format=BUNDLE_FORMAT, hosts=self.hosts, branches=self.branches, files=self.files)
        temporary = self.path.with_name(f".{self.path.name}.draft")
        temporary.write_text(json.dumps(document, indent=1, sort_keys=True) + "\n", encoding="utf-8")
        temporary.replace(self.path)

    def _read(self) -> None:
        try:
            document: BundleRecord = json.loads(read_text(self.path))
            if document["format"] > BUNDLE_FORMAT:
                raise NewerFormat(label(self.path), document["format"], BUNDLE_FORMAT)
            self.files, self.hosts = dict(document["files"]), dict(document["hosts"])
            self.branches = list(document["branches"])
        except (KeyError, TypeError, ValueError):
            raise InputError(
                f"{label(self.path)}: not a manifest that labrig wrote; delete the file and run `labrig bundle` again"
            ) from None
