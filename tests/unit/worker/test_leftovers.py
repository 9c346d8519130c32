"""The limits of a host's stored builds and sources."""

import os
import time

import pytest

from worker import system
from worker.generations import leftovers

DAY = 24 * 3600
GIGABYTE = 1 << 30


def add(path, gigabytes, days):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    os.truncate(path, int(gigabytes * GIGABYTE))
    os.utime(path, (time.time() - days * DAY,) * 2)
    return path


def running(root, name):
    add(root / "jobs" / name / "starting", 0, 0)
    return system.waiting_for(root / "jobs" / name / "lock", lambda: None)


@pytest.fixture
def root(tmp_path):
    with running(tmp_path, "install"):
        yield tmp_path


def test_old_sources_and_those_beyond_the_limit_are_deleted_unless_another_job_runs(root):
    sizes_and_ages = {"a": (1.5, 0), "b": (1, 0.5), "c": (0.1, 2), "d": (0, 31)}
    files = {name: add(root / "cache/sources" / (name * 40), *given) for name, given in sizes_and_ages.items()}
    files["foreign"] = add(root / "cache/sources/notes", 0, 400)
    with running(root, "compile"):
        leftovers.clear(root, (), ())
    assert all(path.exists() for path in files.values())

    leftovers.clear(root, (), ())

    assert [name for name, path in files.items() if path.exists()] == ["a", "b", "foreign"]


def test_builds_that_no_generation_has_are_kept_within_an_age_and_a_size(root):
    sizes_and_ages = {"needed": (9, 400), "new": (3, 2), "too-large": (3, 3), "old": (0, 15)}
    for name, (gigabytes, days) in sizes_and_ages.items():
        add(root / f"cache/builds/{name}-{'0' * 16}.tar.gz", gigabytes, days)
        add(root / f"cache/builds/{name}-{'0' * 16}.sha256", 0, days)

    leftovers.clear(root, [f"needed-{'0' * 16}"], ())

    assert sorted(path.name[:-24] for path in root.glob("cache/builds/*.tar.gz")) == ["needed", "new"]


def test_uvs_cache_is_emptied_beyond_its_limit_and_no_link_is_followed(root):
    checkout, outside = add(root / "cache/uv/git-v0/db/pack", 0.5, 0), add(root / "elsewhere/file", 9, 0)
    (root / "cache/uv/planted-v0").symlink_to(outside.parent)
    leftovers.clear(root, (), ())
    assert checkout.exists()

    add(root / "cache/uv/sdists-v9/build/object", 0.6, 0)
    leftovers.clear(root, (), ())

    assert (checkout.exists(), outside.exists()) == (False, True)
