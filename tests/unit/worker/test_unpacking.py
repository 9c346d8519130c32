"""Untrusted archives: what is unpacked, and what is refused."""

import io
import os
import random
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from worker.fetch.unpacking import Refused, unpack, unpack_here, verify_archive

LINK, HARD_LINK = tarfile.SYMTYPE, tarfile.LNKTYPE


def tar_of(path, *members, mode="w"):
    """Write a tar file and return its path. A member is (name, content) or (name, type, link target)."""
    with tarfile.open(path, mode) as tar:
        for name, *rest in members:
            member, content = tarfile.TarInfo(name), b""
            if len(rest) == 2:
                member.type, member.linkname = rest
            else:
                content = rest[0]
                member.size, member.mode, member.mtime = len(content), 0o6777, 1000
            tar.addfile(member, io.BytesIO(content))
    return path


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "around/tree").mkdir(parents=True)
    (tmp_path / "around/precious").write_text("as it was")
    yield tmp_path / "around/tree"
    assert sorted(path.name for path in (tmp_path / "around").iterdir()) == ["precious", "tree"]
    assert (tmp_path / "around/precious").read_text() == "as it was"


@pytest.mark.parametrize(
    "members",
    [
        [("../precious", b"x")],
        [("a/../../precious", b"x")],
        [("{around}/precious", b"x")],
        [("link", LINK, "../precious")],
        [("a/link", LINK, "../../precious")],
        [("link", LINK, "{around}/precious")],
        [("up", LINK, ".."), ("up/precious", b"x")],
        [("here", LINK, "."), ("here/link", LINK, "../precious")],
        [("link", LINK, "here/../precious"), ("here", LINK, ".")],
        [("copy", HARD_LINK, "../precious")],
        [("copy", HARD_LINK, "{around}/precious")],
        [("pipe", tarfile.FIFOTYPE, "")],
    ],
    ids=str,
)
def test_a_tar_that_escapes_the_folder_is_refused(tmp_path, folder, members):
    members = [
        [field.format(around=folder.parent) if isinstance(field, str) else field for field in member]
        for member in members
    ]

    with pytest.raises(Refused):
        unpack(tar_of(tmp_path / "a.tar", *members), folder)

    assert all(path.resolve().is_relative_to(folder) for path in folder.iterdir())


@pytest.mark.parametrize("name", ["../precious", "/precious"])
def test_a_zip_that_escapes_the_folder_is_refused(tmp_path, folder, name):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped:
        zipped.writestr(name, "x")

    with pytest.raises(Refused, match="outside the archive"):
        unpack(tmp_path / "a.zip", folder)


def test_a_second_archive_is_not_written_through_the_links_of_the_first(tmp_path, folder):
    unpack(tar_of(tmp_path / "a.tar", ("a/file", b"first"), ("b", LINK, "a"), ("c", LINK, "a/file")), folder)

    unpack(tar_of(tmp_path / "b.tar", ("c", b"second")), folder)
    with pytest.raises(Refused, match="through a link"):
        unpack(tar_of(tmp_path / "c.tar", ("b/file", b"third")), folder)

    assert [(folder / name).read_text() for name in ("a/file", "c")] == ["first", "second"]


@pytest.mark.parametrize("may_link", [True, False], ids=["links", "copies"])
def test_internal_links_mtimes_and_ordinary_permission_bits_are_kept(tmp_path, folder, monkeypatch, may_link):
    def refuse(*_):
        raise PermissionError

    if not may_link:
        monkeypatch.setattr("pathlib.Path.symlink_to", refuse)
    members = [("./bin/tool", LINK, "../lib/tool"), ("lib/tool", b"code"), ("lib/twin", HARD_LINK, "lib/tool")]

    unpack(tar_of(tmp_path / "a.tgz", *members, mode="w:gz"), folder)

    assert {(folder / name).read_bytes() for name in ("bin/tool", "lib/tool", "lib/twin")} == {b"code"}
    assert (folder / "bin/tool").is_symlink() == may_link
    status = (folder / "lib/tool").stat()
    assert (status.st_mode & 0o7777, status.st_mtime) == (0o755, 1000)


@pytest.mark.skipif(not shutil.which("zstd"), reason="zstd makes the archive")
def test_a_multi_frame_zstd_archive_is_unpacked_and_a_truncated_archive_is_refused(tmp_path, folder, monkeypatch):
    content = random.Random(0).randbytes(3 << 20) + bytes(9 << 20)
    plain = tar_of(tmp_path / "a.tar", ("big", content), ("last", b"end")).read_bytes()
    # Two frames, with a larger window than a reader allows by default.
    halves = (plain[:100_000], plain[100_000:])
    packed = b"".join(subprocess.check_output(["zstd", "-1", "--long=28"], input=half) for half in halves)
    (tmp_path / "whole").write_bytes(packed)
    (tmp_path / "cut").write_bytes(packed[: 2 << 20])
    monkeypatch.chdir(folder)

    unpack_here(os.fspath(tmp_path / "whole"))
    assert ((folder / "big").read_bytes(), (folder / "last").read_bytes()) == (content, b"end")

    with pytest.raises(SystemExit, match="is incomplete"):
        unpack_here(os.fspath(tmp_path / "cut"))


@pytest.mark.parametrize("kind", ["gztar", "bztar", "xztar", "zip", "zstd"])
@pytest.mark.parametrize("command", [unpack_here, verify_archive])
def test_a_single_corrupt_byte_is_detected(tmp_path, folder, monkeypatch, kind, command):
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/noise").write_bytes(random.Random(0).randbytes(200_000))  # stored without compression
    archive = Path(shutil.make_archive(tmp_path / "a", kind.replace("zstd", "tar"), tmp_path / "tree"))
    if kind == "zstd":
        if not shutil.which("zstd"):
            pytest.skip("zstd makes the archive")
        archive.write_bytes(subprocess.check_output(["zstd", "-1"], input=archive.read_bytes() + bytes(4 << 20)))
    monkeypatch.chdir(folder)
    command(os.fspath(archive))

    content = bytearray(archive.read_bytes())
    content[len(content) // 2] ^= 1
    archive.write_bytes(content)
    with pytest.raises(SystemExit, match="error: "):
        command(os.fspath(archive))
