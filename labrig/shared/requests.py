"""The request type of each kind of job. The planner makes a request, and `worker.dispatch` finds its handler."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import dacite

from labrig.shared.checkouts import Checkout, Mode
from labrig.shared.records import AdoptedPaths, Hashes, HoldRecord, ProofRecord, ServiceDefinition
from labrig.shared.sources import Source
from labrig.shared.specs import Fork, Index, ManyJobs, Patch, Toolkit, Toolset

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class JobSettings:
    """The settings that every job gets with its request. `redactions` pair each secret with its replacement.

    `has_damage` says that a live generation is damaged, so that no file is shared unless its hash is right.
    `start_id` lets the controller repeat a start whose answer was lost, without running the job twice.
    """

    root: str
    path: str
    uv: str = "uv"
    offline: bool = False
    wheelhouse: bool = False
    index: str | None = None
    proxy_env: Mapping[str, str] = field(default_factory=dict)
    wheels_via_controller: bool = False
    keep_generations: int = 2
    has_damage: bool = False
    run: str = ""
    start_id: str = ""
    planned_builds: tuple[str, ...] = ()
    redactions: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Commands:
    """The commands that an environment's Python finds on PATH, even if the environment is not activated.

    `programs` maps a command to a program outside the environment, which also gets a launcher. `from_packages` are
    commands that the environment's packages install. With a `toolset`, Python also finds that version of MSVC.
    """

    programs: Mapping[str, str] = field(default_factory=dict)
    from_packages: tuple[str, ...] = ()
    toolset: Toolset | None = None


@dataclass(frozen=True, kw_only=True)
class Part:
    """A component of a generation. It comes from `indexes`, from the stored build `artefact`, or from a `checkout`.

    `hashes` are those of the build's sources, by name. `unchecked_targets` are GPUs that the build must have code for.
    `contents` is a key of all that a checkout's packages depend on. An `optional` part may be left out if it fails.
    """

    version: str | None = None
    variant: str | None = None
    pin: Mapping[str, Any] = field(default_factory=dict)
    asked: Mapping[str, Any] | None = None
    proof: ProofRecord | None = None
    indexes: tuple[Index, ...] = ()
    constraints: tuple[str, ...] = ()
    patches: tuple[Patch, ...] = ()
    patch_keys: Mapping[str, str] = field(default_factory=dict)
    disk_megabytes: int = 0
    artefact: str = ""
    hashes: Mapping[str, str] = field(default_factory=dict)
    has_a_fallback: bool = False
    unchecked_targets: tuple[str, ...] = ()
    requirement: str = ""
    replaces: tuple[str, ...] = ()
    checkout: Checkout | None = None
    contents: str = ""
    needs: tuple[str, ...] = ()
    optional: bool = False
    commands: Commands | None = None


class Request:
    """The base of all requests. A request's class names its kind of job."""


@dataclass(frozen=True, kw_only=True)
class PackagesRequest(Request):
    """The base of the requests that fill a Python environment, which is layered on the packages in `base_folders`.

    The `locked` versions must be installed, and the `earlier` versions are kept where they fit.
    """

    python: str = ""
    parts: Mapping[str, Part] = field(default_factory=dict)
    base_folders: tuple[str, ...] = ()
    base_packages: Mapping[str, str] = field(default_factory=dict)
    locked: Mapping[str, str] = field(default_factory=dict)
    earlier: Mapping[str, str] = field(default_factory=dict)
    hashes: Hashes = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class GenerationRequest(Request):
    """The base of the requests that install and prove the generation of an environment's slot."""

    environment: str
    slot: str
    key: str
    env: Mapping[str, str]
    parts: Mapping[str, Part] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class InstallPackages(PackagesRequest, GenerationRequest):
    """Make a generation of Python packages, without the `pending` parts, which are still to be compiled."""

    left_out_before: tuple[str, ...] = ()
    pending: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class AdoptInstall(InstallPackages):
    """Put the packages into an install that somebody else made, and prove the first of `modes` that works."""

    places: AdoptedPaths
    interpreter: str
    needs_headers: bool
    modes: tuple[Mode, ...]


@dataclass(frozen=True)
class ReleaseInstall(Request):
    """Stop managing the adopted install of an environment."""

    environment: str


