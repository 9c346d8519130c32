"""The worker's handling of models, against a hub on loopback."""

import errno
import json
import os
import random
import shutil
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pytest

from labrig.errors import InputError
from labrig.machine.state_files import StateFile
from labrig.shared import downloads
from labrig.shared.errors import JobError
from labrig.shared.llama_cpp import FetchModel, ModelRecord
from labrig.shared.models import CacheModel, ModelFile
from labrig.site.site import Site
from tasks.llama_cpp.model_entries import Entry
from tasks.llama_cpp.models import Model
from tests.hub import REPO, Hub, gguf, model, sha256
from tests.jobs import new_job
from worker import state_files
from worker.llama_cpp import models
from worker.llama_cpp.gguf import facts_of
from worker.models import controller_cache

MODEL, OTHER_MODEL = model("one"), model("other")


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.setattr(downloads, "_PAUSES", (0, 0))
    with Hub() as hub:
        hub.commit({"one.gguf": MODEL, "config.json": b"{}", "page.gguf": b"<html>"})
        yield hub


@pytest.fixture
def store(tmp_path):
    (tmp_path / "root/models").mkdir(0o755, parents=True)
    return tmp_path / "root/models"


@pytest.fixture
def part(hub):
    def part(file="one.gguf", *, plain=False, **fields):
        url = f"{hub.store}/plain/{file}" if plain else f"{hub.url}/{REPO}/resolve/main/{file}"
        return replace(ModelFile(file, file, None, urls=(url,), from_hub=not plain), **fields)

    return part


@pytest.fixture
def fetch(store):
    def fetch(*parts):
        models.fetch(new_job(store.parent / "jobs/one", store.parent, FetchModel("model-one", "", parts)))
        return state_files.read(store.parent, "model-one", ModelRecord)

    return fetch


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.stat().st_size}


@pytest.mark.parametrize("plain", [False, True], ids=["hub", "url"])
def test_a_later_run_resumes_an_abandoned_download(hub, store, part, fetch, plain):
    hub.cuts = [1000, 2000, 0, 0]
    with pytest.raises(JobError, match="cut short"):
        fetch(part(plain=plain))
    assert not (store / "one.gguf").exists()

    assert fetch(part(plain=plain))["sha256"] == [sha256(MODEL)]

    assert contents(store) == {"one.gguf": MODEL}
    assert hub.transfers() == [None, "bytes=1000-", *["bytes=3000-"] * 3]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no modes")
@pytest.mark.parametrize("mode", [0o775, 0o757], ids=oct)
def test_a_folder_that_users_may_add_to_must_be_sticky(store, part, fetch, mode):
    store.chmod(mode)
    with pytest.raises(JobError, match="another account could replace"):
        fetch(part())
    assert not list(store.iterdir())

    store.chmod(0o1000 | mode)
    fetch(part())
    assert contents(store) == {"one.gguf": MODEL}


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can give a folder away")
def test_a_users_folder_is_not_written_to(store, part, fetch):
    os.chown(store, 1234, -1)
    with pytest.raises(JobError, match="another account could replace"):
        fetch(part())


@pytest.mark.parametrize("reason", ["no ranges", "no sizes", "damaged", "changed"])
def test_a_download_that_cannot_be_resumed_restarts(hub, store, part, fetch, reason):
    hub.cuts = [1000, 0, 0]
    wanted = part(plain=reason != "damaged")
    with pytest.raises(JobError):
        fetch(wanted)
    hub.honours_ranges, hub.sends_lengths = reason not in ("no ranges", "no sizes"), reason != "no sizes"
    if reason == "damaged":
        next(store.glob(".unfinished/*")).write_bytes(b"GGUF and rubbish")
    if reason == "changed":
        hub.commit({"one.gguf": OTHER_MODEL})

    fetch(wanted)

    assert contents(store) == {"one.gguf": hub.commits["main"]["one.gguf"]}


@pytest.mark.parametrize(
    ("file", "fields", "wrong_content", "message", "transfers"),
    [
        ("one.gguf", {"sha256": sha256(OTHER_MODEL)}, {}, "does not have the hash", 0),
        ("one.gguf", {"sha256": sha256(OTHER_MODEL), "plain": True}, {}, "does not have the hash", 1),
        ("one.gguf", {}, {"one.gguf": OTHER_MODEL}, "does not have the hash", 1),
        ("config.json", {}, {"config.json": b"[]"}, "the hash that Hugging Face gives", 0),
        ("page.gguf", {"plain": True}, {}, "is not a GGUF file", 1),
        ("absent.gguf", {}, {}, "answered 404", 0),
        ("one.gguf", {"urls": []}, {}, "offline", 0),
    ],
)
def test_wrong_bytes_are_not_kept(hub, store, part, fetch, file, fields, wrong_content, message, transfers):
    hub.wrong_content = wrong_content

    with pytest.raises(JobError, match=message):
        fetch(part(file, **fields))

    assert (contents(store), len(hub.transfers())) == ({}, transfers)


