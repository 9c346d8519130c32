"""Recipes for compiles. A task writes the recipe, the planner gives it a key, and a host's worker follows it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

from labrig.shared.sources import Source
from labrig.shared.specs import Fork, ManyJobs, Patch, Toolkit

JOBS = "MAX_JOBS"


@dataclass(frozen=True)
class Recipe:
    """The inputs of a build. The planner adds the site's overrides to them.

    The source tree comes from the first of `sources` that answers. `targets` are the GPUs that the result must contain
    code for.
    """

    sources: tuple[Source, ...]
    _: KW_ONLY
    arguments: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    patches: tuple[Patch, ...] = ()
    toolkit: Toolkit | None = None
    targets: tuple[str, ...] = ()
    megabytes_per_job: int = 1500
    disk_megabytes: int = 500


@dataclass(frozen=True)
class CMakeBuild(Recipe):
    """A CMake build of programs that get their own generation.

    Windows has no run path: `libraries` are the toolkit's files to copy beside the programs, as globs, and
    `search_path` the folders to put on PATH for the rest. `tuning` are variables that change only how fast the result
    runs, and so are no part of its key. The project exports every option that starts with `exported_prefix`, so
    CMake never calls such an option unused, and labrig looks for its name in the source.
    """

    options: Mapping[str, str]
    programs: tuple[str, ...]
    _: KW_ONLY
    cpu_flags: tuple[str, ...] = ()
    fork: Fork | None = None
    libraries: tuple[str, ...] = ()
    search_path: tuple[str, ...] = ()
    tuning: Mapping[str, str] = field(default_factory=dict)
    exported_prefix: str = ""


@dataclass(frozen=True)
class BinaryArchive(Recipe):
    """A prebuilt program that gets its own generation. All of `sources` are unpacked, in order.

    runtime_env: variables for that generation, and not for the rest of the environment
    program_env: on Linux, variables that only the program itself may see
    in_top_folders: each archive has its files in one folder, whose name is dropped
    gpu_library: the file beside the program that must contain code for `targets`, as a glob
    """

    program: str
    _: KW_ONLY
    runtime_env: Mapping[str, str] = field(default_factory=dict)
    program_env: Mapping[str, str] = field(default_factory=dict)
    in_top_folders: bool = False
    gpu_library: str = ""


@dataclass(frozen=True)
class Prebuilt:
    """A wheel to download in place of a compile, for the range `python`.

    It must contain code for `targets`, or else for its recipe's targets. `evidence` is as in `Choice`.
    """

    source: Source
    python: str = ""
    targets: tuple[str, ...] = ()
    evidence: str | None = None


@dataclass(frozen=True)
class WheelBuild(Recipe):
    """A wheel for the environment, which provides `requirement`.

    folder: where in the tree the project is
    against: the components that it is built against, and is rebuilt for when they change
    requires: the other packages that the build needs
    options: if there are any, CMake runs with them first, and takes the `arguments` instead of `uv build`
    vendored: further sources, by the folder of the tree that each goes in
    prebuilt: the wheels to try before a compile, best first
    replaces: packages that contain the same files under another name
    """

    requirement: str
    _: KW_ONLY
    folder: str = ""
    against: tuple[str, ...] = ()
    requires: tuple[str, ...] = ("setuptools", "wheel")
    options: Mapping[str, str] = field(default_factory=dict)
    vendored: Mapping[str, Source] = field(default_factory=dict)
    prebuilt: tuple[Prebuilt, ...] = ()
    replaces: tuple[str, ...] = ()
    many_jobs: ManyJobs | None = None
