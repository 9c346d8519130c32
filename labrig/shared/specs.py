"""Values that a task chooses and the worker acts on. The field names of `Edit` are part of keys."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class PipOptions:
    """The options of a site's requirements files. `flags` are uv's, and `hashes` are by `release_key`."""

    constraints: tuple[str, ...] = ()
    hashes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    index_url: str | None = None
    extra_index_urls: tuple[str, ...] = ()
    find_links: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()

    @property
    def urls(self) -> list[str]:
        return [*filter(None, [self.index_url]), *self.extra_index_urls, *self.find_links]

    def uv_variables(self) -> dict[str, str]:
        """Return the indexes as uv's variables, since anyone could read their passwords on a command line."""
        variables = {
            "UV_DEFAULT_INDEX": self.index_url,
            "UV_INDEX": " ".join(self.extra_index_urls),
            # pip takes the newest release in any index, which lets a stranger's public package replace a private one.
            "UV_INDEX_STRATEGY": "unsafe-first-match" if self.extra_index_urls else None,
        }
        return {name: value for name, value in variables.items() if value}

    def link_lines(self) -> list[str]:
        """Return `find_links` as lines of a requirements file. uv ignores its variable if a flag names a link too."""
        return [f"--find-links {link}" for link in self.find_links]


@dataclass(frozen=True)
class Index:
    """An index to install `requirements` from. With a `url`, only that index is used; without, the default index.

    `chooses` are packages that the requirements give as a range. The index supplies the newest release that has the
    local version label `build`, and the lock then pins that release. Packages in `optional` may be missing.
    """

    name: str
    requirements: tuple[str, ...]
    url: str | None = None
    chooses: tuple[str, ...] = ()
    build: str = ""
    optional: tuple[str, ...] = ()
    options: PipOptions | None = None


def default_index(requirements: Iterable[str], options: PipOptions | None = None) -> Index:
    name = "the indexes of python_requirements" if options and options.urls else "the default index"
    return Index(name, tuple(requirements), options=options)


def site_options(indexes: Iterable[Index]) -> PipOptions | None:
    return next((index.options for index in indexes if index.options), None)


@dataclass(frozen=True)
class Edit:
    """One change to `file`. Text has LF line endings here, whatever the file has.

    action `replace`: each `old` becomes `new`
    action `hunk`: the whole lines `old` that are nearest to `line` become `new`
    action `create`, `overwrite`: the file gets the content `new`, and must exist for `overwrite` but not for `create`
    action `delete`: the file is deleted
    action `chmod`: the file gets the mode `new`
    """

    action: str
    file: str
    old: str = ""
    new: str = ""
    line: int = 0


@dataclass(frozen=True)
class Patch:
    """Edits for these `versions` of a component. A `lenient` patch is skipped where it does not apply."""

    name: str
    edits: tuple[Edit, ...]
    versions: str = ""
    lenient: bool = False


@dataclass(frozen=True)
class Toolkit:
    kind: str
    path: str
    version: str
    compiler: str


@dataclass(frozen=True)
class Toolset:
    """A version of MSVC, in the Visual Studio at `studio`."""

    studio: str
    version: str


@dataclass(frozen=True)
class Fork:
    """How to build a tree that may be older than the recipe. A name that the tree lacks may be in `former_names`.

    The tree must have at least one of the `essential` programs, may lack the others, and may ignore the `dispensable`
    options.
    """

    former_names: Mapping[str, list[str]]
    dispensable: tuple[str, ...]
    essential: tuple[str, ...]


@dataclass(frozen=True)
class ManyJobs:
    """Variables for a compile that gets at least this many `jobs`. They change only its speed."""

    jobs: int
    env: Mapping[str, str]
