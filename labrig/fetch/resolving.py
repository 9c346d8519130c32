"""Pins the user's sources to a commit or a hash, so that the planner needs no network or disk access."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

from labrig.errors import HostError
from labrig.inputs.lock import SOURCE, Lock
from labrig.inputs.manifest import Manifest
from labrig.inputs.proxy import controller_env, proxy_env
from labrig.inputs.settings import Settings, is_path, local_path
from labrig.plan.applications import environments_of
from labrig.plan.stack import wanted_components
from labrig.shared.digest import cached_sha256_of, key_of
from labrig.shared.logins import logins_in, with_git_helper, without_login
from labrig.shared.sources import Source, SourceRequest
from labrig.site.site import Site

_GIT_SECONDS = 120


class Resolver:
    """Resolves sources. Without `network`, an unlocked branch stays a name: enough to show a plan, not to run it."""

    def __init__(self, site: Site, *, network: bool, lock: Lock | None = None, bundled: bool = True) -> None:
        """Create a resolver. If `bundled`, an offline site takes an unlocked branch at its wheelhouse's commit."""
        self._bundled = bundled
        self._site, self._network, self._lock = site, network, lock or site.lock
        self._resolved: dict[SourceRequest, Source] = {}

    def sources(self, settings: Settings) -> dict[SourceRequest, Source]:
        for _, request in source_requests(self._site, settings):
            if request not in self._resolved:
                # setdefault gives hosts that resolve concurrently the same answer.
                self._resolved.setdefault(request, self.resolve(request, settings))
        return self._resolved

    def resolve(self, request: SourceRequest, settings: Settings) -> Source:
        locked = next(iter(self._lock.chosen(SOURCE, request.asked)), {})
        local = local_path(self._site.root, request.location) if is_path(request.location) else None
        if local and (local.is_file() or not request.ref):
            return Source("sent", request.location, _digest(local), local=local)
        if request.is_archive:
            # An archive that an upgrade has moved is identified by its hash, so no build of the old file is reused.
            return Source.archive(request.location, locked["sha256"] if locked.get("moved") else None)
        commit = locked.get("commit") or self._commit(request, local, settings)
        name = f"{request.public} at {request.ref or 'HEAD'}"
        return Source(
            "sent" if local else "git", name, commit, request.location, commit, local=local, asked=request.asked
        )

    def _commit(self, request: SourceRequest, local: Path | None, settings: Settings) -> str:
        ref = request.ref or "HEAD"
        if local:
            return git("-C", str(local), "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").strip()
        if re.fullmatch("[0-9a-f]{40}", ref):
            return ref
        wheelhouse = self._bundled and settings["offline"] and settings["wheelhouse"]
        if wheelhouse and (bundled := Manifest(local_path(self._site.root, wheelhouse)).commit_of(request.asked)):
            return bundled
        if not self._network:
            return ref
        listing = git("ls-remote", "--", request.location, ref, f"{ref}^{{}}", proxy=proxy_env(settings))
        commits = {name: commit for commit, name in map(str.split, listing.splitlines())}
        for name in (f"refs/tags/{ref}^{{}}", f"refs/tags/{ref}", f"refs/heads/{ref}", ref):
            if name in commits:
                return commits[name]
        raise HostError(
            f"{request.public} has no branch or tag {ref}; check the name, or give a commit as its full hash"
        )


def source_requests(site: Site, settings: Settings) -> Iterator[tuple[str, SourceRequest]]:
    """Yield each source that these settings name, with its component's name."""
    for environment in environments_of(settings, site.tasks, site.catalogue).values():
        for task in wanted_components(environment, site.tasks)[0]:
            requests = [task.source(environment, site.catalogue), *task.more_sources(environment, site.catalogue)]
            yield from ((task.name, request) for request in requests if request)


def git(*arguments: str, proxy: Mapping[str, str] | None = None, seconds: int = _GIT_SECONDS, origin: str = "") -> str:
    """Run git and return its output. `origin` is a URL whose login the command needs but does not name."""
    env = with_git_helper(logins_in(" ".join([*arguments, origin])), controller_env(os.environ, proxy or {}))
    env["GIT_TERMINAL_PROMPT"] = "0"
    command = ["git", *map(without_login, arguments)]
    try:
        result = subprocess.run(
            command, env=env, capture_output=True, encoding="utf-8", errors="replace", timeout=seconds
        )
    except FileNotFoundError:
        raise HostError("the controller needs git to pin a branch or tag; install git") from None
    except subprocess.TimeoutExpired:
        raise HostError(f"git on the controller gave no answer in {seconds} seconds") from None
    if result.returncode:
        raise HostError("git failed on the controller", result.stderr.splitlines()[-3:])
    return result.stdout


def files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name == ".git":
            continue
        yield from files_in(path) if path.is_dir() and not path.is_symlink() else [path]


def _digest(path: Path) -> str:
    if path.is_file():
        return cached_sha256_of(path)
    hashes = {file: str(file.readlink()) if file.is_symlink() else cached_sha256_of(file) for file in files_in(path)}
    return key_of([[file.relative_to(path).as_posix(), digest] for file, digest in hashes.items()])
