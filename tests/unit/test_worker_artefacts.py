"""Another host may have made a stored build, so nothing in one is trusted."""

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


def pack(archive, members, about=b'{"format": 1}'):
    with tarfile.open(archive, "w:gz") as tar:
        for name, kind, target in members:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname, entry.mode = kind, target, 0o6777
            tar.addfile(entry)
        entry = tarfile.TarInfo("build.json")
        entry.size = len(about)
        tar.addfile(entry, io.BytesIO(about))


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
def test_what_could_reach_outside_is_refused_before_anything_is_written(tmp_path, archive, members):
    pack(archive, [(name.format(top=tmp_path), kind, target.format(top=tmp_path)) for name, kind, target in members])
    with pytest.raises(JobError, match="which labrig would not have put there"):
        artefacts.unpack(tmp_path, "a", tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]


def test_a_link_to_a_neighbour_is_kept_and_special_bits_are_not(tmp_path, archive):
    pack(archive, [("bin/libx.so.1", FILE, ""), ("bin/libx.so", LINK, "libx.so.1")])
    artefacts.unpack(tmp_path, "a", tmp_path / "out")
    assert (tmp_path / "out/bin/libx.so").stat().st_mode & 0o7777 == 0o755


@pytest.mark.parametrize("about", [b"", b"[]", b'{"format": "1"}'])
def test_a_build_that_does_not_say_what_it_is(tmp_path, archive, about):
    pack(archive, [], about)
    with pytest.raises(JobError, match=r"has no build\.json that labrig wrote"):
        artefacts.unpack(tmp_path, "a", tmp_path / "out")


@pytest.mark.parametrize("length", [0, 30])
def test_an_archive_that_was_cut(tmp_path, archive, length):
    pack(archive, [("x", FILE, "")])
    archive.write_bytes(archive.read_bytes()[:length])
    with pytest.raises(JobError, match="cannot be unpacked"):
        artefacts.unpack(tmp_path, "a", tmp_path / "out")


def test_an_archive_that_would_fill_the_disk(tmp_path, archive):
    with tarfile.open(archive, "w:gz") as tar:
        entry = tarfile.TarInfo("hole")
        entry.pax_headers = {"GNU.sparse.map": "0,0", "GNU.sparse.size": str(1 << 60)}
        tar.addfile(entry)
    with pytest.raises(JobError, match="MB are free"):
        artefacts.unpack(tmp_path, "a", tmp_path / "out")
