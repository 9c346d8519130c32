"""Vendors' package repositories, each with the one key that may sign it."""

import re

from labrig.component.context import Context
from labrig.credentials import redact
from labrig.systems.base import Repository
from labrig.systems.linux import record
from labrig.work.steps import Remote, Step


def repository(context: Context, name: str) -> Repository | None:
    """Return a repository for this system, from the catalogue or at the site's mirror."""
    rows = [row for row in context.catalogue.rows("repositories", name=name) if context.system.is_among(row["systems"])]
    if not rows:
        return None
    row, settings = rows[0], context.settings
    system = context.system.base
    names = {**(context.system.row or {}), "compact": re.sub(r"[-.]", "", system), "major": system.partition("-")[2]}
    base = str(settings[f"{name}_repository_url"] or row["url"]).rstrip("/")
    mirror_fingerprint = settings[f"{name}_repository_fingerprint"]
    return Repository(
        name,
        urls=tuple(f"{base}/{path.format_map(names)}" for path in row["paths"]),
        key_url=f"{base}/{row['key'].format_map(names)}",
        fingerprint=re.sub(r"\s", "", mirror_fingerprint or row["fingerprint"]).upper(),
        origin=row.get("origin", ""),
        suite=row.get("suite", "").format_map(names),
        key_sha256="" if mirror_fingerprint else row.get("key_sha256", ""),
    )


def add_repository(context: Context, wanted: Repository, *, preferred: bool = True) -> tuple[Step, ...]:
    """Return the step that adds a repository, if missing. Unless `preferred`, it replaces no installed package."""
    system, state = context.system, context.machine.drivers
    if wanted.urls[0] in state.other_repositories:
        return ()  # somebody has added it already, and a second entry with another key file would break apt
    entries = {f"repository {wanted.identity} {rank}" for rank in (True, preferred)}
    if context.packages.repository_path(wanted) in state.files and entries & state.added:
        return ()
    missing = system.packages_for(system.lacks(["curl", "gpg", "TLS certificates"]))

    def run(remote: Remote) -> None:
        if missing:
            context.packages.install(remote, missing)
        context.packages.add_repository(remote, wanted, preferred=preferred)
        record(remote, "repository", f"{wanted.identity} {preferred}")

    key = wanted.fingerprint + f", or the key file with the hash {wanted.key_sha256}," * bool(wanted.key_sha256)
    why = f"only the key {key} is trusted to sign its packages"
    return (Step(f"repository-{wanted.name}", f"Add the repository {redact(wanted.urls[0])}", why, run),)
