"""When a hold may be released: only if its environment is certainly gone."""

import json
import threading
from pathlib import Path

import pytest

from worker.generations import leases


@pytest.fixture
def hold(tmp_path):
    leases.prepare(tmp_path)
    (tmp_path / "mine").mkdir()
    return leases.take(tmp_path, "default/python-1", tmp_path / "mine/.hold-gone")


def is_held(root, name="default/python-1"):
    return leases.is_leased(root, root / "generations" / name)


def rewrite(hold, **changes):
    hold.file.write_text(json.dumps(json.loads(hold.file.read_text()) | changes))


def test_it_lasts_as_long_as_its_marker(tmp_path, hold):
    hold.marker.touch()
    assert (is_held(tmp_path), is_held(tmp_path, "default/python-11")) == (True, False)
    hold.marker.unlink()
    assert (is_held(tmp_path), hold.file.exists()) == (False, False)


def test_a_home_that_is_not_mounted_keeps_it(tmp_path, hold):
    rewrite(hold, mount=str(tmp_path / "mine"))
    assert is_held(tmp_path)


def test_a_link_is_not_followed(tmp_path, hold):
    (tmp_path / "link").symlink_to("mine")
    rewrite(hold, marker=str(tmp_path / "link/.hold-gone"))
    assert is_held(tmp_path)


@pytest.mark.parametrize("change", [{"format": 2}, {"marker": 7}, {"marker": "/\0"}, {"more": "x" * leases.LARGEST}])
def test_one_that_cannot_be_understood_is_respected(tmp_path, hold, change):
    rewrite(hold, **change)
    assert is_held(tmp_path)


@pytest.mark.parametrize("server", ["refuses", "hangs"])
def test_a_file_server_that_will_not_say_keeps_it(tmp_path, hold, monkeypatch, server):
    real, ended = Path.lstat, threading.Event()

    def lstat(path):
        if path != hold.marker:
            return real(path)
        if server == "hangs":
            ended.wait()
        raise PermissionError(path)

    monkeypatch.setattr(Path, "lstat", lstat)
    monkeypatch.setattr(leases, "_PATIENCE_SECONDS", 0.5)
    assert is_held(tmp_path)
    ended.set()
