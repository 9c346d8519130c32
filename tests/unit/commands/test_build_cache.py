import hashlib
import io
import os
import tarfile

import pytest

from labrig.errors import HostError
from labrig.fetch.build_cache import BuildCache
from labrig.shared.errors import JobError
from worker.build import artefacts

KILOBYTE = 2**-20


def add(cache, name, content=b"x" * 1024):
    cache.add(name, hashlib.sha256(content).hexdigest(), lambda path: path.write_bytes(content))


def test_eviction_removes_the_least_recently_used_build_and_no_foreign_file(tmp_path):
    (tmp_path / "notes.tar.gz").write_bytes(bytes(9999))
    for age, name in enumerate(["newest", "unused", "oldest"]):
        add(BuildCache(tmp_path, 1), name)
        os.utime(next(tmp_path.glob(f"{name}.*")), (0, 1000 - age))
    cache = BuildCache(tmp_path, 3 * KILOBYTE)

    assert cache.get_verified("oldest", print)
    add(cache, "llama.cpp-1")

    assert sorted(path.name.partition(".")[0] for path in tmp_path.iterdir()) == ["llama", "newest", "notes", "oldest"]


def test_builds_of_the_current_run_are_kept_beyond_the_size_limit(tmp_path):
    cache = BuildCache(tmp_path, 0)

    add(cache, "one")
    add(cache, "two")

    assert "one" in cache
    assert "two" in cache


def test_a_builds_checksum_is_verified_on_every_use(tmp_path):
    cache = BuildCache(tmp_path, 1)
    add(cache, "one")
    cache.get_verified("one", print).path.write_bytes(b"y" * 1024)

    assert not cache.get_verified("one", print)
    with pytest.raises(HostError):
        cache.add("two", "0" * 64, lambda path: path.write_bytes(b"cut short"))
    assert list(tmp_path.iterdir()) == []


def test_builds_in_a_shared_folder_are_readable_and_writable_by_the_group(tmp_path):
    tmp_path.chmod(0o2770)
    before = os.umask(0o077)
    try:
        add(BuildCache(tmp_path, 1), "one")
    finally:
        os.umask(before)

    assert next(tmp_path.iterdir()).stat().st_mode & 0o060 == 0o060


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("../outside", b"", "contains the unsafe entry"), ("build.json", b'{"format": 2}', "a newer labrig wrote")],
)
def test_a_host_refuses_a_build_with_an_unsafe_path_or_a_newer_format(tmp_path, name, content, message):
    (tmp_path / "cache/builds").mkdir(parents=True)
    with tarfile.open(tmp_path / "cache/builds/one.tar.gz", "w:gz") as tar:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))

    with pytest.raises(JobError, match=message):
        artefacts.unpack(tmp_path, "one", tmp_path / "generation")

    assert not (tmp_path / "outside").exists()
