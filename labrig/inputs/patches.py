"""Reads a site's patches into edits, so that a bad one is found before any host is touched."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from labrig.shared.specs import Edit, Patch
from labrig.versions import within

_NO_FILE = "/dev/null"
_GIT_PREFIXES = tuple("abciow")


def read_patch(path: Path, setting: Mapping[str, str]) -> Patch:
    """Read a patch from its `src`, `dest` and `versions` settings. Raise ValueError with what was expected."""
    name, versions = setting["src"], setting.get("versions", "")
    try:
        SpecifierSet(versions)
        text = path.read_bytes().decode("utf-8", "surrogateescape")
    except InvalidSpecifier:
        raise ValueError(f"a range of versions such as >=2.8,<2.9, found {versions!r}") from None
    except OSError as error:
        raise ValueError(f"a file on the controller, but {name} cannot be read: {error.strerror}") from None
    edits = [Edit("overwrite", setting["dest"], new=text)] if "dest" in setting else _edits_of(text, name)
    for edit in edits:
        if edit.file.startswith("/") or ".." in PurePosixPath(edit.file).parts:
            raise ValueError(f"paths inside the patched source, but {name} changes {edit.file}")
    return Patch(name, tuple(edits), versions)


def _edits_of(diff: str, name: str) -> list[Edit]:
    if skip := re.search(r"^Only in .*", diff, re.MULTILINE):
        raise ValueError(f"a diff with every file's content, as `diff -ruN` makes, but {name} says {skip[0].strip()!r}")
    try:
        # A diff marks a file that lacks its last newline. If the diff itself lacks one, an editor has dropped it.
        files = PatchSet(diff.replace("\ufeff", "").replace("\r\n", "\n").removesuffix("\n") + "\n")
    except UnidiffParseError as error:
        raise ValueError(f"a unified diff, but {name} is damaged: {str(error).strip()}") from None
    if not (edits := [edit for file in files for edit in _edits_to(file, name)]):
        raise ValueError(f"a unified diff in {name}, or `{{src: {name}, dest: PATH}}` to replace a whole file")
    return edits


def _edits_to(file: PatchedFile, name: str) -> Iterator[Edit]:
    before, after = (PurePosixPath(path.strip('"')) for path in (file.source_file, file.target_file))
    path = before if str(after) == _NO_FILE else after
    target = str(PurePosixPath(*path.parts[1:]) if _has_prefixes(before, after) else path)
    is_move = before.parts[0] == "a" and after.parts[0] == "b" and before.parts[1:] != after.parts[1:]
    if file.is_binary_file or file.is_symlink or file.is_submodule or is_move:
        raise ValueError(
            f"changes to lines of text, but {name} moves {target}, or has it as a binary, link or submodule"
        )
    if file.is_removed_file:
        yield Edit("delete", target)
    elif file.is_added_file:
        yield Edit("create", target, new="".join(_hunk_text(hunk, "+") for hunk in file))
    else:
        for hunk in file:
            if not hunk.source_length:
                raise ValueError(f"a diff with lines of context, but {name} has a hunk without any")
            yield Edit("hunk", target, _hunk_text(hunk, " -"), _hunk_text(hunk, " +"), hunk.target_start)
    if file.target_mode not in (None, file.source_mode):
        yield Edit("chmod", target, new=str(file.target_mode)[-3:])


def _has_prefixes(*sides: PurePosixPath) -> bool:
    """Return whether the two paths start in different folders, as `git diff` and `diff -ruN old new` write them."""
    tops = [side.parts[0] if len(side.parts) > 1 else "/" for side in sides if str(side) != _NO_FILE]
    return tops[0] in _GIT_PREFIXES if len(tops) == 1 else len(set(tops) - {"/"}) == 2


def _hunk_text(hunk: Hunk, line_types: str) -> str:
    text, is_included = "", False
    for line in hunk:
        if line.line_type == "\\" and is_included:  # "No newline at end of file"
            text = text.removesuffix("\n")
        if is_included := bool(line.line_type) and line.line_type in line_types:
            text += line.value
    return text


def suits(patch: Patch, version: str | None) -> bool:
    """Return whether a patch is for this version. A fork's version is unknown, so there the patch's context decides."""
    return version is None or within(version, patch.versions)
