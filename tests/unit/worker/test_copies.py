"""A user's copy of a site's plug-ins."""

import shutil

import pytest

from labrig_env import copies


@pytest.fixture
def update(tmp_path):
    """Return a function that gives the site these files, updates the copy, and returns the copy's files."""

    (tmp_path / "copy").mkdir()

    def update(files):
        shutil.rmtree(tmp_path / "site", ignore_errors=True)
        (tmp_path / "site").mkdir()
        for name, text in files.items():
            write(tmp_path / "site" / name, text).chmod(0o555)
        copies.update(tmp_path / "site", tmp_path / "copy", repr(files))
        return files_in(tmp_path / "copy")

    return update


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".labrig-copy.json")
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_the_copy_is_writable_and_follows_the_site(update, tmp_path):
    update({"a/main.py": "1", "a/old/part.py": "1", "a/swap": "file", "a/名\u3000前": "1"})
    assert (tmp_path / "copy/a/名\u3000前").exists()
    assert (tmp_path / "copy/a/main.py").stat().st_mode & 0o700 == 0o700
    write(tmp_path / "copy/a/old/__pycache__/part.pyc", "")

    second = {"a/main.py": "2", "a/old": "file", "a/swap/part.py": "2"}

    assert update(second) == second


def test_a_changed_file_stays_until_the_site_changes_that_file_and_is_then_renamed(update, tmp_path):
    update({"a/main.py": "1", "a/settings": "default"})
    write(tmp_path / "copy/a/settings", "mine")

    assert update({"a/main.py": "2", "a/settings": "default"})["a/settings"] == "mine"
    files = update({"a/main.py": "2", "a/settings": "new default"})

    assert files.pop("a/settings") == "new default"
    assert sorted(files.values()) == ["2", "mine"]


def test_the_files_of_a_dropped_plug_in_are_out_of_the_way_until_the_plug_in_returns(update, tmp_path):
    both = {"a/main.py": "1", "a/models/README": "1", "b/main.py": "1"}
    update(both)
    write(tmp_path / "copy/a/models/my\u202fweights", "downloaded")

    assert update({}) == {}
    assert not list((tmp_path / "copy").iterdir())
    assert files_in(tmp_path / "copy.removed") == {"a/models/my\u202fweights": "downloaded"}
    assert update(both) == both | {"a/models/my\u202fweights": "downloaded"}


def test_a_changed_file_makes_way_for_the_sites_folder(update, tmp_path):
    update({"a/settings": "default"})
    write(tmp_path / "copy/a/settings", "mine")

    assert sorted(update({"a/settings/main": "new"}).values()) == ["mine", "new"]


def test_a_users_own_folders_and_links_are_never_touched(update, tmp_path, capsys):
    site = {"a/main.py": "1", "a/models/README": "1", "b/main.py": "1", "c/main.py": "1"}
    write(tmp_path / "copy/c/main.py", "mine")
    update(site)
    assert "copy/c is used in place of the site's c" in capsys.readouterr().out
    shutil.copytree(tmp_path / "copy/a", tmp_path / "copy/fork")
    (tmp_path / "disk").mkdir()
    for name in ("a/models", "b"):
        (tmp_path / "copy" / name).symlink_to((tmp_path / "copy" / name).rename(tmp_path / "disk" / name[-1]))
    outside = files_in(tmp_path / "disk")

    assert update(dict.fromkeys(site, "2"))["a/main.py"] == "2"
    assert update({}) == {"c/main.py": "mine", "fork/main.py": "1", "fork/models/README": "1"}
    assert files_in(tmp_path / "disk") == outside


def test_an_update_that_was_cut_short_is_finished(update, tmp_path, monkeypatch):
    update({"a/first": "1", "a/second": "1"})
    second, real = {"a/first": "2", "a/second": "2"}, shutil.copy

    def copy_once(source, target, **options):
        monkeypatch.setattr(shutil, "copy", lambda _, target, **__: target.write_text("half") / 0)
        real(source, target, **options)

    monkeypatch.setattr(shutil, "copy", copy_once)
    with pytest.raises(ZeroDivisionError):
        update(second)
    monkeypatch.undo()

    assert update(second) == second
