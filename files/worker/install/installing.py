"""Installs packages from the first source that has them: the wheelhouse, uv's cache, or the indexes in order."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from labrig.shared import open_versions
from labrig.shared.errors import JobError
from labrig.shared.files import Json, temporary_lines
from labrig.shared.records import Hashes
from labrig.shared.requests import PackagesRequest, Preflight, Request
from labrig.shared.specs import Index, site_options
from worker import system
from worker.install import disk_space, fleet_wheels, hashes, uv, uv_cache
from worker.job import Job
from worker.sharing.reuse import Reuse

_URLS, _KEPT, _SITE_CONSTRAINTS = "urls.txt", "kept.txt", "site-constraints.txt"


class Attempt(NamedTuple):
    name: str
    source: Index
    flags: list[str]
    kind: str = "index"
    """Where the files come from: `index`, `wheelhouse` or `cache`."""
    is_fallback: bool = False
    """Whether the default index's files are used instead of a vendor's."""

    @property
    def env(self) -> dict[str, str]:
        options = self.source.options
        return options.uv_variables() if options and self.kind != "wheelhouse" else {}

    @property
    def link_lines(self) -> list[str]:
        options = self.source.options
        return options.link_lines() if options and self.kind != "wheelhouse" else []


class _Install(NamedTuple):
    """What is the same for every attempt. `subject` names a part, or else says what is installed."""

    job: Job[Request]
    subject: str
    cwd: Path
    reuse: Reuse | None


def install(
    job: Job[Request],
    subject: str,
    indexes: Sequence[Index],
    arguments: Sequence[object],
    cwd: Path,
    *,
    locked: str | None = None,
    cached: bool = False,
    reuse: Reuse | None = None,
) -> str:
    """Install from the first source that has everything, and return the source's name.

    `locked` is a file of exact versions. If `cached`, uv's cache is tried before any index. uv does not install the
    releases that `reuse` finds in a generation.
    """
    evidence: list[str] = []
    done = "resolved" if isinstance(job.request, Preflight) else "installed"
    broken: set[tuple[str, str]] = set()
    for wanted in _rounds(job, indexes):
        for attempt in _attempts(job, indexes, cached):
            if (attempt.name, attempt.source.name) in broken:
                continue
            job.phase(f"looking for {subject} in {attempt.name}")
            # The lock does not apply to a vendor's index, which may lack the locked versions of other packages.
            constraints = ["-c", locked] if locked and not attempt.source.url else []
            start = job.log.stat().st_size
            try:
                with uv_cache.lock(job), reuse.install_step() if reuse else nullcontext():
                    _choose_and_install(_Install(job, subject, cwd, reuse), attempt, wanted, [*arguments, *constraints])
            except (disk_space.NoRoom, hashes.WrongHash):
                raise
            except hashes.ChangedFile as error:
                uv.forget(job, [error.package], cwd)
                if attempt.kind != "cache":
                    raise  # another source might have the right file, but a changed file must be reported
            except JobError as error:
                evidence = [*evidence[:2], f"{attempt.name}:", *error.evidence]
                # A looser round helps only if a release was missing. A failed download must not drop a package.
                if open_versions.NO_SOLUTION not in job.logged_since(start):
                    broken.add((attempt.name, attempt.source.name))
            else:
                job.phase(f"{done} {subject} from {attempt.name}")
                for name in () if wanted.with_optional else attempt.source.optional:
                    job.phase(f"{name} is left out, since {attempt.name} has none for this build of {subject}")
                return attempt.name
    raise JobError(f"{subject} could not be {done}", evidence)


def _rounds(job: Job[Request], indexes: Sequence[Index]) -> list[open_versions.Round]:
    request = job.request if isinstance(job.request, PackagesRequest) else PackagesRequest()
    constraints = [line for part in request.parts.values() for line in part.constraints]
    return open_versions.rounds(indexes, constraints, request.locked, request.earlier)


def _choose_and_install(
    install: _Install, attempt: Attempt, wanted: open_versions.Round, arguments: Sequence[object]
) -> None:
    index = attempt.source
    if not index.chooses:
        _install_from(install, attempt, arguments)
        return
    arguments = [*arguments, "-c", _KEPT]

    def resolve(lines: list[str]) -> dict[str, str]:
        command = ["pip", "install", *arguments, "--dry-run", *attempt.flags, "--", *lines]
        releases = hashes.would_install(uv.run(install.job, command, attempt.name, install.cwd, only_index=index.url))
        return {name: version for name, _, version in (release.partition("==") for release in releases)}

    with temporary_lines(install.cwd / _KEPT, wanted.constraints()):
        lines = open_versions.pin_to_build(index, wanted.requirements(index), resolve)
        _install_from(install, attempt._replace(source=replace(index, requirements=tuple(lines))), arguments)


def _install_from(install: _Install, attempt: Attempt, arguments: Sequence[object]) -> None:
    """Install from one source, and add the hashes of each new release to the request's `hashes`."""
    job, subject, cwd, reuse = install
    wanted = list(map(job.take_logins, attempt.source.requirements))  # requirements are also written to files

    def pip_install(*extra: str) -> list[str]:
        # URLs go in a file, since anyone could read their tokens on a command line. uv would misparse a path in a file.
        urls = [*attempt.link_lines, *(line for line in wanted if "://" in line)]
        constraints = attempt.source.options.constraints if attempt.source.options else ()
        with temporary_lines(cwd / _URLS, urls), temporary_lines(cwd / _SITE_CONSTRAINTS, constraints):
            from_file = ["-r", _URLS] * bool(urls) + ["-c", _SITE_CONSTRAINTS] * bool(constraints)
            command = ["pip", "install", *arguments, *extra, *from_file, *attempt.flags, "--"]
            command += [line for line in wanted if line not in urls]
            return uv.run(job, command, attempt.name, cwd, attempt.env, attempt.source.url)

    if isinstance(job.request, Preflight):
        pip_install("--dry-run")
        return
    if not isinstance(job.request, PackagesRequest):
        pip_install()
        return
    known, locked = job.request.hashes, job.request.locked
    # The cache has just failed to supply the locked versions, and may have an earlier file of the same URL.
    stale = [file.package for file in hashes.by_url(wanted) if attempt.kind == "index" and file.package in locked]
    planned = pip_install("--dry-run", *(f"--refresh-package={package}" for package in stale))
    learner = _HashLearner(install, attempt, known)

    # A vendor may publish other files than the ones that the site has hashed.
    options = site_options(index for part in job.request.parts.values() for index in part.indexes)
    hashed = options.hashes if options and not attempt.source.url else {}

    def not_taken(releases: list[str]) -> list[str]:
        allowed = hashes.narrowed(known, filter(learner.knows, releases), hashed)
        return [r for r in releases if not (reuse and learner.knows(r) and reuse.take_release(r, allowed))]

    releases = not_taken(hashes.would_install(planned))
    unknown = [release for release in releases if not learner.knows(release)]
    # `==` would also match a wheelhouse's other builds of that version. An index also tells the sizes of its files.
    listing = learner.learn([r.replace("==", "===") for r in (releases if attempt.kind == "index" else unknown)])
    releases = [release for release in releases if release not in unknown] + not_taken(unknown)
    asked = {release: release for release in releases}
    named, planned_urls = [], hashes.would_install_urls(planned)
    for file in hashes.by_url(wanted):
        if reuse and file.package in planned_urls and (taken := reuse.take_url(file.package, file.url, known)):
            learner.add(taken)
            asked[file.requirement] = next(iter(taken))  # in case uv replaces the package after all
        else:
            named.append(file)

    entries = {f"{package['name']}=={package.get('version')}": package for package in listing}
    listed = {release: entries.get(release, {}) for release in releases}
    unlisted = [file.package for file in named if file.package in planned_urls]
    disk_space.require(job, subject, cwd, listed, unlisted, reuse.bytes_to_copy() if reuse else 0)
    for release in hashes.in_listing(learner.learn([file.requirement for file in named])):
        asked |= {file.requirement: release for file in named if file.package == release.partition("==")[0]}
    with (
        fleet_wheels.from_controller(job, listed.values() if attempt.kind == "index" else ()) as links,
        hashes.hash_constraints(hashes.narrowed(known, releases, hashed), asked, cwd) as constraints,
    ):
        start = job.log.stat().st_size
        try:
            pip_install(*constraints, *links)
        except JobError as error:
            raise hashes.changed_file(job.logged_since(start), attempt.name) or error from None


