"""The fleet's builds and wheels, in a folder on the controller that several administrators may share.

Each build is one file, `NAME.SHA256.tar.gz`, put in place by a rename. So there is no index that could go
stale, and no lock to wait for.
"""

from __future__ import annotations

import os
import stat
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from labrig.errors import HostError
from labrig.inputs.manifest import BUILDS
from labrig.inputs.settings import Settings, local_path
from labrig.shared.digest import sha256_of

_SUFFIX = ".tar.gz"
_ANY_HASH = "[0-9a-f]" * 64
_ABANDONED_DRAFT_SECONDS = 24 * 3600


class CachedBuild(NamedTuple):
    path: Path
    sha256: str


class BuildCache:
    """A size-limited folder of builds. A wheelhouse's `bundled` builds are used too, but never changed."""

    def __init__(self, folder: Path, gigabytes: float, bundled: Path | None = None) -> None:
        self.folder, self._limit, self._bundled = folder, gigabytes * 2**30, bundled
        self._opened_at = time.time()
        self._damaged: set[Path] = set()

    @classmethod
    def of(cls, site: Path, settings: Settings) -> BuildCache:
        default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "labrig", "builds")
        bundled = local_path(site, settings["wheelhouse"]) / BUILDS if settings["wheelhouse"] else None
        return cls(local_path(site, settings["build_cache"] or str(default)), settings["build_cache_gb"], bundled)

    def __contains__(self, artefact: object) -> bool:
        return bool(self._files(str(artefact), self.folder, self._bundled))

    def get_verified(self, artefact: str, report: Callable[[str], None]) -> CachedBuild | None:
        """Return the cached build if its content has the hash in its name. Discard a damaged build."""
        for path in self._files(artefact, self.folder, self._bundled):
            is_in_cache = path.parent == self.folder
            build = CachedBuild(path, path.name.removesuffix(_SUFFIX).rpartition(".")[2])
            with suppress(OSError):
                if sha256_of(path) == build.sha256:
                    if is_in_cache:
                        with suppress(OSError):
                            os.utime(path)  # `trim` evicts by modification time
                    return build
            report(f"{path} is damaged, and is {'discarded' if is_in_cache else 'not used'}")
            self._damaged.add(path)
            if is_in_cache:
                with suppress(OSError):
                    path.unlink()
        return None

    def add(self, artefact: str, sha256: str, write: Callable[[Path], None]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        draft, path = self.folder / f".{uuid.uuid4().hex}.draft", self.folder / f"{artefact}.{sha256}{_SUFFIX}"
        try:
            draft.touch()
            write(draft)
            if sha256_of(draft) != sha256:
                raise HostError("the host's copy does not have the hash that it was stored with")
            # Whoever may write in the folder may mark a build as used, whatever the umask.
            draft.chmod(0o644 | self.folder.stat().st_mode & (stat.S_IWGRP | stat.S_IWOTH))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        self._damaged.discard(path)
        self.trim()

    def wheel_path(self, sha256: str) -> Path:
        return self.folder / "wheels" / sha256

    def discard(self, artefact: str) -> None:
        for path in self._files(artefact, self.folder):
            with suppress(OSError):
                path.unlink()

    def trim(self) -> None:
        """Evict the least recently used wheels, and then builds, which cost more to make again.

        Files that were used during this run stay, since hosts may be waiting.
        """
        with suppress(OSError):  # another administrator's run may be trimming too
            for draft in (*self.folder.glob(".*.draft"), *self.folder.glob(f"wheels/.{_ANY_HASH}.*")):
                if draft.stat().st_mtime < self._opened_at - _ABANDONED_DRAFT_SECONDS:
                    draft.unlink()
            kinds = (list(self.folder.glob(f"wheels/{_ANY_HASH}")), self._files("*", self.folder))
            files = [path for paths in kinds for path in sorted(paths, key=os.path.getmtime)]
            excess = sum(map(os.path.getsize, files)) - self._limit
            for path in files:
                if excess > 0 and (status := path.stat()).st_mtime < self._opened_at:
                    with suppress(PermissionError):
                        path.unlink()
                        excess -= status.st_size

    def _files(self, artefact: str, *folders: Path | None) -> list[Path]:
        found: list[Path] = []
        for folder in filter(None, folders):
            with suppress(OSError):
                found += sorted(set(folder.glob(f"{artefact}.{_ANY_HASH}{_SUFFIX}")) - self._damaged)
        return found
