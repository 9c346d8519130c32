"""Replacing an adopted install's packages in place, including an interruption at each change to the disk."""

import os
import shutil
from itertools import count

import pytest

from worker.adoption import in_place

PACKAGES = "lib/python3.12/site-packages"


class Interrupted(BaseException):
    pass


def add_package(prefix, name, version, *files):
    record = f"{name}-{version}.dist-info/RECORD"
    for file, text in (dict.fromkeys(files, version) | {record: ",,\n".join([*files, record, ""])}).items():
        path = prefix / PACKAGES / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def contents(prefix):
    paths = (path for path in prefix.rglob("*") if in_place.BACKUP not in path.parts)
    return {str(path.relative_to(prefix)): path.is_file() and path.read_text() for path in paths}


@pytest.fixture
def old(tmp_path):
    add_package(tmp_path / "old", "torch", "1", "torch/a.py", "torch/gone/b.py", "../../../bin/torchrun")
    add_package(tmp_path / "old", "triton", "1", "triton/a.py")
    add_package(tmp_path / "old", "mine", "1", "mine.py", "shared.py")
    return tmp_path / "old"


@pytest.fixture
def new(tmp_path):
    add_package(tmp_path / "new", "torch", "2", "torch/a.py", "torch/c.py", "shared.py")
    add_package(tmp_path / "new", "Flash_Attn", "2", "flash/a.py")
    return tmp_path / "new"


def was_interrupted(monkeypatch, changes, work):
    """Run `work`, interrupt it after `changes` changes to the disk, and return whether it was interrupted."""
    made = count(1)

    def counted(change):
        def change_or_stop(*arguments, **options):
            if next(made) > changes:
                raise Interrupted
            return change(*arguments, **options)

        return change_or_stop

    with monkeypatch.context() as patch:
        for module, name in ((os, "replace"), (os, "unlink"), (os, "rmdir"), (shutil, "copy2")):
            patch.setattr(module, name, counted(getattr(module, name)))
        try:
            work()
        except Interrupted:
            return True
    return False


def test_the_original_is_restored_after_an_interruption_at_any_point(old, new, monkeypatch):
    environment, before = in_place.Environment(old), contents(old)

    def fail_then_adopt_then_restore():
        environment.take_from(new, ["triton"])
        environment.undo()
        assert contents(old) == before
        environment.take_from(new, ["triton"])
        environment.keep()
        assert environment.summary([])["versions"] == {"flash-attn": "2", "mine": "1", "torch": "2"}
        environment.restore()

    for changes in count():
        interrupted = was_interrupted(monkeypatch, changes, fail_then_adopt_then_restore)
        environment.restore()
        assert (contents(old), (old / in_place.BACKUP).exists()) == (before, False), changes
        if not interrupted:
            break
    assert changes > 50


def test_a_repair_replaces_only_the_packages_that_differ(old, new):
    environment, flash = in_place.Environment(old), old / PACKAGES / "flash/a.py"
    environment.take_from(new, [])
    environment.keep()
    adopted = contents(old)
    (old / PACKAGES / "torch/a.py").write_text("3")
    os.link(flash, old.parent / "witness")

    environment.take_from(new, [])

    assert contents(old) == adopted
    assert flash.samefile(old.parent / "witness")


def test_packages_that_require_the_replaced_torch_are_listed(old):
    add_package(old, "torchvision", "0.22.1+cu128")
    requirements = {
        "xformers": "torch ==2.1.2",
        "older": "torch (==2.1.2+cu121)",
        "fits": "torchvision==0.22.1",
        "series": "torchvision==0.22.*",
        "loose": "torch>=2",
        "optional": "torch==2.1.2; extra == 'old'",
        "unrelated": "mine==2",
    }
    for name, requirement in requirements.items():
        add_package(old, name, "1")
        (old / PACKAGES / f"{name}-1.dist-info/METADATA").write_text(f"Name: {name}\nRequires-Dist: {requirement}\n")

    found = in_place.Environment(old).conflicting_pins(["torch", "torchvision"])

    assert found == [("older", "torch", "2.1.2"), ("xformers", "torch", "2.1.2")]


def test_files_behind_a_symlink_are_not_changed(old, new, tmp_path):
    (old / PACKAGES / "torch").rename(tmp_path / "work")
    (old / PACKAGES / "torch").symlink_to(tmp_path / "work")
    before = contents(tmp_path / "work"), contents(old)

    with pytest.raises(OSError, match="leads out of"):
        in_place.Environment(old).take_from(new, [])

    assert (contents(tmp_path / "work"), contents(old)) == before


def test_the_owners_edits_to_a_package_are_saved_by_a_repair_and_by_a_restore(old, new):
    environment = in_place.Environment(old)

    def repair():
        environment.take_from(new, [])
        return environment.keep()

    def owners_copies():
        return sorted(path.read_text() for path in old.glob(f"{in_place.BACKUP}/changed-*/torch/**/a.py"))

    assert repair() is None
    (old / PACKAGES / "torch/c.py").unlink()
    assert repair() is None

    (old / PACKAGES / "torch/a.py").write_text("first edit")
    assert "changed-" in repair()
    (old / PACKAGES / "torch/a.py").write_text("second edit")
    environment.restore()

    assert (old / PACKAGES / "torch/a.py").read_text() == "1"
    assert owners_copies() == ["first edit", "second edit"]
