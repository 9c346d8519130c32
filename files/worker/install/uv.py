"""Runs uv with the host's cache, trying the wheelhouse, the cache and the indexes in order."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import tomli

from labrig.shared import open_versions
from labrig.shared.errors import JobError
from labrig.shared.files import Json, temporary_lines
from labrig.shared.requests import PackagesRequest, Preflight, Request
from labrig.shared.specs import Index
from worker import system
from worker.install import hashes
from worker.job import Job

_INDEX_VARIABLES = ("UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_INDEX_URL", "UV_FIND_LINKS")
_URLS, _KEPT, _WANTED, _LISTING = "urls.txt", "kept.txt", "wanted.in", "pylock.toml"


class Attempt(NamedTuple):
    name: str
    source: Index
    flags: list[str]
    kind: str = "index"
    """Where the files come from: `index`, `wheelhouse` or `cache`."""
    is_fallback: bool = False
    """Whether the default index's files are used instead of a vendor's."""


def indexes(job: Job[Request]) -> list[str]:
    """Return the indexes that the site's settings or the host's variables name."""
    env = job.environment()
    return [job.settings.index or "", *(env.get(name, "") for name in ("UV_DEFAULT_INDEX", *_INDEX_VARIABLES))]


def run(
    job: Job[Request],
    arguments: Sequence[object],
    failure: str,
    cwd: Path,
    extra_env: Mapping[str, str] | None = None,
    only_index: str | None = None,
) -> list[str]:
    """Run uv and return its output. `only_index` replaces every index that uv is configured with."""
    env = {
        "UV_CACHE_DIR": str(job.private_cache("uv")),
        # A hard link would let an edit in one generation reach the cache and all the others.
        "UV_LINK_MODE": "copy",
        "UV_PYTHON_DOWNLOADS": "never",
        "UV_NO_WRAP": "1",  # a token that is split over two lines would not be hidden
        # The name for "trust the system's certificates" changed between releases.
        "UV_SYSTEM_CERTS": "1",
        "UV_NATIVE_TLS": "1",
    }
    # The index goes in a variable, because anyone could read its password on the command line.
    if index := only_index or job.settings.index:
        env["UV_DEFAULT_INDEX"] = index
    if only_index:
        env |= {"UV_NO_CONFIG": "1"} | dict.fromkeys(_INDEX_VARIABLES, "")
    return job.run([job.settings.uv, *arguments], failure, cwd, {**env, **(extra_env or {})})


def list_files(
    job: Job[Request],
    requirements: Iterable[str],
    flags: Sequence[object],
    cwd: Path,
    failure: str,
    only_index: str | None = None,
) -> list[Json]:
    """Return the pylock.toml entry of each requirement, which lists the files that suit the interpreter."""
    command = ["pip", "compile", _WANTED, "--no-deps", "-q", "-o", _LISTING, *flags]
    try:
        with temporary_lines(cwd / _WANTED, requirements):
            run(job, command, failure, cwd, only_index=only_index)
        return list(tomli.loads((cwd / _LISTING).read_text(encoding="utf-8")).get("packages", ()))
    finally:
        (cwd / _LISTING).unlink(missing_ok=True)


def install(
    job: Job[Request],
    subject: str,
    indexes: Sequence[Index],
    arguments: Sequence[object],
    cwd: Path,
    *,
    locked: str | None = None,
    cached: bool = False,
) -> str:
    """Install from the first source that has everything, and return the source's name.

    `locked` is a file of exact versions. If `cached`, uv's cache is tried before any index.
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
                _choose_and_install(job, attempt, wanted, [*arguments, *constraints], cwd)
            except hashes.ChangedFile as error:
                forget(job, [error.package], cwd)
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


def forget(job: Job[Request], packages: Iterable[str], cwd: Path) -> None:
    with suppress(JobError):
        run(job, ["cache", "clean", *packages], "uv's cache could not be tidied", cwd)


