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
    """A task's additions to the probe of a Linux host: `files` to hash, and shell `commands` that change nothing."""

    files: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()


class Task(ABC):
    name: ClassVar[str]
    needs: ClassVar[tuple[str, ...]] = ()
    """The tasks of the same kind that this task requires. They come first."""
    after: ClassVar[tuple[str, ...]] = ()
    """The optional tasks that come first if they are in the stack."""
    pinned_by: ClassVar[tuple[str, ...]] = ()
    """The settings whose change makes the task ignore its locked choice."""

    def follows(self, settings: Settings) -> Mapping[str, str]:
        """Return the task's packages whose versions must suit the site's packages, each with any pinned specifier.

        What the site's packages need of them arrives as `Context.needs`.
        """
        return {}

    def conflicts(self, settings: Settings) -> Iterable[tuple[str, str]]:
        """Return the settings that contradict others on any machine, each with a message on what was expected."""
        return ()


class Component(Task):
    """A task that the `stack` setting can name."""

    auto: ClassVar[bool] = True
    """Whether `stack: auto` installs the component on hosts that it suits."""

    takes: ClassVar[tuple[str, ...]] = ()
    """The per-component settings, such as `version` and `source`, that the component supports."""

    upstream: ClassVar[str] = ""
    """The component's git repository, for a `ref` that comes without a `source`."""

    def source(self, settings: Settings, catalogue: Catalogue) -> SourceRequest | None:
        """Return the source that the user asked for in place of the catalogue's. It arrives as `Context.source`."""
        location, ref = (settings[f"{prefix_of(self.name)}_{name}"] for name in ("source", "ref"))
        return SourceRequest(location or self.upstream, ref) if location or ref else None

    def probe(self, settings: Settings) -> Probe:
        """Return the files and commands that `Context.has_file` and `Context.output_of` need from a host."""
        return Probe()

    def more_sources(self, settings: Settings, catalogue: Catalogue) -> Iterable[SourceRequest]:
        """Return any other sources that the user named for the component. They arrive in `Context.sources`."""
        return ()

    @abstractmethod
    def choose(self, context: Context) -> Choice:
        """Return what to install. Raise Unsuitable if the machine cannot run it, or Refusal if the settings fail."""


class Application(Component):
    """A component that gets an environment named after it. It chooses last in that environment."""

    auto = False

    libraries: ClassVar[tuple[str, ...]] = ()
    """The components that its environment has too, if the site's stack has them."""

    def requires(self, settings: Settings) -> Iterable[str]:
        """Return the components, beyond `needs`, that the application requires with these settings."""
        return ()

    def setting_overrides(self, settings: Settings, catalogue: Catalogue) -> Mapping[str, Any]:
        """Return the settings that override the site's in the application's environment."""
        return {}

    def prefers(self, catalogue: Catalogue) -> Mapping[str, Sequence[str]]:
        """Return versions of other components, best first. They become `Context.preferred`, and are locked apart."""
        return {}


class Prerequisite(Task):
    """A task that components depend on. It chooses after them, to see what they ask for, and installs first."""

    @abstractmethod
    def choose(self, context: Context) -> Choice: ...


class Driver(Task):
    """The driver of the GPU vendor that the task is named after. It chooses before every other task.

    A task that is also named after a system, such as `windows_amd`, takes precedence on that system.
    """

    @abstractmethod
    def choose(self, context: Context) -> DriverChoice: ...
