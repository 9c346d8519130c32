"""Finds a readable version for a fork, which labrig identifies by the hash of its source."""

import re

from labrig.shared.records import GenerationRecord
from labrig.shared.requirements import package_of

_HASH = re.compile("[0-9a-f]{12}")
_DIST_INFO = re.compile(r"[/\\]([\w.]+)-([^-/\\]+)\.dist-info$")
_IN_A_NAME = re.compile(r" at (?!HEAD$|[0-9a-f]{40}$)(\S+)$|-v?(\d[\w.+]*?)(?:-[^/]*\.whl|\.tar\.\w+|\.zip)$")


def fork_release(record: GenerationRecord, name: str) -> str | None:
    """Return the version that a live fork states in its wheel or its proof, or else in its source's name."""
    part = record["parts"][name]
    if not _HASH.fullmatch(part["version"] or ""):
        return None
    wheels = filter(None, map(_DIST_INFO.search, record.get("files", ())))
    stated = [wheel[2] for wheel in wheels if package_of(wheel[1]) == package_of(name)]
    stated += [check.get("message") or "" for check in part.get("checks", ()) if check.get("name") == "version"]
    return next(filter(None, stated), None) or release_in(part.get("source") or "", part["version"])


def release_in(source_name: str, version: str | None) -> str | None:
    """Return the tag, branch or version in a source's name, if the component's `version` is only a hash."""
    match = _IN_A_NAME.search(source_name) if _HASH.fullmatch(version or "") else None
    return match and (match[1] or match[2])


def version_text(version: str | None, variant: str | None, release: str | None = None) -> str:
    return " ".join(filter(None, [f"{release} ({version})" if release else version, variant]))
