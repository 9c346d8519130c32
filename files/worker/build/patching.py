"""Applies patches to a tree, whatever its line endings. A patch applies whole or not at all."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from labrig.shared.errors import SourceError
from labrig.shared.specs import Edit, Patch
from worker import system

_BOM = "\ufeff"


class _DoesNotFit(Exception):
    pass


def apply(patches: Iterable[Patch], tree: Path, report: Callable[[str], None]) -> list[Path]:
    """Apply the patches, and return the files that were written."""
    written: dict[Path, bool] = {}
    for patch in patches:
        try:
            contents = _patched(patch.edits, tree)
        except _DoesNotFit as error:
            if not patch.lenient:
                remedy = "update the patch for this version, or limit the patch to other versions with `versions`"
                raise SourceError(f"the patch {patch.name} does not apply", [*error.args, remedy]) from None
            report(f"skipping the patch {patch.name}: {error.args[0]}")
            continue
        for path, text in contents.items():
            _write(path, text)
            written[path] = text is not None
        for edit in patch.edits:
            if edit.action == "chmod":
                (tree / edit.file).chmod(int(edit.new, 8))
        report(f"applied the patch {patch.name}")
    return [path for path, exists in written.items() if exists]


def _patched(edits: Iterable[Edit], tree: Path) -> dict[Path, str | None]:
    contents: dict[Path, str | None] = {}
    for edit in edits:
        path = (tree / edit.file).resolve()
        if not path.is_relative_to(tree.resolve()):
            raise _DoesNotFit(f"{edit.file} is outside {tree}")
        if path not in contents:
            contents[path] = path.read_bytes().decode("utf-8", "surrogateescape") if path.is_file() else None
        contents[path] = _edited(contents[path], edit)
    return contents


def _edited(text: str | None, edit: Edit) -> str | None:
    action = edit.action
    if (text is None) != (action == "create"):
        raise _DoesNotFit(f"{edit.file} {'does not exist' if text is None else 'already exists'}")
    if action == "chmod":
        return text
    if text is None or action in ("overwrite", "delete"):
        return None if action == "delete" else edit.new

    bom, body = _BOM * text.startswith(_BOM), text.removeprefix(_BOM)
    matches = list(_pattern(edit.old, action).finditer(body))
    if not matches:
        is_applied = edit.new and _pattern(edit.new, action).search(body)
        reason = "already has this change" if is_applied else "lacks these lines"
        raise _DoesNotFit(f"{edit.file} {reason}:", *(f"  {line}" for line in edit.old.splitlines()[:7]))
    if action == "hunk":
        matches = [min(matches, key=lambda match: abs(body.count("\n", 0, match.start()) + 1 - edit.line))]
    for match in reversed(matches):
        is_crlf = "\r\n" in (match[0] if "\n" in match[0] else body)
        body = body[: match.start()] + edit.new.replace("\n", "\r\n" if is_crlf else "\n") + body[match.end() :]
    return bom + body


def _pattern(text: str, action: str) -> re.Pattern[str]:
    lines = r"\r?\n".join(map(re.escape, text.split("\n")))
    if action == "hunk":
        lines = f"^{lines}" + ("" if text.endswith("\n") else r"\Z")
    return re.compile(lines, re.MULTILINE)


def _write(path: Path, text: str | None) -> None:
    """Write a new file, so that any hard link to the old file keeps its content. None deletes the file."""
    mode = path.stat().st_mode if path.exists() else 0o644
    path.unlink(missing_ok=True)
    if text is not None:
        system.grant_folder(path.parent)
        path.write_bytes(text.encode("utf-8", "surrogateescape"))
        path.chmod(mode)
        system.grant_file(path)
