"""A personal environment's lease on a generation ends only when the environment is certainly gone."""

import json
import threading
from pathlib import Path

import pytest

from worker.generations import leases


@pytest.fixture
def lease(tmp_path):
    leases.prepare(tmp_path)
    (tmp_path / "mine").mkdir()
    return leases.take(tmp_path, "default/python-1", tmp_path / "mine/.hold-gone")


def is_leased(root, name="default/python-1"):
    return leases.is_leased(root, root / "generations" / name)


def rewrite(lease, **changes):
    lease.file.write_text(json.dumps(json.loads(lease.file.read_text()) | changes))


def test_a_lease_lasts_as_long_as_its_marker_file(tmp_path, lease):
    lease.marker.touch()
    assert (is_leased(tmp_path), is_leased(tmp_path, "default/python-11")) == (True, False)
    lease.marker.unlink()
    assert (is_leased(tmp_path), lease.file.exists()) == (False, False)


def test_a_lease_is_kept_if_the_home_is_not_mounted(tmp_path, lease):
    rewrite(lease, mount=str(tmp_path / "mine"))
    assert is_leased(tmp_path)


def test_a_lease_is_kept_if_its_marker_is_behind_a_symlink(tmp_path, lease):
    (tmp_path / "link").symlink_to("mine")
    rewrite(lease, marker=str(tmp_path / "link/.hold-gone"))
    assert is_leased(tmp_path)


@pytest.mark.parametrize("change", [{"format": 2}, {"marker": 7}, {"marker": "/\0"}, {"more": "x" * leases.MAX_BYTES}])
def test_an_unreadable_lease_is_kept(tmp_path, lease, change):
    rewrite(lease, **change)
    assert is_leased(tmp_path)


@pytest.mark.parametrize("server", ["refuses", "hangs"])
def test_a_lease_is_kept_if_the_file_server_refuses_or_hangs(tmp_path, lease, monkeypatch, server):
    real_lstat, ended = Path.lstat, threading.Event()

    def lstat(path):
        if path != lease.marker:
            return real_lstat(path)
        if server == "hangs":
            ended.wait()
        raise PermissionError(path)

    monkeypatch.setattr(Path, "lstat", lstat)
    monkeypatch.setattr(leases, "_TIMEOUT_SECONDS", 0.5)
    assert is_leased(tmp_path)
    ended.set()
