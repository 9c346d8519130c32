"""Listing a repository, checking its files, the shared cache's folders, and the links in a user's cache."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from labrig.shared.errors import JobError
from labrig.shared.models import CacheModel, ListRepository, ShareRepository
from tests.hub import REPO, Hub, git_hash, sha256
from tests.jobs import new_job
from worker import system
from worker.models import controller_cache, listing, safe_folders, shared_cache
from worker.templates import huggingface as hook

FILES = {"config.json": b"{}", "model.safetensors": b"weights", "a/1.txt": b"1", "a/2.txt": b"2", "a/3.txt": b"2"}
FOLDER = "models--lab--tiny"

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the tests use modes and symbolic links")


@pytest.fixture
def hub():
    with Hub("secret") as hub:
        hub.commit(FILES)
        yield hub


@pytest.fixture
def listed(hub, tmp_path):
    def listed(**fields):
        request = ListRepository(hub=hub.url, token="secret", repo=REPO, revision="main", offline=False)
        return listing.list_repository(replace(request, **fields), tmp_path / "controller", print)

    return listed


@pytest.fixture
def share(hub, listed, tmp_path, monkeypatch):
    """Do what a plan's step does, with a copy in place of the upload, and return the commit."""
    monkeypatch.setattr(system, "is_administrator", lambda: False)  # pytest's folders are closed to other accounts

    def share():
        found, cache = listed(), tmp_path / "shared"
        fields = {"state_file": "model-tiny", "key": "", "machine": "ws", "repo": REPO, "refs": ("main",)}
        request = ShareRepository(cache=str(cache), absent=("added_tokens.json",), **fields, **found)
        job = new_job(tmp_path / "root/jobs/one", tmp_path / "root", request)
        shared_cache.make_room(job)
        source = f"{hub.url}/{REPO}/resolve/{found['commit']}"
        blobs = tuple(replace(blob, urls=(f"{source}/{blob.name}",), token="secret") for blob in request.blobs())
        for copy in controller_cache.gather(CacheModel(blobs, ()), tmp_path / "controller", print):
            if (partial := cache.joinpath(*request.uploads, *copy["unfinished"])).exists():
                shutil.copyfile(copy["path"], partial)
        shared_cache.share(job)
        return found["commit"]

    return share


@pytest.fixture
def own(tmp_path, monkeypatch):
    """The user's own cache."""
    for name in ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home/.cache/huggingface/hub"


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_listing_has_every_page_and_the_token_goes_only_to_the_hub(hub, listed):
    blobs = {file["path"]: file["blob"] for file in listed()["files"]}

    assert blobs == {path: git_hash(FILES[path]) for path in FILES} | {"model.safetensors": sha256(b"weights")}
    assert {request.server for request in hub.requests} == {"hub"}


def test_an_offline_site_gets_the_last_listing(hub, listed):
    with pytest.raises(JobError, match="offline, and the cache lacks lab/tiny at main"):
        listed(offline=True)
    first = listed()
    hub.commit({"config.json": b"[]"})

    assert listed(offline=True) == listed(offline=True, revision=first["commit"]) == first != listed()


@pytest.mark.parametrize("fields", [{"token": ""}, {"revision": "v9"}, {"repo": "lab/other"}])
def test_a_refusal_names_the_repository_and_the_setting_for_a_token(listed, fields):
    with pytest.raises(JobError, match=r"lab/\w+ at \w+: the server answered 40") as refusal:
        listed(**fields)

    assert "huggingface_token" in refusal.value.evidence[-1]


@pytest.mark.parametrize("path", ["../x", "a/../../x", "/x", "a//b", "a\\b", "C:x", "a\nb"])
def test_a_path_that_could_leave_the_snapshot_is_refused(hub, listed, path):
    hub.commit({path: b""})

    with pytest.raises(JobError, match="cannot safely store"):
        listed()


@pytest.mark.parametrize("path", ["config.json", "model.safetensors"])
def test_a_download_with_the_wrong_content_is_never_shared(hub, share, tmp_path, path):
    hub.wrong_content = {path: FILES[path].upper()[::-1]}

    with pytest.raises(JobError, match=path):
        share()

    assert contents(tmp_path / "shared" / FOLDER / "blobs") == {}


def test_a_blob_that_others_can_write_is_replaced_and_kept(share, tmp_path):
    commit, folder = share(), tmp_path / "shared" / FOLDER
    (blob := folder / "blobs" / sha256(b"weights")).chmod(0o666)

    share()

    assert blob.stat().st_mode & 0o777 == 0o644
    assert contents(folder / "snapshots" / commit) == FILES
    assert list(contents(folder / ".labrig/changed").values()) == [b"weights"]


@pytest.mark.parametrize("mode", [0o775, 0o1777, 0o700], ids=oct)
@pytest.mark.parametrize("folder", ["", f"{FOLDER}/blobs"])
def test_a_folder_that_others_can_write_or_cannot_read_is_refused(share, tmp_path, folder, mode):
    (path := tmp_path / "shared" / folder).mkdir(parents=True)
    path.chmod(mode)

    with pytest.raises(JobError, match=f"another account could change {path}"):
        share()


@pytest.mark.skipif(not system.is_administrator(), reason="only an administrator's cache is for other accounts")
@pytest.mark.parametrize(("mode", "message"), [(0o777, "could change"), (0o700, "could not read")])
def test_the_folders_above_an_administrators_cache_are_checked(tmp_path, mode, message):
    tmp_path.chmod(mode)

    with pytest.raises(JobError, match=f"{message} the shared models, [a-z ]+ {tmp_path}"):
        safe_folders.make_cache(tmp_path / "shared")


@pytest.mark.parametrize(
    ("variables", "cache"),
    [
        ({}, ".cache/huggingface/hub"),
        ({"XDG_CACHE_HOME": "~/x"}, "x/huggingface/hub"),
        ({"XDG_CACHE_HOME": "~/x", "HF_HOME": "$HOME/h"}, "h/hub"),
        ({"HF_HOME": "~/h", "HF_HUB_CACHE": "~/c"}, "c"),
    ],
)
@pytest.mark.usefixtures("own")
def test_the_links_go_to_the_cache_that_the_users_variables_name(share, tmp_path, monkeypatch, variables, cache):
    commit = share()
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    hook.link_models(str(tmp_path / "shared"))

    assert contents(Path.home() / cache / FOLDER / "snapshots" / commit) == FILES
    assert (Path.home() / cache / FOLDER / "refs/main").read_text() == commit
    assert (Path.home() / cache / FOLDER / ".no_exist" / commit / "added_tokens.json").is_file()


def test_a_users_own_files_and_commit_stay(share, own, tmp_path):
    commit = share()
    mine = {f"snapshots/{commit}/config.json": b"mine", "refs/main": b"b" * 40}
    for name, content in mine.items():
        (own / FOLDER / name).parent.mkdir(parents=True)
        (own / FOLDER / name).write_bytes(content)

    hook.link_models(str(tmp_path / "shared"))

    assert contents(own / FOLDER).items() > mine.items()


def test_a_users_links_follow_a_new_commit_and_a_moved_cache(hub, share, own, tmp_path):
    share()
    hook.link_models(str(tmp_path / "shared"))
    hub.commit(newer := FILES | {"config.json": b"[]"})
    commit = share()

    hook.link_models(str((tmp_path / "shared").rename(tmp_path / "moved")))

    assert (own / FOLDER / "refs/main").read_text() == commit
    assert contents(own / FOLDER / "snapshots" / commit) == newer