@dataclass(frozen=True, kw_only=True)
class Preflight(PackagesRequest):
    """Run the `prechecks`, and resolve the packages without installing any."""

    env: Mapping[str, str]
    prechecks: Mapping[str, ProofRecord]


@dataclass(frozen=True, kw_only=True)
class InstallBuild(GenerationRequest):
    """Make a generation of compiled programs. The files of `toolkit_path` that match `libraries` are copied too."""

    cpu_flags: tuple[str, ...]
    search_path: tuple[str, ...]
    toolkit_path: str | None
    libraries: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class InstallArchives(GenerationRequest):
    """Make a generation of downloaded archives. The fields are those of the recipe `BinaryArchive`."""

    program: str
    program_env: Mapping[str, str]
    in_top_folders: bool
    gpu_library: str
    targets: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class ArtefactRequest(Request):
    """The base of the requests that store an artefact, which must have code for the GPUs in `targets`."""

    artefact: str
    sources: tuple[Source, ...]
    targets: tuple[str, ...] = ()
    disk_megabytes: int = 0


class DownloadArchives(ArtefactRequest):
    """Store all of the sources as they are."""


@dataclass(frozen=True, kw_only=True)
class DownloadWheel(ArtefactRequest):
    """Store a prebuilt wheel for the interpreter `python`."""

    python: str


@dataclass(frozen=True, kw_only=True)
class CompileRequest(ArtefactRequest):
    """The base of the requests to compile. The two durations come from the catalogue's `compile_times`."""

    patches: tuple[Patch, ...] = ()
    arguments: tuple[str, ...] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    toolkit: Toolkit | None = None
    toolset: Toolset | None = None
    jobs: int
    jobs_are_fixed: bool
    job_seconds: float
    least_seconds: float
    megabytes_per_job: int
    memory_megabytes: int


@dataclass(frozen=True, kw_only=True)
class CompilePrograms(CompileRequest):
    """Compile programs. The fields are those of the recipe `CMakeBuild`."""

    programs: tuple[str, ...]
    fork: Fork | None
    exported_prefix: str


@dataclass(frozen=True, kw_only=True)
class CompileWheel(CompileRequest, PackagesRequest):
    """Compile a `WheelBuild` against the `parts`, after running the `prechecks` of the parts that are new here."""

    folder: str
    requires: tuple[str, ...]
    vendored: Mapping[str, Source]
    many_jobs: ManyJobs | None
    prechecks: Mapping[str, ProofRecord]
    precheck_env: Mapping[str, str]


@dataclass(frozen=True)
class InstallToolkit(Request):
    """Install CUDA or ROCm from its vendor's wheels in `toolkits/<folder>`, so that the toolkit is at `top` there."""

    kind: str
    folder: str
    top: str
    index: Index


@dataclass(frozen=True)
class WriteLaunchers(Request):
    """Retire some slots of an environment, and write the launchers of the remaining slots."""

    environment: str
    retire: tuple[str, ...] = ()


@dataclass(frozen=True)
class PointerMove:
    """A move of a pointer (`environment/slot`) from the `live` generation to the `earlier` generation."""

    pointer: str
    live: str | None
    earlier: str | None


@dataclass(frozen=True)
class RollBack(Request):
    """Move the pointers, keep the first `changes_left` changes of the history, and hold the host."""

    moves: tuple[PointerMove, ...]
    changes_left: int
    hold: HoldRecord


@dataclass(frozen=True)
class EndHold(Request):
    """Let deploys change a host again after a rollback."""


@dataclass(frozen=True)
class StartService(Request):
    definition: ServiceDefinition


@dataclass(frozen=True)
class RetireService(Request):
    name: str


def dump(value: object) -> Any:
    """Return requests and settings as JSON values. A path on the controller means nothing to a host, and is dropped."""
    return json.loads(json.dumps(value, default=lambda node: None if isinstance(node, Path) else vars(node)))


def load(kind: type[T], document: Mapping[str, Any]) -> T:
    return dacite.from_dict(kind, document, dacite.Config(cast=[tuple], check_types=False))


def to_message(settings: JobSettings, request: Request) -> dict[str, Any]:
    return {"kind": type(request).__name__, "settings": dump(settings), "request": dump(request)}
