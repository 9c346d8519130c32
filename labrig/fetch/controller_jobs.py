"""Runs the worker on the controller to list or fetch a model, once for all the hosts that need the model.

The worker runs in its own process, since hashing a large file here would stall every host's connection.
"""

import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from threading import Lock
from typing import Any

from labrig.errors import HostError
from labrig.fetch.build_cache import BuildCache
from labrig.inputs.proxy import controller_env, proxy_env
from labrig.inputs.settings import Settings
from labrig.resources import FILES
from labrig.shared.digest import key_of
from labrig.shared.files import Json
from labrig.shared.requests import Request, dump

_mutexes: dict[str, Lock] = defaultdict(Lock)
_results: dict[str, dict[str, Any]] = {}


def run(request: Request, site: Path, settings: Settings, report: Callable[[str], None]) -> object:
    """Return the answer to a request of `worker.models.controller`. A run does each distinct request once."""
    cache = str(BuildCache.of(site, settings).folder)
    key = key_of(cache, dump(request))
    with _mutexes[key]:
        if key not in _results:
            _results[key] = _run_worker(cache, request, controller_env(os.environ, proxy_env(settings)), report)
    if failure := _results[key].get("failure"):
        raise HostError(f"on the controller: {failure[0]}", failure[1:])
    return _results[key]["answer"]


def _run_worker(cache: str, request: Request, env: Mapping[str, str], report: Callable[[str], None]) -> Json:
    command, pipe = [sys.executable, "-Bm", "worker.models.controller", type(request).__name__, cache], subprocess.PIPE
    with subprocess.Popen(command, cwd=FILES, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT) as process:
        assert process.stdin
        assert process.stdout
        try:
            with process.stdin:
                process.stdin.write(json.dumps(dump(request)).encode())
            other_lines = []
            for line in process.stdout:
                if not line.startswith(b"{"):
                    other_lines.append(line.decode("utf-8", "replace").rstrip())
                elif "progress" in (message := json.loads(line)):
                    report(message["progress"])
                else:
                    return dict(message)
            return {"failure": ["the download ended without an answer", *other_lines[-5:]]}
        finally:
            process.kill()
