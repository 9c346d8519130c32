"""Answers the planner's questions about a site's packages from their metadata, without downloading any of them."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.version import Version

from labrig.component.context import Context
from labrig.component.needs import BY, Question
from labrig.credentials import redact
from labrig.errors import HostError
from labrig.fetch.archives import scratch
from labrig.fetch.indexes import Indexes, Query, Resolved
from labrig.fetch.metadata import write_stub_wheel
from labrig.output import console
from labrig.shared.open_versions import NO_SOLUTION
from labrig.shared.requirements import package_of
from labrig.versions import numbers

# uv does not print what a package requires. So it is offered these two releases too, and asked for the highest and the
# lowest version that fits. If it takes one of the two, there is no bound on that side.
_LOWEST, _HIGHEST = "0", "9999"

Answer = dict[str, str] | None


class IndexAnswers:
    """Answers each distinct question once. A package that `is_upgraded` does not keep its earlier version."""

    def __init__(self, is_upgraded: Callable[[str], bool] = lambda _: False) -> None:
        self._is_upgraded = is_upgraded
        self._answers: dict[str, Answer] = {}
        self._silent: set[tuple[object, ...]] = set()

    def needs(self, context: Context, question: Question) -> Answer:
        return self._ask(_Search.needs, context, question)

    def versions(self, context: Context, question: Question) -> Answer:
        return self._ask(_Search.versions, context, question)

    def _ask(self, method: Callable[["_Search"], Answer], context: Context, question: Question) -> Answer:
        indexes = Indexes.of(context, question.python, offline=context.settings["offline"])
        kept = {name: version for name, version in question.earlier.items() if not self._is_upgraded(name)}
        question, options = replace(question, earlier=kept), question.wanted.options
        servers = (indexes.default, indexes.offline, *(options.urls if options else ()))
        if (key := repr((method, indexes, question))) not in self._answers and servers not in self._silent:
            try:
                self._answers[key] = method(_Search(indexes, question))
            except HostError as error:
                self._silent.add(servers)
                cause = redact(" ".join(error.evidence[-1:]))
                console.show_warnings(
                    [f"the package index gave no answer, so the plan may not suit the packages: {cause}"]
                )
        return self._answers.get(key)


@dataclass(frozen=True)
class _Bounds:
    """The lowest and the highest version of a package that the releases `by` accept."""

    package: str
    lowest: Version
    highest: Version
    by: tuple[str, ...]


class _Search:
    """Resolves one question's packages. Stubs stand for the components' packages, which may be in another index."""

    def __init__(self, indexes: Indexes, question: Question) -> None:
        self._indexes, self._question = indexes, question
        self._stubs = Path(tempfile.mkdtemp(dir=scratch()))
        # A URL would have to be downloaded or built to be read.
        lines = [line for line in question.wanted.lines if "://" not in line]
        self._lines = [line for line in lines if package_of(line) not in question.packages]
        self._pins = [name + specifier for name, specifier in question.packages.items() if specifier]
        self._pins += [line for line in lines if line not in self._lines and "[" not in line]

    def versions(self) -> Answer:
        packages = self._question.packages
        for name, specifier in packages.items():
            write_stub_wheel(self._stubs, name, specifier.removeprefix("==") or _HIGHEST)
        if (found := self._newest(self._lines)) is None:
            return None
        # uv goes back from a release that has no wheel, unless it is asked for that release.
        kept: list[str] = []
        for name, version in self._question.earlier.items():
            if name in found and name not in packages and numbers(found[name].version) < numbers(version):
                pins = [*self._pins, *kept, f"{name}=={version}"]
                if better := self._resolve(self._lines, pins, self._question.earlier):
                    found, kept = better, [*kept, pins[-1]]
        return {name: each.version for name, each in found.items() if name not in packages}

    def needs(self) -> Answer:
        for name in self._question.packages:
            for version in (_LOWEST, _HIGHEST):
                write_stub_wheel(self._stubs, name, version)
        found = defaultdict(list)
        for bounds in self._bounds(self._lines):
            found[bounds.package].append(bounds)
        answer = {name: span for name, bounds in found.items() if (span := _specifier(bounds))}
        by = {release for name in answer for bounds in found[name] for release in bounds.by}
        return answer | {BY: ", ".join(sorted(by))} if answer else {}

    def _newest(self, lines: Sequence[str], overrides: Collection[str] = ()) -> dict[str, Resolved] | None:
        """Resolve `lines`, or return None if they have no solution.

        Their own newest releases are tried first, or uv would go back to releases whose dependencies all have wheels.
        """
        earlier = self._question.earlier
        if not lines or (own := self._resolve(lines, self._pins, earlier, "--no-deps")) is None:
            return None if lines else {}
        newest = self._resolve(lines, [*self._pins, *_exact(own)], earlier, overrides=overrides)
        return self._resolve(lines, self._pins, earlier, overrides=overrides) if newest is None else newest

    def _bounds(self, lines: Sequence[str]) -> list[_Bounds]:
        """Return the bounds that `lines` set. A line that only a host can resolve sets none."""
        packages = self._question.packages
        # uv may decide on torch first, and then go back to old releases that accept it. So torch is ignored at first.
        if (found := self._newest(lines, overrides=packages)) and found.keys() & packages.keys():
            newest = _exact({name: each for name, each in found.items() if name not in packages})
            found = self._resolve(lines, [*self._pins, *newest], {}) or self._newest(lines)
        if found is None:
            half = len(lines) // 2
            return [*self._bounds(lines[:half]), *self._bounds(lines[half:])] if half else []
        if not (needed := sorted(found.keys() & packages.keys())):
            return []
        others = _exact({name: each for name, each in found.items() if name not in needed})
        highest = self._resolve([*lines, *needed], others, {}) or found if self._pins else found
        if not (lowest := self._resolve([*lines, *needed], others, {}, "--resolution=lowest-direct")):
            return []
        return [
            _Bounds(name, _public(lowest[name]), _public(highest[name]), _needed_by(name, found, lines))
            for name in needed
        ]

    def _resolve(
        self,
        lines: Sequence[str],
        constraints: Sequence[str],
        earlier: Mapping[str, str],
        *flags: str,
        overrides: Collection[str] = (),
    ) -> dict[str, Resolved] | None:
        packages = self._question.packages
        preferred = [(name, version) for name, version in earlier.items() if name not in packages]
        query = Query(
            lines, None, constraints, list(overrides), preferred, [self._stubs], flags, self._question.wanted.options
        )
        try:
            # Without their own dependencies, torch's companions set no bound, and no CUDA library is looked up.
            return self._indexes.versions(query, without_dependencies=packages)
        except HostError as error:
            if NO_SOLUTION not in " ".join(error.evidence):
                raise
            return None


def _exact(found: Mapping[str, Resolved]) -> list[str]:
    return [f"{name}=={each.version}" for name, each in found.items()]


def _public(found: Resolved) -> Version:
    return Version(Version(found.version).public)


def _needed_by(package: str, resolved: Mapping[str, Resolved], lines: Sequence[str]) -> tuple[str, ...]:
    """Return the releases of `lines` that require a package, directly or through their dependencies."""
    named, dependents = set(map(package_of, lines)), [package]
    for name in dependents:
        if name not in named:
            dependents += [other for other in resolved[name].via if other in resolved and other not in dependents]
    return tuple(f"{name} {resolved[name].version}" for name in dependents if name in named)


def _specifier(found: Sequence[_Bounds]) -> str:
    highest = min(bounds.highest for bounds in found)
    lowest = min(highest, max(bounds.lowest for bounds in found))  # an older release may accept what the newest refuses
    if lowest == highest:
        return f"=={lowest}"
    return ",".join([f">={lowest}"] * (lowest != Version(_LOWEST)) + [f"<={highest}"] * (highest != Version(_HIGHEST)))