class _HashLearner:
    """Adds the hashes of one source's files to the `known` hashes, which a lock may have filled."""

    def __init__(self, install: _Install, attempt: Attempt, known: Hashes) -> None:
        self._install, self._attempt, self._known = install, attempt, known
        # A vendor may publish other files under the same name. A wheelhouse can have the files of either index.
        self._of_index = known.setdefault("vendor" if attempt.source.url else "default", {})
        is_either = attempt.kind == "wheelhouse" and not attempt.is_fallback
        self._hashed = set().union(*known.values()) if is_either else set(self._of_index)

    def knows(self, release: str) -> bool:
        return release in self._hashed

    def learn(self, requirements: list[str]) -> list[Json]:
        """Return the source's files for some requirements. Where the source names no hash, uv computes the hash."""
        job, cwd, attempt = self._install.job, self._install.cwd, self._attempt
        flags = ["--python", system.venv_python(cwd), "--generate-hashes", *attempt.flags]
        if not requirements:
            return []
        lines = [*attempt.link_lines, *requirements]
        listing = uv.list_files(job, lines, flags, cwd, attempt.name, attempt.source.url, attempt.env)
        self.add(hashes.in_listing(listing))
        return listing

    def add(self, found: Mapping[str, list[str]]) -> None:
        for release, digests in found.items():
            listed = hashes.listed(self._known, release)
            is_of_other_index = self._attempt.kind == "wheelhouse" and set(digests) <= set(listed)
            if release not in self._hashed and not is_of_other_index:
                self._of_index[release] = digests
            self._hashed.add(release)


