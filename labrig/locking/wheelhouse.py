"""The folder that a bundle is made in. People may keep wheels of their own there, and those are never removed."""

from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from pathlib import Path

from labrig.errors import HostError
from labrig.fetch.downloads import download
from labrig.inputs.manifest import Manifest
from labrig.locking.index import File
from labrig.shared.digest import sha256_of
from labrig.shared.records import BundledFile


class Wheelhouse:
    def __init__(self, folder: Path, report: Callable[[str], None]) -> None:
        self.folder, self.manifest, self._say = folder, Manifest(folder), report
        self._whole: dict[str, str] = {}
        self._placed: set[str] = set()

    def discard_damaged(self, locked: Container[str]) -> None:
        """Before uv looks in the folder. A file whose hash is `locked` was replaced on purpose."""
        for name, path in self._fetched().items():
            if (found := sha256_of(path)) == self.manifest.files[name]["sha256"] or found in locked:
                self._whole[name] = found
            else:
                self._say(f"{name} is damaged, and is discarded")
                path.unlink()

    def place(self, file: File, proxy: Mapping[str, str], locked: Container[str] = ()) -> str:
        """Two indexes can have different files of one name. One that is `locked` does as well as the other."""
        path, entry = self.folder / file.name, self.manifest.files.get(file.name, {})
        found = self._whole.get(file.name) or (sha256_of(path) if path.is_file() else "")
        is_fetched = entry.get("fetched", False) and entry["sha256"] == found
        if found != file.sha256 and found not in locked:
            if file.name in self._placed or (found and not is_fetched):
                remedy = "take the one that is there away, or give this host a bundle of its own"
                raise HostError(f"the folder has another file named {file.name}", [remedy])
            self._say(f"fetching {file.name}")
            download(file.url, path, file.sha256, proxy)
            found, is_fetched = file.sha256, True
        self._whole[file.name] = found
        self._placed.add(file.name)
        if entry != (listed := BundledFile(sha256=found, fetched=is_fetched)):
            self.manifest.files[file.name] = listed
            self.manifest.write()
        return file.name

    def discard_unused(self) -> None:
        """Hosts that an earlier run bundled for keep their files."""
        used = {name for host in self.manifest.hosts.values() for name in host["files"]}
        for name, path in self._fetched().items():
            if name not in used:
                path.unlink()
                with suppress(OSError):
                    path.parent.rmdir()
        self.manifest.files = {name: entry for name, entry in self.manifest.files.items() if name in used}
        self.manifest.write()

    def _fetched(self) -> dict[str, Path]:
        paths = {name: self.folder / name for name, entry in self.manifest.files.items() if entry.get("fetched")}
        return {name: it for name, it in paths.items() if it.is_file() and it.resolve().is_relative_to(self.folder)}