def test_a_token_follows_redirects_only_on_its_own_server(hub, part, fetch):
    hub.token = "secret"
    with pytest.raises(JobError, match="401") as refused:
        fetch(part(token="mistaken"))
    assert "mistaken" not in f"{refused.value} {refused.value.evidence}"
    hub.requests.clear()

    record = fetch(part(token="secret"), part("config.json", token="secret"))

    assert (record["sha256"], hub.commits[record["commit"]]) == ([sha256(MODEL), sha256(b"{}")], hub.commits["main"])
    assert {(request.server, request.authorization) for request in hub.requests} == {
        ("hub", "Bearer secret"),
        ("store", None),
    }


def test_a_retry_waits_as_long_as_the_hubs_rate_limit_asks(hub, store, part, fetch, monkeypatch):
    monkeypatch.setattr(downloads.time, "sleep", (waits := []).append)
    hub.refusals = [(429, {"RateLimit": '"resolvers";r=0;t=290'})]

    fetch(part())

    assert (waits, contents(store)) == ([291], {"one.gguf": MODEL})


def test_a_very_large_file_is_requested_in_bounded_ranges(hub, store, part, fetch, monkeypatch):
    monkeypatch.setattr(downloads, "_LARGEST_RANGE", 30_000)
    hub.max_response_bytes, hub.cuts = 30_000, [1000]

    fetch(part())

    assert contents(store) == {"one.gguf": MODEL}
    assert hub.transfers() == ["bytes=0-29999", "bytes=1000-30999", "bytes=31000-60999", "bytes=61000-"]


@pytest.mark.parametrize(
    ("pasted", "is_on_the_hub"),
    [
        ("https://huggingface.co/lab/tiny/resolve/main/one.gguf", True),
        ("https://huggingface.co/lab/tiny/blob/main/one.gguf", True),
        ("https://hf.co/lab/tiny/resolve/main/one.gguf", True),
        ("http://huggingface.co/lab/tiny/resolve/main/one.gguf", False),
        ("https://huggingface.co.example.invalid/lab/tiny/resolve/main/one.gguf", False),
        ("https://huggingface.co@example.invalid/lab/tiny/resolve/main/one.gguf", False),
        ("https://me:own@huggingface.co/lab/tiny/resolve/main/one.gguf", False),
    ],
)
def test_the_hubs_token_is_sent_only_to_the_hubs_urls(pasted, is_on_the_hub):
    settings = {"huggingface_url": "https://huggingface.co/", "huggingface_token": "secret", "offline": False}
    context = Mock(settings=settings, locked=lambda _: ())
    context.installation.state_file.return_value = StateFile()

    (part,) = Model(context, Entry.of(pasted))._parts()

    url = "https://huggingface.co/lab/tiny/resolve/main/one.gguf" if is_on_the_hub else pasted
    assert (part.urls, part.token, part.from_hub) == ((url,), "secret" * is_on_the_hub, is_on_the_hub)


def test_the_branch_is_used_if_the_locked_commit_is_gone(hub, store, part, fetch):
    urls = [f"{hub.url}/{REPO}/resolve/{revision}/one.gguf" for revision in ("0" * 40, "main")]

    fetch(part(sha256=sha256(MODEL), urls=urls))

    assert contents(store) == {"one.gguf": MODEL}


@pytest.mark.parametrize("plain", [False, True], ids=["hub", "url"])
@pytest.mark.parametrize("was_labrigs", [False, True], ids=["foreign", "changed"])
def test_a_users_file_is_never_overwritten(store, part, fetch, plain, was_labrigs):
    if was_labrigs:
        fetch(part(plain=plain))
    users_content = OTHER_MODEL + b"tuned" * was_labrigs
    (store / "one.gguf").write_bytes(users_content)

    with pytest.raises(JobError, match="did not replace it"):
        fetch(part(plain=plain))

    assert (store / "one.gguf").read_bytes() == users_content