def _with_copies(job: Job[Request], index: Index) -> Index:
    """Return the index, with each URL of a file replaced by the wheelhouse's copy, if there is a copy."""
    requirements = index.requirements
    for _, url, _ in hashes.by_url(requirements):
        copy = job.root / "wheelhouse" / Path(unquote(urlsplit(url).path)).name
        if job.settings.wheelhouse and copy.is_file():
            requirements = tuple(requirement.replace(url, copy.as_uri()) for requirement in requirements)
    return replace(index, requirements=requirements)


def _attempts(job: Job[Request], indexes: Sequence[Index], cached: bool) -> Iterator[Attempt]:
    wheelhouse = ["--find-links", str(job.root / "wheelhouse")] if job.settings.wheelhouse else []
    offline = job.settings.offline
    # Without a wheelhouse an offline host can still find that it has all that is asked for.
    for index in indexes if wheelhouse or offline else ():
        flags = list(dict.fromkeys(["--offline", "--no-index", *wheelhouse, *_flags_of(index)]))
        is_fallback = not index.url and index is not indexes[0]
        yield Attempt("the wheelhouse", _with_copies(job, index), flags, "wheelhouse", is_fallback)
    for index in indexes if cached else ():
        yield Attempt(f"the cache of {index.name}", index, ["--offline", *wheelhouse, *_flags_of(index)], "cache")
    for index in () if offline else indexes:
        yield Attempt(index.name, index, [*wheelhouse, *_flags_of(index)])


def _flags_of(index: Index) -> tuple[str, ...]:
    return index.options.flags if index.options else ()
