"""The requests and state files of llama.cpp's task."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from labrig.shared.models import ModelFile
from labrig.shared.records import Required, Sha256, StateRecord, Word
from labrig.shared.requests import Request

FINDINGS, BENCH_RESULTS = "llama-findings", "llama-bench"


@dataclass(frozen=True)
class FetchModel(Request):
    """Download or check the files of a model, put the files in `models/`, and write the state file."""

    state_file: str
    key: str
    files: tuple[ModelFile, ...]


class MakeRoomForModel(FetchModel):
    """Create the unfinished files that the controller then fills."""


class ModelRecord(StateRecord, total=False):
    """The state file of a GGUF model, or of a repository in `huggingface_models`."""

    key: Required[str]
    commit: Required[Word | None]
    sha256: Required[list[Sha256]]
    megabytes: Required[int]
    facts: Required[Mapping[str, Any]]


@dataclass(frozen=True, kw_only=True)
class LlamaRequest(Request):
    """The base of the requests that run the programs at `pointer`. `asked` is a key of what the result depends on."""

    pointer: str
    service: str
    asked: str


@dataclass(frozen=True, kw_only=True)
class InspectLlama(LlamaRequest):
    """Read the programs' help for `flags`, and try flash attention with each backend."""

    programs: tuple[str, ...]
    flags: tuple[str, ...]
    backends: tuple[str, ...]
    head_size: int | None
    may_pause: bool


class Trial(TypedDict):
    verdict: str
    message: str


class BackendFindings(TypedDict):
    devices: dict[str, int]
    flash_attention: Trial


class FindingsRecord(StateRecord, total=False):
    asked: str
    generation: str
    usage: dict[str, dict[str, str]]
    backends: dict[str, BackendFindings]


@dataclass(frozen=True)
class BenchCase:
    name: str
    backend: str
    flash_attention: bool
    arguments: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class BenchLlama(LlamaRequest):
    cases: tuple[BenchCase, ...]


class BenchResult(TypedDict, total=False):
    """The result of one case. `rates` has the mean and deviation of tokens per second, for prompt and generation."""

    backend: str
    flash_attention: bool
    rates: dict[str, list[float]]
    failure: str | None


class BenchRecord(StateRecord, total=False):
    asked: str
    time: int
    results: list[BenchResult]