def test_nothing_is_written_through_a_users_link(store, part, fetch, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (store / ".unfinished").symlink_to(tmp_path / "elsewhere")

    with pytest.raises(JobError, match="will not write there"):
        fetch(part())

    assert not any((tmp_path / "elsewhere").iterdir())


def test_an_existing_file_with_the_right_hash_is_accepted_even_offline(store, part, fetch):
    (store / "one.gguf").write_bytes(MODEL)

    assert fetch(part(sha256=sha256(MODEL), urls=[]))["facts"] == {"architecture": "llama"}


def test_a_superseded_model_is_renamed_and_kept(hub, store, part, fetch):
    fetch(part())
    hub.commit({"one.gguf": OTHER_MODEL})

    fetch(part())

    assert contents(store) == {"one.gguf": OTHER_MODEL, f"one.gguf.{sha256(MODEL)[:12]}.old": MODEL}


def test_disk_space_is_checked_for_all_parts_before_any_download(hub, part, fetch, monkeypatch):
    hub.commit({"a.gguf": model("a", 1024), "b.gguf": model("b", 1024)})
    usage = shutil.disk_usage("/")._replace(free=257 << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)

    with pytest.raises(JobError, match="needs 258 MB of disk"):
        fetch(part("a.gguf"), part("b.gguf"))

    assert not hub.transfers()


def test_a_partial_download_is_deleted_if_the_disk_fills_up(store, part, fetch, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    receive = downloads._Transfer._receive

    def receive_until_full(*arguments):
        with monkeypatch.context() as meanwhile:
            meanwhile.setattr("os.fsync", fail)
            return receive(*arguments)

    monkeypatch.setattr(downloads._Transfer, "_receive", receive_until_full)

    with pytest.raises(JobError, match="filled up"):
        fetch(part())

    assert contents(store) == {}


def test_the_controller_caches_one_copy_and_replaces_a_damaged_copy(hub, part, tmp_path):
    def gather(**fields):
        return controller_cache.gather(CacheModel((part(token="secret", **fields),), ()), tmp_path, lambda _: None)[0]

    cached = gather()
    assert "secret" not in json.dumps(cached)
    assert gather(sha256=sha256(MODEL), urls=[])["path"] == cached["path"]
    assert len(hub.transfers()) == 1

    Path(cached["path"]).write_bytes(OTHER_MODEL)
    assert Path(gather()["path"]).read_bytes() == MODEL


def test_metadata_is_read_from_a_split_hybrid_model_with_experts(tmp_path):
    sizes = {"block_count": 4, "embedding_length": 2048, "context_length": 262144, "expert_count": 256}
    sizes |= {"attention.head_count": 16, "attention.head_count_kv": [0, 0, 0, 2], "attention.key_length": 256}
    metadata = {"general.architecture": "hybrid", "tokenizer.ggml.token_type": [1] * 5000}
    metadata |= {f"hybrid.{name}": size for name, size in sizes.items()}
    (tmp_path / "1").write_bytes(gguf(metadata, {"blk.0.ffn_up_exps.weight": bytes(1 << 20), "output": bytes(1 << 20)}))
    (tmp_path / "2").write_bytes(gguf({}, {"blk.1.ffn_up_exps.weight": bytes(2 << 20)}))

    expected = {"architecture": "hybrid", "layers": 4, "width": 2048, "context": 262144, "experts": 256}
    expected |= {"heads": 16, "kv_heads": 2, "kv_heads_in_all": 2, "head_size": 256, "value_head_size": 128}
    assert facts_of([tmp_path / "1", tmp_path / "2"]) == expected | {"expert_megabytes": 3}


def test_a_damaged_gguf_header_never_raises_an_exception(tmp_path):
    sizes = {"block_count": 2, "embedding_length": 64, "attention.head_count": [4, 4]}
    intact = gguf(
        {"general.architecture": "x", **{f"x.{name}": size for name, size in sizes.items()}}, {"w": bytes(32)}
    )
    rng, outcomes = random.Random(0), set()
    for _ in range(2000):
        damaged = bytearray(intact[: rng.choice([len(intact), rng.randrange(1, len(intact))])])
        damaged[rng.randrange(len(damaged))] = rng.choice([0, 8, 9, 255])
        (tmp_path / "file").write_bytes(damaged)
        outcomes.add(bool(facts_of([tmp_path / "file"])))

    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([{"repo": REPO}], "expected `repo` with `file`"),
        ([{"url": "https://example.invalid/a.gguf", "path": "a.gguf"}], "expected `repo` with `file`"),
        ([{"path": "a.gguf", "revision": "main"}], "only with `repo`"),
        (["ftp://example.invalid/a.gguf"], "http or https"),
        (["a-00002-of-00003.gguf"], "expected the first part"),
        ([{"path": "a-00001-of-00003.gguf", "sha256": "0" * 64}], "one hash for each file, 3"),
        (["x/Model.gguf", "y/model.gguf"], "2 models are called model"),
        ([{"path": "a.gguf", "name": "../a"}], "a name of letters"),
        ([{"url": "https://example.invalid/a.gguf", "token": "secret\nHost: other"}], "expected a token"),
    ],
)
def test_invalid_model_entries_are_input_errors(folder, entries, message):
    folder.settings(llama_cpp_models=entries)

    with pytest.raises(InputError, match=message) as raised:
        Site(folder.root).check(["localhost"])

    assert "secret" not in str(raised.value)


def test_a_missing_part_on_the_controller_refuses_the_host(plan, folder):
    folder.write("big-00001-of-00002.gguf", "")

    host = plan(stack=["llama.cpp"], llama_cpp_models=["big-00001-of-00002.gguf"])

    assert "big-00002-of-00002.gguf, which is not a file" in host["problems"][0]["message"]
