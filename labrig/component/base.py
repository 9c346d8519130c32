"""The kinds of task, which the files in `tasks/` subclass."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from labrig.catalogue import Catalogue
from labrig.component.choices import Choice, DriverChoice
from labrig.component.context import Context
from labrig.component.options import prefix_of
from labrig.inputs.settings import Settings
from labrig.shared.sources import SourceRequest


@dataclass(frozen=True)
class Probe:
    """What a task adds to the probe of a Linux host: `files` to hash, and shell `commands` that change nothing."""

    files: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()


class Task(ABC):
    name: ClassVar[str]
    needs: ClassVar[tuple[str, ...]] = ()
    """Tasks of the same kind that come before this one."""
    after: ClassVar[tuple[str, ...]] = ()
    """Tasks that come before this one if they are in the stack, which they need not be."""
    pinned_by: ClassVar[tuple[str, ...]] = ()
    """The settings whose change frees it from the lock."""

    def conflicts(self, settings: Settings) -> Iterable[tuple[str, str]]:
        """Settings that contradict others on any machine, each with what was expected."""
        return ()


class Component(Task):
    """Something that `stack` can name."""

    auto: ClassVar[bool] = True
    """Whether `stack: auto` installs it where it suits."""

    takes: ClassVar[tuple[str, ...]] = ()
    """Which of the settings that are named after it, such as `version` and `source`, it acts on."""

    upstream: ClassVar[str] = ""
    """Its git repository, for a `ref` that comes without a `source`."""

    def source(self, settings: Settings, catalogue: Catalogue) -> SourceRequest | None:
        """The source that the user asked for in place of the catalogue's. It arrives as `Context.source`."""
        location, ref = (settings[f"{prefix_of(self.name)}_{name}"] for name in ("source", "ref"))
        return SourceRequest(location or self.upstream, ref) if location or ref else None

    def probe(self, settings: Settings) -> Probe:
        """Return what `Context.has_file` and `Context.output_of` are to know about a host."""
        return Probe()

    def more_sources(self, settings: Settings, catalogue: Catalogue) -> Iterable[SourceRequest]:
        """Any others that the user named for it. They arrive in `Context.sources`."""
        return ()

    @abstractmethod
    def choose(self, context: Context) -> Choice:
        """Raise Unsuitable if it cannot work on this machine, and Refusal if it cannot as it was asked for."""


class Application(Component):
    """A component that gets an environment of its own name, in which it chooses last."""

    auto = False

    libraries: ClassVar[tuple[str, ...]] = ()
    """The components that its environment has too, if the site's stack has them."""

    def requires(self, settings: Settings) -> Iterable[str]:
        """The components that these settings make it need, beyond `needs`."""
        return ()

    def own_settings(self, settings: Settings, catalogue: Catalogue) -> Mapping[str, Any]:
        """Those in which its environment does not follow the site."""
        return {}

    def prefers(self, catalogue: Catalogue) -> Mapping[str, Sequence[str]]:
        """Versions of other components, best first. They arrive as `Context.preferred`, and are locked apart."""
        return {}


class Prerequisite(Task):
    """Something that components stand on. It chooses after them, to see what they ask for, and installs first."""

    @abstractmethod
    def choose(self, context: Context) -> Choice: ...


class Driver(Task):
    """The driver of one GPU vendor, whose name is the task's. It chooses before everything else.

    One that is named for a system too, such as `windows_amd`, is taken on that system.
    """

    @abstractmethod
    def choose(self, context: Context) -> DriverChoice: ...
