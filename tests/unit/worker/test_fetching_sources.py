"""The worker's downloads, with the real uv and a server on loopback."""

import io
import os
import sys
import tarfile
import threading
import zipfile
from dataclasses import replace

import pytest

from labrig.shared import downloads, git
from labrig.shared.digest import sha256_of
from labrig.shared.downloads import NotFound
from labrig.shared.errors import JobError
from labrig.shared.files import read_json, write_json
from labrig.shared.logins import with_login_of
from labrig.shared.requests import DownloadWheel, to_message
from labrig.shared.sources import Source
from tests.hosts.depot import depot_in
from tests.hosts.nspawn import wait_until
from tests.hub import Hub, model, sha256
from tests.jobs import new_job
from worker import dispatch
from worker.build import build_dir
from worker.fetch import sources


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000, raising=False)  # root would need the build account
    return new_job(tmp_path, tmp_path / "root")


def test_an_sdist_is_downloaded_with_the_login_of_its_index(tmp_path, job):
    with depot_in(tmp_path / "depot", "lab:p@ss") as depot:
        (depot.folder / "small").mkdir()
        with tarfile.open(sdist := depot.folder / "small/small-1.0.tar.gz", "w:gz") as tar:
            tar.addfile(tarfile.TarInfo("small-1.0/setup.py"), io.BytesIO())
        job.settings = replace(job.settings, index=depot.url.replace("://", "://lab:p%40ss@"))
        source = Source("sdist", "small", "1", "small==1.0")
        file, _ = sources.fetch_file(job, replace(source, sha256=sha256_of(sdist)), tmp_path)
    assert file.read_bytes() == sdist.read_bytes()
    assert "p%40ss" not in job.log.read_text()


@pytest.mark.parametrize(
    "url", ["https://mirror.example.org/a", "http://mirror.example/a", "https://mirror.example:1/a"]
)
def test_an_indexs_login_is_sent_to_no_other_server(url):
    assert with_login_of(["https://lab:secret@mirror.example/simple"], url) == url


def test_an_archive_that_is_cut_short_is_resumed(tmp_path, job, monkeypatch):
    monkeypatch.setattr(downloads, "_PAUSES", (0,))
    content = model("archive")
    with Hub(cuts=[60_000]) as hub:
        hub.commit({"a.tar": content})
        source = Source("archive", "a", "1", f"{hub.store}/plain/a.tar")
        file, _ = sources.fetch_file(job, replace(source, sha256=sha256(content)), tmp_path)
    assert (file.read_bytes(), hub.transfers()) == (content, [None, "bytes=60000-"])
    assert list(file.parent.iterdir()) == [file]


def test_a_missing_sdist_is_distinguished_from_an_unavailable_index(tmp_path, job, monkeypatch):
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    source = Source("sdist", "small", "1", "small==1.0")
    with Hub() as hub:
        job.settings = replace(job.settings, index=hub.store)
        with pytest.raises(NotFound):
            sources.fetch(job, [source], tmp_path / "source")
        hub.refusals = [(503, {})] * 20
        with pytest.raises(JobError) as failure:
            sources.fetch(job, [source], tmp_path / "source")
    assert not isinstance(failure.value, NotFound)


@pytest.mark.parametrize(("status", "tries"), [(503, 3), (404, 1)])
def test_git_retries_only_after_a_server_error(tmp_path, job, monkeypatch, status, tries):
    monkeypatch.setattr(git, "_PAUSES", (0, 0))
    with Hub(refusals=[(status, {})] * 9) as hub:
        source = Source.git(f"{hub.store}/it.git", "0" * 40)
        with pytest.raises(JobError):
            sources.fetch(job, [source], tmp_path / "source")
    assert len(hub.requests) == tries


def test_the_error_for_a_malformed_url_does_not_quote_the_url(tmp_path, job):
    source = Source("archive", "it", "1", "http://127.0.0.1:port/a?token=secret")
    with pytest.raises(JobError, match=r"^the URL is malformed$"):
        sources.fetch_file(job, source, tmp_path)
    assert not any((job.root / "cache/sources").iterdir())


def test_a_download_waits_while_another_job_downloads(job):
    wheel, folder = io.BytesIO(), job.root / "jobs/second"
    zipfile.ZipFile(wheel, "w").close()
    with Hub() as hub:
        hub.commit({"a.whl": wheel.getvalue()})
        source = Source("archive", "a", "1", f"{hub.store}/plain/a.whl")
        source = replace(source, sha256=sha256(wheel.getvalue()))
        request = DownloadWheel(artefact="a-1", sources=(source,), python=sys.executable)
        write_json(folder / "request.json", to_message(job.settings, request))
        second = threading.Thread(target=dispatch.work, args=(str(job.root), folder.name))

        with build_dir.download_lock(new_job(job.root / "jobs/first", job.root)):
            second.start()
            wait_until(lambda: read_json(folder / "status.json"), "the second job's status", 30)
            assert read_json(folder / "status.json")["phases"] == ["waiting for another download"]
            assert hub.requests == []
        second.join()

    assert read_json(folder / "status.json")["state"] == "done"
