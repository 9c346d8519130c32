"""Reads the entries of `huggingface_models`, and selects the files of a repository that they ask for."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from labrig.errors import HostError
from labrig.inputs.settings import Settings
from labrig.shared.models import COMMIT, ListRepository

SETTING = "huggingface_models"
MAIN = "main"

_PYTORCH = ("*.safetensors", "*model*.bin", "*.pt", "*.pth", "*.ckpt")
# `original` has the weights in the format of the publisher's own code.
_OTHER_FRAMEWORKS = (
    *("*.h5", "*.h5.index.json", "*.msgpack", "*.msgpack.index.json", "*.ot", "*.tflite", "*.gguf", "*.mlmodel"),
    *("*.onnx", "*.onnx_data", "*.onnx.data", "*.mlpackage/", "*openvino_model*", "onnx/", "openvino/", "coreml/"),
    "original/",
)
_PICKLED = ("*model*.bin", "*model*.bin.index*.json")


@dataclass(frozen=True, order=True)
class Selection:
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def apply(self, paths: Sequence[str]) -> list[str]:
        if unused := [pattern for pattern in self.include if not any(_matches(path, [pattern]) for path in paths)]:
            raise HostError(f"no file matches {unused[0]}", [f"correct `include` in {SETTING}"])
        paths = [path for path in paths if not _matches(path, self.exclude)]
        return [path for path in paths if _matches(path, self.include)] if self.include else _without_copies(paths)


@dataclass(frozen=True)
class Repository:
    """A revision of a repository, with the selections of all its entries. `refs` are the names that load it offline."""

    repo: str
    revision: str
    selections: tuple[Selection, ...]
    refs: tuple[str, ...]

    def __str__(self) -> str:
        return self.repo if self.revision == MAIN else f"{self.repo} at {self.revision}"

    @property
    def is_a_commit(self) -> bool:
        return bool(re.fullmatch(COMMIT, self.revision))

    @property
    def asked(self) -> dict[str, str]:
        """Return the identity in the lock. The hub's address is left out, since a mirror has the same commits."""
        return {"location": f"hf://{self.repo}", "ref": self.revision}

    def listing_request(self, settings: Settings, commit: str | None = None) -> ListRepository:
        return ListRepository(
            hub=settings["huggingface_url"].rstrip("/"),
            token=(settings["huggingface_token"] or "").strip(),
            repo=self.repo,
            revision=commit or self.revision,
            offline=settings["offline"],
        )

    def select(self, paths: Sequence[str]) -> set[str]:
        if not (selected := {path for selection in self.selections for path in selection.apply(paths)}):
            raise HostError(f"none of the files of {self} is selected", [f"correct `exclude` in {SETTING}"])
        return selected


def repositories(environments: Iterable[Settings]) -> list[Repository]:
    """Return the repositories that any of these environments lists."""
    selections: dict[tuple[str, str], set[Selection]] = {}
    for written in (written for settings in environments for written in settings[SETTING]):
        entry: Mapping[str, Any] = {"repo": written} if isinstance(written, str) else written
        selection = Selection(tuple(entry.get("include", ())), tuple(entry.get("exclude", ())))
        selections.setdefault((entry["repo"], entry.get("revision", MAIN)), set()).add(selection)

    found: list[Repository] = []
    for (repo, revision), wanted in selections.items():
        refs = [] if re.fullmatch(COMMIT, revision) else [revision]
        # A name alone means `main`, so the first revision that is listed stands in for that branch.
        if (repo, MAIN) not in selections and all(other.repo != repo for other in found):
            refs.append(MAIN)
        found.append(Repository(repo, revision, tuple(sorted(wanted)), tuple(refs)))
    return found


def _matches(path: str, patterns: Iterable[str]) -> bool:
    """Match as huggingface_hub does: `*` also matches a slash, and a trailing slash means a whole folder."""
    return any(fnmatchcase(path, pattern + "*" * pattern.endswith("/")) for pattern in patterns)


def _without_copies(paths: list[str]) -> list[str]:
    """Leave out the weights that the repository also has in a format that PyTorch's libraries prefer."""
    usual = [path for path in paths if not _matches(path, _OTHER_FRAMEWORKS)]
    if not any(_matches(path, _PYTORCH) for path in usual):
        return paths
    folders = {posixpath.dirname(path) for path in usual if path.endswith(".safetensors")}
    return [
        path
        for path in usual
        if not (posixpath.dirname(path) in folders and _matches(posixpath.basename(path), _PICKLED))
    ]
