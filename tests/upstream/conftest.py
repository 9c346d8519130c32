"""Real releases, fetched as a host's worker fetches them, and kept between runs."""

import subprocess
import sys

import pytest

from labrig.shared.sources import Source
from tests.hosts.images import CACHE
from tests.jobs import new_job
from worker import system
from worker.fetch import sources

RELEASES = CACHE / "releases"


@pytest.fixture
def wheel():
    def wheel(name, version):
        pattern = f"{name}-{version}-*.whl"
        if not any(RELEASES.glob(pattern)):
            pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary", ":all:"]
            subprocess.run([*pip, "-d", RELEASES, f"{name}=={version}"], check=True)
        return next(RELEASES.glob(pattern))

    return wheel


@pytest.fixture
def sdist(tmp_path, monkeypatch):
    """Return a function that fetches an sdist and checks it against the catalogue's hash."""
    monkeypatch.setattr(system.linux, "is_administrator", lambda: False)
    job = new_job(tmp_path, RELEASES)

    def sdist(name, version, sha256):
        source = Source.sdist(name, version, sha256)
        return sources.fetch_file(job, source, tmp_path)[0]

    return sdist
