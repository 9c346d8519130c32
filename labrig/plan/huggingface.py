"""Plans `huggingface_models`: the controller downloads each repository once, and uploads it to hosts."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import quote

from labrig.component.context import Context
from labrig.component.jobs import job
from labrig.errors import HostError, Refusal
from labrig.inputs.lock import SOURCE, Lock, Pin
from labrig.listing import first_few
from labrig.plan.huggingface_entries import SETTING, Repository, repositories
from labrig.plan.model import Change, HostPlan
from labrig.shared.digest import key_of
from labrig.shared.llama_cpp import ModelRecord
from labrig.shared.models import SHARED_MODELS, CacheModel, MakeRoomForRepository, ShareRepository
from labrig.shared.paths import DEFAULT_ENVIRONMENT, MODEL
from labrig.shared.requests import dump
from labrig.work.steps import Remote, Step

_SHORT_COMMIT = 12
# transformers asks the hub for each of these unless the cache says that it is absent. Without a network, that takes
# 23 seconds of retries for each file.
_OPTIONAL_FILES = (
    *("adapter_config.json", "added_tokens.json", "chat_template.jinja", "chat_template.json", "tokenizer.model"),
    *("special_tokens_map.json", "tokenizer.json", "tokenizer_config.json", "generation_config.json"),
    *("preprocessor_config.json", "processor_config.json", "custom_generate/generate.py"),
    *("model.safetensors", "model.safetensors.index.json"),
)


def plan_models(plan: HostPlan, context: Context) -> None:
    for repository in repositories(stack.context.settings for stack in plan.stacks):
        _SharedModel(context, repository, plan.stacks[0].lock).add_to(plan)


def variables(context: Context, host_context: Context) -> dict[str, str]:
    """Return an environment's variables. They are part of its key, so they do not depend on the list of models."""
    has_models = any(settings[SETTING] for settings in host_context.settings.environments().values())
    # An adopted install belongs to its owner, and gets no import hook.
    return {SHARED_MODELS: _cache_of(host_context)} if has_models and not context.adopted else {}


def _cache_of(context: Context) -> str:
    if not (written := context.settings.pinned("huggingface_cache")):
        return context.path("huggingface")
    if not context.system.is_absolute(cache := context.machine.expand(written)):
        message = f"huggingface_cache is {written}, which is not an absolute path on {context.machine.release}"
        raise Refusal("wrong-root", message, "set a path for each system, in group_vars/linux.yml and windows.yml")
    return cache


class _SharedModel:
    def __init__(self, context: Context, repository: Repository, lock: Lock) -> None:
        self._context, self._repository, self._cache = context, repository, _cache_of(context)
        name = repository.repo.rpartition("/")[2].lower()[:24]
        self._state_name = f"{MODEL}{name}-{key_of(repository.asked)}"
        self._state = context.installation.state_file(self._state_name)
        self._record = self._state.read_as(ModelRecord)
        self._key = key_of(self._cache, dump(repository))
        self._locked = next((pin.get("commit") for pin in lock.chosen(SOURCE, repository.asked)), None)
        # A repair of a model that the lock has lost must not move the model.
        self._commit = repository.revision if repository.is_a_commit else self._locked or self._record.get("commit")

    def add_to(self, plan: HostPlan) -> None:
        repository, before = self._repository, self._record.get("commit")
        if not (why := self._why_fetch()):
            if not self._locked and not repository.is_a_commit:
                plan.pins.append(Pin(SOURCE, repository.asked, {"commit": before}))
            return
        plan.steps += self._context.system.setup_steps(self._context.root)  # for a host that has no stack
        name = f"{self._state_name}-{key_of(self._key, self._commit)}"
        plan.steps.append(Step(name, f"Share the model {repository}", why, partial(self._fetch, name), downloads=True))
        if not before or before != self._commit:
            after = self._commit[:_SHORT_COMMIT] if self._commit else repository.revision
            plan.changes.append(
                Change(DEFAULT_ENVIRONMENT, "model", repository.repo, before and before[:_SHORT_COMMIT], after)
            )

    def _why_fetch(self) -> str | None:
        if not self._record:
            return "the host does not have the model yet"
        if self._record["commit"] != self._commit:
            return "the host's commit differs from the lock"
        if self._record["key"] != self._key:
            return "the model's entry or huggingface_cache has changed"
        return first_few(self._state.damage(), 1) or None

    def _fetch(self, name: str, remote: Remote) -> None:
        context, settings, repo = self._context, self._context.settings, self._repository.repo
        asked = self._repository.listing_request(settings, self._commit)
        listing = remote.list_repository(asked, settings)
        paths = [file["path"] for file in listing["files"]]
        selected = self._repository.select(paths)
        # The host receives no URL and no token.
        request = ShareRepository(
            state_file=self._state_name,
            key=self._key,
            cache=self._cache,
            machine=context.machine.identity,
            repo=repo,
            commit=listing["commit"],
            refs=self._repository.refs,
            files=tuple(file for file in listing["files"] if file["path"] in selected),
            absent=tuple(name for name in _OPTIONAL_FILES if name not in paths),
        )
        megabytes = sum(file["size"] for file in request.files) / 2**20
        count = f"{len(selected)} of the repository's {len(paths)} files"
        remote.report(f"fetching {count}, {megabytes:.0f} MB, at commit {request.commit[:_SHORT_COMMIT]}")

        # A folder that is unsafe or too small is found before the download.
        self._protect_on_windows(remote)
        job(context, f"{name}-room", MakeRoomForRepository(**vars(request)))(remote)
        source = f"{asked.hub}/{repo}/resolve/{request.commit}"
        blobs = [
            blob if asked.offline else replace(blob, urls=(f"{source}/{quote(blob.name)}",), token=asked.token)
            for blob in request.blobs()
        ]
        for blob, copy in zip(blobs, remote.cache_model(CacheModel(tuple(blobs), ()), settings), strict=True):
            path = context.system.path(self._cache, *request.uploads, *copy["unfinished"])
            remote.resume_upload(Path(copy["path"]), path, blob.name)
        job(context, name, request)(remote)

    def _protect_on_windows(self, remote: Remote) -> None:
        """Make or check a cache of the site's choice. The default cache inherits the install root's permissions."""
        machine = self._context.machine
        if machine.windows and machine.account.administrator and self._context.settings.pinned("huggingface_cache"):
            writers = remote.script("windows/shared_folder.ps1", self._cache).split()
            if writers == ["@missing"]:
                remote.script("windows/make_root.ps1", self._cache)
            elif writers:
                remedy = "set huggingface_cache to a new folder, which labrig will create and protect"
                raise HostError(f"{', '.join(writers)} could change the shared models in {self._cache}", [remedy])
