"""Lists a repository through the Hugging Face API. The controller keeps each answer for when the site is offline."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from labrig.shared.downloads import Download, NotFound, Refused
from labrig.shared.errors import JobError
from labrig.shared.files import read_record, write_json
from labrig.shared.models import COMMIT, ListedFile, Listing, ListRepository

# A path must stay inside its snapshot on Linux and on Windows, and fit on one line of a state file.
_SAFE_PATH = re.compile(r"(?!(.*/)?\.{0,2}(/|$))[^\\:\x00-\x1f]+")
_NEEDS_ACCESS = "for a gated or private repository, set huggingface_token to the token of an account that has access"


def list_repository(request: ListRepository, cache: Path, report: Callable[[str], None]) -> Listing:
    folder = cache / "models" / "listings" / request.repo.replace("/", "--")

    def path_of(revision: str) -> Path:
        return folder / f"{quote(revision, '')}.json"

    kept = read_record(path_of(request.revision), Listing)
    if kept and (request.offline or re.fullmatch(COMMIT, request.revision)):
        return kept
    if request.offline:
        remedy = f"deploy the model to a host that is not offline, or copy {cache / 'models'} from another controller"
        raise JobError(f"the site is offline, and the cache lacks {request.repo} at {request.revision}", [remedy])
    listing = _ask_the_hub(request, report)
    for revision in {request.revision, listing["commit"]}:
        write_json(path_of(revision), listing)
    return listing


def _ask_the_hub(request: ListRepository, report: Callable[[str], None]) -> Listing:
    api, subject = f"{request.hub.rstrip('/')}/api/models/{request.repo}", f"{request.repo} at {request.revision}"
    try:
        about = Download(f"{api}/revision/{quote(request.revision, '')}", request.token).page(report=report)
        commit = json.loads(about.content)["sha"]
        if not re.fullmatch(COMMIT, commit):
            raise ValueError(commit)
        pages = Download(f"{api}/tree/{commit}?recursive=true", request.token).pages(report)
        files = [_file_of(entry) for page in pages for entry in json.loads(page) if entry["type"] == "file"]
    except (NotFound, Refused) as error:
        # The hub answers 401 for a repository that does not exist, as it does for a private repository.
        raise JobError(f"{subject}: {error}", ["check the repository's name and revision", _NEEDS_ACCESS]) from None
    except JobError as error:
        raise JobError(f"{subject}: {error}", error.evidence) from None
    except (ValueError, KeyError, TypeError):
        raise JobError(
            f"{subject}: the server's answer is not from the Hugging Face API", ["check huggingface_url"]
        ) from None
    return Listing(commit=commit, files=files)


def _file_of(entry: dict[str, Any]) -> ListedFile:
    path, blob = entry["path"], (entry.get("lfs") or entry)["oid"]
    if not _SAFE_PATH.fullmatch(path):
        raise JobError(f"a host cannot safely store the file {path!r}")
    if not re.fullmatch(f"{COMMIT}|[0-9a-f]{{64}}", blob):
        raise JobError(f"Hugging Face does not give the hash of {path}", [_NEEDS_ACCESS])
    return ListedFile(path=path, size=int(entry["size"]), blob=blob)
