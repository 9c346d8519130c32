"""Types with which a task describes how to install and start an application that runs from its source tree."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

from labrig.shared.sources import Source
from labrig.shared.specs import Patch


@dataclass(frozen=True)
class Tree:
    """A source tree, placed at `folder` inside the application's tree. The application's own `folder` is empty.

    requirements: the path of the tree's requirements file, which may be missing
    more_requirements: the paths of further such files
    ignored: the packages in those files that are skipped
    """

    folder: str
    source: Source
    _: KW_ONLY
    requirements: str | None = None
    more_requirements: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    patches: tuple[Patch, ...] = ()

    @property
    def requirements_files(self) -> list[str]:
        return [file for file in (self.requirements, *self.more_requirements) if file]


@dataclass(frozen=True)
class Mode:
    """One way to run an application. `needs` names the component that the mode requires."""

    name: str
    arguments: tuple[str, ...] = ()
    needs: str | None = None


@dataclass(frozen=True)
class Launch:
    """How an application starts. In arguments, `{data}` is the user's data folder and `{tree}` is the source tree.

    modes: the first mode that passes the proof is used, and the proof gets the mode's name as the option `mode`
    data_folders: the folders that must exist in `{data}`
    where_present: flags, each passed with its folder if the folder exists
    imports: folders of the tree to import from
    variables: each is set, with `{data}` filled in, unless the user has already set it
    working_folder: where the application starts
    copies: the tree's folders of plug-ins, each with the folder in `{data}` that gets writable copies of the plug-ins
    """

    script: str
    arguments: tuple[str, ...]
    modes: tuple[Mode, ...]
    _: KW_ONLY
    data_folders: tuple[str, ...] = ()
    where_present: Mapping[str, str] = field(default_factory=dict)
    imports: tuple[str, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    working_folder: str = "{tree}"
    copies: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Checkout:
    """An application, which is the first of `trees`. `packages` join the trees' requirements, and `files` are added."""

    trees: tuple[Tree, ...]
    launch: Launch
    packages: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)
