"""The requests and answers for fetching models: GGUF files, and repositories on Hugging Face."""

from dataclasses import dataclass, field
from typing import TypedDict

from labrig.shared.requests import Request

COMMIT = "[0-9a-f]{40}"
SHARED_MODELS = "LABRIG_HF_CACHE"
"""The variable that tells an environment's Python where the shared Hugging Face cache is."""


@dataclass
class ModelFile:
    """A file of a model, named `file` on the host and `name` at the source. Without `urls`, the controller sends it.

    `git_hash` identifies a small file of a Hugging Face repository, whose SHA-256 the hub does not tell.
    """

    file: str
    name: str
    sha256: str | None
    size: int | None = None
    commit: str | None = None
    urls: tuple[str, ...] = field(default=(), repr=False)
    token: str = field(default="", repr=False)
    from_hub: bool = False
    git_hash: str | None = None


@dataclass(frozen=True)
class CacheModel(Request):
    """Check the `local` copies of the files on the controller, or else download the files into its cache."""

    files: tuple[ModelFile, ...]
    local: tuple[str, ...]


class CachedFile(TypedDict):
    """A file at `path` on the controller. `unfinished` is its path below the host's folder while it is sent."""

    path: str
    sha256: str | None
    size: int
    commit: str | None
    unfinished: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class ListRepository(Request):
    """List a repository's files on the controller. `revision` is a branch, a tag or a commit."""

    hub: str = field(repr=False)
    token: str = field(repr=False)
    repo: str
    revision: str
    offline: bool


class ListedFile(TypedDict):
    """A file of a repository. `blob` is its name in a cache: a large file's SHA-256, or a small file's git hash."""

    path: str
    size: int
    blob: str


class Listing(TypedDict):
    commit: str
    files: list[ListedFile]


@dataclass(frozen=True, kw_only=True)
class ShareRepository(Request):
    """Check the uploaded files, put them in the Hugging Face `cache`, point `refs` to the commit, and write the state.

    Hosts can mount the same cache, so each `machine` has its own folder for uploads. `absent` are files that
    libraries look for, and that the repository does not have.
    """

    state_file: str
    key: str
    cache: str
    machine: str
    repo: str
    commit: str
    refs: tuple[str, ...]
    files: tuple[ListedFile, ...]
    absent: tuple[str, ...] = ()

    @property
    def folder(self) -> str:
        """Return the name that huggingface_hub gives the repository's folder."""
        return "--".join(["models", *self.repo.split("/")])

    @property
    def uploads(self) -> tuple[str, ...]:
        """Return the path of this machine's uploads, below the cache."""
        return self.folder, ".labrig", self.machine

    def blobs(self) -> list[ModelFile]:
        """Return each distinct file once, named as in a cache."""
        return [
            ModelFile(blob, file["path"], blob, file["size"])
            if len(blob) == 64
            else ModelFile(blob, file["path"], None, file["size"], git_hash=blob)
            for blob, file in {file["blob"]: file for file in self.files}.items()
        ]


class MakeRoomForRepository(ShareRepository):
    """Check the cache, and create the unfinished files that the controller then fills."""
