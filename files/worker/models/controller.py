"""The worker's entry point on the controller: `python -m worker.models.controller KIND CACHE`.

The request is on standard input. Progress is printed as lines of JSON, before the answer.
"""

import json
import sys
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.files import Json
from labrig.shared.models import CacheModel, ListRepository
from labrig.shared.requests import load
from worker.models import controller_cache, listing


def answer(kind: str, cache: Path) -> Json:
    request = json.load(sys.stdin.buffer)
    try:
        if kind == ListRepository.__name__:
            return {"answer": listing.list_repository(load(ListRepository, request), cache, _report)}
        return {"answer": controller_cache.gather(load(CacheModel, request), cache, _report)}
    except (JobError, OSError) as error:
        return {"failure": [str(error), *getattr(error, "evidence", ())]}


def _report(text: str) -> None:
    print(json.dumps({"progress": text}), flush=True)


if __name__ == "__main__":
    print(json.dumps(answer(sys.argv[1], Path(sys.argv[2]))))
