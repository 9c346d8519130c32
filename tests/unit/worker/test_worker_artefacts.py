"""Unpacking a stored build. Another host may have made the build, so its contents are not trusted."""

import io
import tarfile

import pytest

from labrig.shared.errors import JobError
from worker.build import artefacts

FILE, LINK, HARD_LINK = tarfile.REGTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE


@pytest.fixture
def archive(tmp_path):
    (tmp_path / "cache/builds").mkdir(parents=True)
    return tmp_path / "cache/builds/a.tar.gz"


def pack(archive, members, build_json=b'{"format": 1}'):
    with tarfile.open(archive, "w:gz") as tar:
        for name, kind, target in members:
            member = tarfile.TarInfo(name)
            member.type, member.linkname, member.mode = kind, target, 0o6777
            tar.addfile(member)
        member = tarfile.TarInfo("build.json")
        member.size = len(build_json)
        tar.addfile(member, io.BytesIO(build_json))


@pytest.mark.parametrize(
    "members",
    [
        [("../x", FILE, "")],
        [("bin/../../x", FILE, "")],
        [("{top}/x", FILE, "")],
        [("bin\\..\\..\\x", FILE, "")],
        [("C:x", FILE, "")],
        [("\\\\server\\share\\x", FILE, "")],
        [("bin/x", LINK, "..")],
        [("bin/x", LINK, "{top}")],
        [("bin/x", LINK, "..\\..\\x")],
        [("bin/x", LINK, "C:x")],
        [("./bin", LINK, "lib"), ("bin/x", FILE, "")],
        [("x", LINK, "generation.json"), ("x", FILE, "")],
        [("bin/x", HARD_LINK, "build.json")],
        [("bin/x", tarfile.FIFOTYPE, "")],
    ],
    ids=str,
)
def test_a_member_that_could_escape_the_folder_is_refused_before_anything_is_written(tmp_path, archive, members):
    pack(archive, [(name.format(top=tmp_path), kind, target.format(top=tmp_path)) for name, kind, target in members])
    with pytest.raises(JobError, match="contains the unsafe entry"):
        artefacts.unpack(tmp_path, "a", tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]


def test_a_link_within_a_folder_is_kept_and_setuid_bits_are_dropped(tmp_path, archive):
    pack(archive, [("bin/libx.so.1", FILE, ""), ("bin/libx.so", LINK, "libx.so.1")])
    artefacts.unpack(tmp_path, "a", tmp_path / "out")
    assert (tmp_path / "out/bin/libx.so").stat().st_mode & 0o7777 == 0o755


@pytest.mark.parametrize("build_json", [b"", b"[]", b'{"format": "1"}'])
def test_a_build_without_a_valid_build_json_is_refused(tmp_path, archive, build_json):
    pack(archive, [], build_json)
    with pytest.raises(JobError, match=r"has no build\.json that labrig wrote"):
        artefacts.unpack(tmp_path, "a", tmp_path / "out")


@pytest.mark.parametrize("length", [0, 30])
def test_a_truncated_archive_is_refused(tmp_path, archive, length):
    pack(archive, [("x", FILE, "")])
    archive.write_bytes(archive.read_bytes()[:length])
    with pytest.raises(JobError, match="cannot be unpacked"):
        artefacts.unpack(tmp_path, "a", tmp_path / "out")


def test_an_archive_that_would_fill_the_disk_is_refused(tmp_path, archive):
    with tarfile.open(archive, "w:gz") as tar:
        member = tarfile.TarInfo("hole")
        member.pax_headers = {"GNU.sparse.map": "0,0", "GNU.sparse.size": str(1 << 60)}
        tar.addfile(member)
    with pytest.raises(JobError, match="MB are free"):
        artefacts.unpack(tmp_path, "a", tmp_path / "out")
