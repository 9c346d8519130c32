"""The folder of a bundle. Wheels that users have put there are never removed."""

from collections.abc import Container, Mapping
from contextlib import suppress
from pathlib import Path

from labrig.errors import HostError
from labrig.fetch.downloads import download
from labrig.fetch.indexes import File
from labrig.inputs.manifest import Manifest
from labrig.output import console
from labrig.shared.digest import sha256_of
from labrig.shared.records import BundledFile


class Wheelhouse:
    def __init__(self, folder: Path) -> None:
        self.folder, self.manifest = folder, Manifest(folder)
        self._verified: dict[str, str] = {}
        self._added: set[str] = set()

    def discard_damaged(self, locked: Container[str]) -> None:
        """Delete fetched files whose hash has changed, before uv sees them. A `locked` hash is deliberate."""
        for name, path in self._fetched().items():
            if (sha256 := sha256_of(path)) == self.manifest.files[name]["sha256"] or sha256 in locked:
                self._verified[name] = sha256
            else:
                console.line(f"{name} is damaged, and is discarded")
                path.unlink()

    def add(self, file: File, proxy: Mapping[str, str], locked: Container[str] = ()) -> str:
        """Fetch `file` unless the folder has it, and return its name."""
        path, record = self.folder / file.name, self.manifest.files.get(file.name, {})
        sha256 = self._verified.get(file.name) or (sha256_of(path) if path.is_file() else "")
        is_fetched = record.get("fetched", False) and record["sha256"] == sha256
        # Two indexes can have different files of one name, so any file with a locked hash is accepted.
        if sha256 != file.sha256 and sha256 not in locked:
            if file.name in self._added or (sha256 and not is_fetched):
                remedy = "move the existing file away, or make a separate bundle for this host"
                raise HostError(f"the bundle's folder already has another file named {file.name}", [remedy])
            console.line(f"downloading {file.name}")
            download(file.url, path, file.sha256, proxy)
            sha256, is_fetched = file.sha256, True
        self._verified[file.name] = sha256
        self._added.add(file.name)
        if record != (listed := BundledFile(sha256=sha256, fetched=is_fetched)):
            self.manifest.files[file.name] = listed
            self.manifest.write()
        return file.name

    def discard_unused(self) -> None:
        """Delete the fetched files that no host uses. Hosts from earlier runs keep their files."""
        used = {name for host in self.manifest.hosts.values() for name in host["files"]}
        for name, path in self._fetched().items():
            if name not in used:
                path.unlink()
                with suppress(OSError):
                    path.parent.rmdir()
        self.manifest.files = {name: record for name, record in self.manifest.files.items() if name in used}
        self.manifest.write()

    def _fetched(self) -> dict[str, Path]:
        paths = {name: self.folder / name for name, record in self.manifest.files.items() if record.get("fetched")}
        return {
            name: path for name, path in paths.items() if path.is_file() and path.resolve().is_relative_to(self.folder)
        }
