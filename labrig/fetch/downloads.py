"""Downloads files on the controller, with retries and resuming."""

import os
import shutil
import urllib.parse
from collections.abc import Mapping
from pathlib import Path
from urllib.request import url2pathname

from labrig.errors import HostError
from labrig.inputs.proxy import controller_env
from labrig.shared.digest import sha256_of
from labrig.shared.downloads import Download, WrongHash
from labrig.shared.errors import JobError


def download(url: str, path: Path, sha256: str | None, proxy: Mapping[str, str]) -> str:
    """Download a file exactly as a host would, and return its hash."""
    if url.startswith("file:"):
        _, server, location, *_ = urllib.parse.urlsplit(url)
        share = f"//{server}" if server not in ("", "localhost") else ""
        return _copy(Path(share + url2pathname(location)), path, sha256)
    variables = controller_env(os.environ, proxy).items()
    proxies = {
        name[:-6].lower(): value for name, value in sorted(variables) if value and name.lower().endswith("_proxy")
    }
    try:
        return Download(url, proxies=proxies or None).save(path, sha256)
    except (JobError, OSError) as error:
        reason = "has changed" if isinstance(error, WrongHash) else "could not be downloaded"
        raise HostError(f"{path.name} {reason}", [str(error), *getattr(error, "evidence", ())]) from None


def _copy(original: Path, path: Path, sha256: str | None) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{path.name}.part")
    try:
        shutil.copyfile(original, part)
    except OSError as error:
        part.unlink(missing_ok=True)
        raise HostError(f"{path.name} could not be copied", [str(error)]) from None
    if sha256 not in (None, found := sha256_of(part)):
        part.unlink()
        raise HostError(f"{path.name} has changed", [f"its SHA-256 is {found}, not the expected {sha256}"])
    part.replace(path)
    return found
