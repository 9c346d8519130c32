"""Diffs as git and diff write them, read on the controller and applied by the worker."""

import random
import shutil
import subprocess

import pytest

from labrig.inputs.patches import read_patch
from labrig.shared.errors import JobError
from worker import system
from worker.build import patching

DIFF_COMMANDS = {
    "git": ["git", "diff", "--no-index", "--no-renames", "--no-prefix", "a", "b"],
    "diff": ["diff", "-Nru", "a", "b"],
}


@pytest.fixture(autouse=True)
def _as_an_ordinary_account(monkeypatch):
    monkeypatch.setattr(system.linux, "is_administrator", lambda: False)


def write(folder, files):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)


def read(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def applied(tmp_path, before, after, to, diff_tool="git"):
    write(tmp_path / "a", before)
    write(tmp_path / "b", after)
    write(tmp_path / "tree", to)
    (tmp_path / "p.diff").write_bytes(
        subprocess.run(DIFF_COMMANDS[diff_tool], cwd=tmp_path, capture_output=True).stdout
    )
    patching.apply([read_patch(tmp_path / "p.diff", {"src": "p.diff"})], tmp_path / "tree", print)
    return read(tmp_path / "tree")


@pytest.mark.parametrize("diff_tool", DIFF_COMMANDS)
def test_any_change_is_reproduced_whatever_the_line_endings(tmp_path, diff_tool):
    rng = random.Random(diff_tool)
    words = [b"x", b"}", b"", b"-- sql", b"++", b"\\n", b"\xe9", b"\x0c", b"@@ -1 +1 @@"]

    def text(lines):
        return b"\n".join([*lines, b"end"]) + rng.choice([b"\n", b"\n", b""])

    def as_on_windows(files):
        return {name: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n") for name, content in files.items()}

    for _ in range(60):
        lines = rng.choices(words, k=rng.randint(1, 40))
        changed = [new for line in lines for new in rng.choices([[line], [], [line, b"new"]], [8, 1, 1])[0]]
        before, after = {"src/f.c": text(lines)}, {"src/f.c": text([*changed, b"last"])}

        assert applied(tmp_path, before, after, before, diff_tool) == after
        assert applied(tmp_path, before, after, as_on_windows(before), diff_tool) == as_on_windows(after)
        assert applied(tmp_path, as_on_windows(before), as_on_windows(after), before, diff_tool) == after


@pytest.mark.parametrize("diff_tool", DIFF_COMMANDS)
def test_a_patch_can_add_and_delete_files(tmp_path, diff_tool):
    before, after = {"old.py": b"1\n"}, {"new/file.py": b"2\n"}

    assert applied(tmp_path, before, after, before, diff_tool) == after


def test_a_new_script_is_executable_whatever_prefixes_git_uses(tmp_path):
    header = "diff --git i/gen.sh w/gen.sh\nnew file mode 100755\nindex 0000000..1234567\n--- /dev/null\n+++ w/gen.sh\n"
    (tmp_path / "p.diff").write_text(f"{header}@@ -0,0 +1,2 @@\n+#!/bin/sh\n+echo made\n")

    patching.apply([read_patch(tmp_path / "p.diff", {"src": "p.diff"})], tmp_path, print)

    assert subprocess.check_output(tmp_path / "gen.sh") == b"made\n"


def test_a_diff_that_has_lost_its_last_newline_joins_no_lines(tmp_path):
    (tmp_path / "p.diff").write_text("--- a/f\n+++ b/f\n@@ -1 +1 @@\n-old\n+new")
    (tmp_path / "f").write_text("old\nnext\n")

    patching.apply([read_patch(tmp_path / "p.diff", {"src": "p.diff"})], tmp_path, print)

    assert (tmp_path / "f").read_text() == "new\nnext\n"


def test_a_hunk_finds_lines_that_have_moved(tmp_path):
    assert applied(tmp_path, {"f": b"a\nb\n"}, {"f": b"a\nc\n"}, {"f": b"0\nxa\nb\na\nb\n"}) == {
        "f": b"0\nxa\nb\na\nc\n"
    }


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"g": b"other\n"}, "g lacks these lines:"),
        ({"g": b"new\n"}, "g already has this change:"),
        ({}, "g does not exist"),
    ],
)
def test_a_patch_that_does_not_fit_changes_nothing(tmp_path, second, message):
    tree = {"f": b"old\n"} | second

    with pytest.raises(JobError, match=r"p\.diff does not apply") as failure:
        applied(tmp_path, dict.fromkeys("fg", b"old\n"), dict.fromkeys("fg", b"new\n"), tree)

    assert failure.value.evidence[0] == message
    assert read(tmp_path / "tree") == tree


def test_a_patch_stays_inside_its_tree(tmp_path):
    write(tmp_path / "cache", {"f": b"old\n"})
    write(tmp_path / "tree", {})
    (tmp_path / "tree/hard").hardlink_to(tmp_path / "cache/f")
    (tmp_path / "tree/soft").symlink_to(tmp_path / "cache/f")
    (tmp_path / "new").write_text("new\n")

    def overwrite(name):
        patching.apply([read_patch(tmp_path / "new", {"src": "new", "dest": name})], tmp_path / "tree", print)

    overwrite("hard")
    with pytest.raises(JobError):
        overwrite("soft")
    assert read(tmp_path / "cache") == {"f": b"old\n"}
