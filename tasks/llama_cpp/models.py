"""The models of `llama_cpp_models`: whether a host has each model, and the step that fetches it."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from labrig.api import SOURCE, Context, Pin, Refusal, Remote, Step, job, key_of, local_path
from labrig.shared.llama_cpp import FetchModel, MakeRoomForModel, ModelRecord
from labrig.shared.models import CacheModel, ModelFile
from labrig.shared.paths import MODEL

from .model_entries import Entry, conflicts, entries, hub_token, names

__all__ = ["Model", "conflicts", "declared", "names", "pins", "steps"]


class Model:
    """A model on a host. `path` is its first part; `sha256`, `megabytes` and `facts` are known once `is_present`."""

    def __init__(self, context: Context, entry: Entry) -> None:
        self._context, self._entry = context, entry
        self.name, self.path = entry.name, context.path("models", entry.files[0])
        self._state_name = MODEL + self.name.lower()
        self._state = context.installation.state_file(self._state_name)
        self._locked = next(iter(context.locked(entry.asked)), {})
        self._expected = list(entry.sha256 or self._locked.get("sha256", ()))
        self._key = key_of(entry.asked, entry.files, entry.path and list(map(_stamp, self._local_files())))

        self._why = self._why_fetch()
        self.is_present = not self._why
        self._record = self._state.read_as(ModelRecord) if self.is_present else ModelRecord()
        self.sha256: tuple[str, ...] = tuple(self._record.get("sha256", ()))
        self.megabytes: int | None = self._record.get("megabytes")
        self.facts: Mapping[str, Any] = self._record.get("facts", {})

    def _why_fetch(self) -> str | None:
        record = self._state.read_as(ModelRecord)
        if not record:
            return f"the host lacks {self._entry.location}"
        if record["key"] != self._key:
            return "the model's entry or file has changed"
        if self._expected not in ([], record["sha256"]):
            return "the hash of the host's file differs from the lock"
        return next(iter(self._state.damage()), None)

    def pin(self) -> Pin | None:
        """Return what to lock for the model, if anything. A file on the controller needs no pin."""
        if not self.is_present or self._entry.path or self._locked:
            return None
        chosen = {name: value for name in ("commit", "sha256") if (value := self._record.get(name))}
        return Pin(SOURCE, self._entry.asked, chosen)

    def step(self) -> Step | None:
        if not self._why:
            return None
        name, settings = f"{self._state_name[:40]}-{self._key}", self._context.settings
        local = self._local_files()
        run: Callable[[Remote], None]
        if local or settings["llama_cpp_models_via"] == "controller":
            run = partial(self._upload, name, local)
        else:
            run = job(self._context, name, FetchModel(self._state_name, self._key, self._parts()))
        return Step(name, f"Fetch the model {self.name}", self._why, run, replan=True, downloads=not local)

    def _local_files(self) -> list[Path]:
        """Return the model's parts on the controller: the files that the entry names, or the wheelhouse's copies."""
        entry, wheelhouse = self._entry, self._context.wheelhouse
        if not entry.path:
            copies = [wheelhouse / file for file in entry.original_files] if wheelhouse else []
            return copies if all(copy.is_file() for copy in copies) else []
        files = [local_path(self._context.site, path) for path in entry.for_each_part(entry.path)]
        if lacking := [file for file in files if not file.is_file()]:
            message = f"the model {self.name} needs {lacking[0]}, which is not a file on the controller"
            raise Refusal("no-model", message, "correct the model's path in llama_cpp_models")
        return files

    def _parts(self) -> tuple[ModelFile, ...]:
        entry, settings = self._entry, self._context.settings
        # A mirror, or a repository whose history was squashed, may lack the locked commit and still have its bytes.
        revisions = dict.fromkeys(filter(None, [self._locked.get("commit"), entry.revision or "main"]))
        urls = [] if entry.path else [entry.urls(settings["huggingface_url"], revision) for revision in revisions]
        from_hub = entry.is_on(settings["huggingface_url"])
        return tuple(
            ModelFile(
                file,
                entry.original_files[index],
                self._expected[index] if self._expected else None,
                urls=() if settings["offline"] else tuple(of_revision[index] for of_revision in urls),
                token=entry.token or (hub_token(settings) if from_hub else ""),
                from_hub=from_hub,
            )
            for index, file in enumerate(entry.files)
        )

    def _upload(self, name: str, local: list[Path], remote: Remote) -> None:
        context, wanted = self._context, self._parts()
        copies = remote.cache_model(CacheModel(wanted, tuple(map(str, local))), context.settings)
        # The host receives no URL and no token.
        files = tuple(
            ModelFile(file.file, file.name, copy["sha256"], copy["size"], copy["commit"])
            for file, copy in zip(wanted, copies, strict=True)
        )
        job(context, f"{name}-room", MakeRoomForModel(self._state_name, self._key, files))(remote)
        for copy in copies:
            remote.resume_upload(Path(copy["path"]), context.path("models", *copy["unfinished"]))
        job(context, name, FetchModel(self._state_name, self._key, files))(remote)


def _stamp(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, int(status.st_mtime)


def declared(context: Context) -> list[Model]:
    return [Model(context, entry) for entry in entries(context.settings)]


def steps(context: Context) -> tuple[Step, ...]:
    return tuple(step for model in declared(context) if (step := model.step()))


def pins(context: Context) -> tuple[Pin, ...]:
    return tuple(pin for model in declared(context) if (pin := model.pin()))
