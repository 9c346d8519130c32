"""How an application that runs from its source tree is installed and started. A task describes it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

from labrig.shared.sources import Source
from labrig.shared.specs import Patch


@dataclass(frozen=True)
class Tree:
    """A source tree, and the `folder` that it gets in the application's own, whose folder is empty.

    requirements: its file of those, if it has that file
    ignored: the packages in that file that are passed over
    """

    folder: str
    source: Source
    _: KW_ONLY
    requirements: str | None = None
    ignored: tuple[str, ...] = ()
    patches: tuple[Patch, ...] = ()


@dataclass(frozen=True)
class Mode:
    """One way to run, with the component that it `needs`."""

    name: str
    arguments: tuple[str, ...] = ()
    needs: str | None = None


@dataclass(frozen=True)
class Launch:
    """In arguments, `{data}` is the folder of whoever starts it, and `{tree}` is the application's.

    modes: the first one with which the proof passes is used, and the proof has its name as the option `mode`
    data_folders: what must exist in `{data}`
    where_present: flags, each passed with its folder if that exists
    imports: folders of the tree to import from
    variables: each is set, with `{data}` filled in, unless whoever starts it has set it
    """

    script: str
    arguments: tuple[str, ...]
    modes: tuple[Mode, ...]
    _: KW_ONLY
    data_folders: tuple[str, ...] = ()
    where_present: Mapping[str, str] = field(default_factory=dict)
    imports: tuple[str, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Checkout:
    """The first of `trees` is the application. `packages` are installed with their requirements, and `files` added."""

    trees: tuple[Tree, ...]
    launch: Launch
    packages: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)