def _rounds(job: Job[Request], indexes: Sequence[Index]) -> list[open_versions.Round]:
    request = job.request if isinstance(job.request, PackagesRequest) else PackagesRequest()
    constraints = [line for part in request.parts.values() for line in part.constraints]
    return open_versions.rounds(indexes, constraints, request.locked, request.earlier)


def _choose_and_install(
    job: Job[Request], attempt: Attempt, wanted: open_versions.Round, arguments: Sequence[object], cwd: Path
) -> None:
    index = attempt.source
    if not index.chooses:
        _install_from(job, attempt, arguments, cwd)
        return
    arguments = [*arguments, "-c", _KEPT]

    def resolve(lines: list[str]) -> dict[str, str]:
        command = ["pip", "install", *arguments, "--dry-run", *attempt.flags, "--", *lines]
        releases = hashes.would_install(run(job, command, attempt.name, cwd, only_index=index.url))
        return {name: version for name, _, version in (release.partition("==") for release in releases)}

    with temporary_lines(cwd / _KEPT, wanted.constraints()):
        lines = open_versions.pin_to_build(index, wanted.requirements(index), resolve)
        _install_from(job, attempt._replace(source=replace(index, requirements=tuple(lines))), arguments, cwd)


def _install_from(job: Job[Request], attempt: Attempt, arguments: Sequence[object], cwd: Path) -> None:
    """Install from one source, and add the hashes of each new release to the request's `hashes`."""
    url = attempt.source.url
    wanted = list(map(job.take_logins, attempt.source.requirements))  # requirements are also written to files

    def pip_install(*extra: str) -> list[str]:
        # URLs go in a file, since anyone could read their tokens on a command line. uv would misparse a path in a file.
        urls = [line for line in wanted if "://" in line]
        with temporary_lines(cwd / _URLS, urls):
            from_file = ["-r", _URLS] if urls else []
            command = ["pip", "install", *arguments, *extra, *from_file, *attempt.flags, "--"]
            command += [line for line in wanted if line not in urls]
            return run(job, command, attempt.name, cwd, only_index=url)

    if isinstance(job.request, Preflight):
        pip_install("--dry-run")
        return
    if not isinstance(job.request, PackagesRequest):
        pip_install()
        return
    known = job.request.hashes
    releases = {release: release for release in hashes.would_install(pip_install("--dry-run"))}
    named = hashes.by_url(wanted)
    # A vendor may publish other files under the same name. A wheelhouse can have the files of either index.
    of_index = known.setdefault("vendor" if url else "default", {})
    in_wheelhouse = attempt.kind == "wheelhouse"
    hashed = set().union(*known.values()) if in_wheelhouse and not attempt.is_fallback else of_index
    # `==` would also match a wheelhouse's other builds of that version.
    unknown = [release.replace("==", "===") for release in releases if release not in hashed]
    unknown += [file.requirement for file in named]
    # Where the index names no hash, uv fetches the file and computes the hash.
    flags = ["--python", system.venv_python(cwd), "--generate-hashes", *attempt.flags]
    listing = list_files(job, unknown, flags, cwd, attempt.name, url) if unknown else []
    for release, digests in hashes.in_listing(listing).items():
        releases |= {file.requirement: release for file in named if file.package == release.partition("==")[0]}
        is_of_other_index = in_wheelhouse and set(digests) <= set(hashes.listed(known, release))
        if release not in hashed and not is_of_other_index:
            of_index[release] = digests
    start = job.log.stat().st_size
    with hashes.hash_constraints(known, releases, cwd) as constraints:
        try:
            pip_install(*constraints)
        except JobError as error:
            raise hashes.changed_file(job.logged_since(start), attempt.name) or error from None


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
        flags = ["--offline", "--no-index", *wheelhouse]
        is_fallback = not index.url and index is not indexes[0]
        yield Attempt("the wheelhouse", _with_copies(job, index), flags, "wheelhouse", is_fallback)
    for index in indexes if cached else ():
        yield Attempt(f"the cache of {index.name}", index, ["--offline", *wheelhouse], "cache")
    for index in () if offline else indexes:
        yield Attempt(index.name, index, wheelhouse)
