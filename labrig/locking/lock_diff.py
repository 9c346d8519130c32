"""What a lock holds for one host, and how two locks differ in that."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from labrig.errors import ExitCode, HostError, Problem
from labrig.inputs.lock import SOURCE, Lock
from labrig.locking.environments import Environment, Resolved
from labrig.plan.model import HELD
from labrig.plan.packages.locked import locked_versions
from labrig.shared.url_tokens import masked
from labrig.site.site import Site

KINDS = ("component", "source", "package", "files")


class Item(NamedTuple):
    environment: str
    kind: str
    name: str


class Change(NamedTuple):
    item: Item
    before: str | None
    after: str | None


Holdings = dict[Item, str]


@dataclass
class HostResult:
    """`stopped` is the status of a host that could not be locked."""

    stopped: str | None = None
    problems: list[Problem] = field(default_factory=list)
    environments: list[Environment] = field(default_factory=list)
    resolved: dict[str, Resolved] = field(default_factory=dict)
    before: Holdings = field(default_factory=dict)
    after: Holdings = field(default_factory=dict)

    def fail(self, error: HostError, remedy: str) -> None:
        self.stopped = "failed"
        self.problems.append(Problem("failed", "\n".join([str(error), *error.evidence]), remedy))

    @property
    def changes(self) -> list[Change]:
        return [] if self.stopped else changes(self.before, self.after)

    @property
    def status(self) -> str:
        return self.stopped or ("changes" if self.changes else "ok")

    @property
    def exit_code(self) -> ExitCode:
        remains = any(problem.needs_action for problem in self.problems)
        failed = self.stopped not in (None, HELD)
        return ExitCode.FAILED if failed else ExitCode.WORK_REMAINS if remains else ExitCode.OK


def locked_items(site: Site, lock: Lock, environments: Iterable[Environment]) -> Holdings:
    return {
        Item(environment.stack.name, kind, name): value
        for environment in environments
        for kind, name, value in _held(site, lock, environment)
    }


def changes(before: Holdings, after: Holdings) -> list[Change]:
    """The hashes of a version that is no longer used are not worth a line."""
    items = sorted(before.keys() | after.keys(), key=lambda it: (it.environment, KINDS.index(it.kind), it.name))
    found = (Change(item, before.get(item), after.get(item)) for item in items)
    return [it for it in found if it.before != it.after and (it.after or it.item.kind != "files")]


def _held(site: Site, lock: Lock, environment: Environment) -> Iterator[tuple[str, str, str]]:
    stack = environment.stack
    for name, pin in stack.pins.items():
        if pin in lock.pins:
            yield "component", name, _spelled(pin.chosen)
    sources = {name: [*build.sources, *build.prebuilt] for name, build in environment.builds.items()}
    sources |= {name: [tree.source for tree in it.trees] for name, it in environment.checkouts.items()}
    for name, places in sources.items():
        own = site.tasks.components[name].source(stack.context.settings, site.catalogue)
        for asked in filter(None, [masked(own.asked) if own else None, *(it.asked for it in places)]):
            for chosen in lock.chosen(SOURCE, asked)[:1]:
                place = " at ".join(filter(None, [asked["location"], asked.get("ref")]))
                yield "source", f"{name} from {place}", chosen.get("commit") or chosen["sha256"]
    versions = locked_versions(lock, environment.asked)
    yield from (("package", name, version) for name, version in versions.items())
    hashes = lock.hashes(stack.platform).values() if versions else ()
    for release in sorted({release for files in hashes for release in files}):
        name, _, version = release.partition("+")[0].partition("==")
        if versions.get(name) == version:
            yield "files", release, " ".join(sorted({it for files in hashes for it in files.get(release, ())}))


def _spelled(chosen: Mapping[str, Any]) -> str:
    """The version first, and nothing that only says where it is."""
    details = [str(value) for name, value in chosen.items() if name not in ("version", "system", "toolkit_path")]
    return " ".join(filter(None, [chosen.get("version"), *(detail[:12] for detail in details)]))
