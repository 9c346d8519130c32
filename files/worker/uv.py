"""Running uv: with the host's cache, and with the right places to look, in order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from worker import hashes, open_versions
from worker.job import Job, JobError
from worker.storage import Json, temporary_lines

_INDEX_VARIABLES = ("UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_INDEX_URL", "UV_FIND_LINKS")
_URLS, _KEPT = "urls.txt", "kept.txt"


class Attempt(NamedTuple):
    name: str
    source: Json
    flags: list[str]
    place: str = "index"
    """Or `wheelhouse`, or `cache`."""
    is_fallback: bool = False
    """The default index's files stand in for a vendor's."""


def default_index(requirements: Sequence[str]) -> Json:
    return {"name": "the default index", "url": None, "requirements": requirements}


def indexes(job: Job) -> list[str]:
    """Those that the site or the host's variables name."""
    env = job.environment()
    return [job.request["index"] or "", *(env.get(name, "") for name in ("UV_DEFAULT_INDEX", *_INDEX_VARIABLES))]


def run(
    job: Job,
    arguments: Sequence[object],
    failure: str,
    cwd: Path,
    more: Mapping[str, str] | None = None,
    alone: str | None = None,
) -> list[str]:
    """`alone` is an index that is used with no other, whatever uv is configured with."""
    env = {
        "UV_CACHE_DIR": str(job.own_cache("uv")),
        # A hard link would let an edit in one generation reach the cache and all the others.
        "UV_LINK_MODE": "copy",
        "UV_PYTHON_DOWNLOADS": "never",
        "UV_NO_WRAP": "1",  # a token that is split over two lines would not be hidden
        # The name for "trust the system's certificates" changed between releases.
        "UV_SYSTEM_CERTS": "1",
        "UV_NATIVE_TLS": "1",
    }
    # In the environment rather than the command line, where anyone could read its password.
    if index := alone or job.request["index"]:
        env["UV_DEFAULT_INDEX"] = index
    if alone:
        env |= {"UV_NO_CONFIG": "1"} | dict.fromkeys(_INDEX_VARIABLES, "")
    return job.run([job.request["uv"], *arguments], failure, cwd, {**env, **(more or {})})


def install(
    job: Job,
    what: str,
    indexes: Sequence[Json],
    arguments: Sequence[object],
    cwd: Path,
    *,
    locked: str | None = None,
    cached: bool = False,
) -> str:
    """Install from the first place that has everything, and return its name.

    `locked` is a file of exact versions. If `cached`, what the host fetched before is as good as a download.
    """
    evidence: list[str] = []
    done = "resolved" if job.request.get("dry_run") else "installed"
    broken: set[tuple[str, str]] = set()
    for wanted in _rounds(job, indexes):
        for attempt in _attempts(job, indexes, cached):
            if (attempt.name, attempt.source.get("name", "")) in broken:
                continue
            job.phase(f"looking for {what} in {attempt.name}")
            # A vendor's index is not held to the lock: it may lack those versions of other people's packages.
            held = ["-c", locked] if locked and not attempt.source["url"] else []
            start = job.log.stat().st_size
            try:
                _choose_and_install(job, attempt, wanted, [*arguments, *held], cwd)
            except hashes.ChangedFile as error:
                forget(job, [error.package], cwd)
                if attempt.place != "cache":
                    raise  # another place might have the right file, but somebody must hear of this one
            except JobError as error:
                evidence = [*evidence[:2], f"{attempt.name}:", *error.evidence]
                # Asking for less helps only where a release was missing, and a failed download must not cost a package.
                if open_versions.NO_SOLUTION not in _logged_since(job, start):
                    broken.add((attempt.name, attempt.source.get("name", "")))
            else:
                job.phase(f"{done} {what} from {attempt.name}")
                for name in () if wanted.with_optional else attempt.source["optional"]:
                    job.phase(f"{name} is left out, since {attempt.name} has none for this build of {what}")
                return attempt.name
    raise JobError(f"{what} could not be {done}", evidence)


def forget(job: Job, packages: Iterable[str], cwd: Path) -> None:
    with suppress(JobError):
        run(job, ["cache", "clean", *packages], "uv's cache could not be tidied", cwd)


def _rounds(job: Job, indexes: Sequence[Json]) -> list[open_versions.Round]:
    request = job.request
    constraints = [line for part in request.get("parts", {}).values() for line in part["constraints"]]
    return open_versions.rounds(indexes, constraints, request.get("locked", {}), request.get("earlier", {}))


def _choose_and_install(
    job: Job, attempt: Attempt, wanted: open_versions.Round, arguments: Sequence[object], cwd: Path
) -> None:
    index = attempt.source
    if not index.get("chooses"):
        _install_from(job, attempt, arguments, cwd)
        return
    arguments = [*arguments, "-c", _KEPT]

    def resolve(lines: list[str]) -> dict[str, str]:
        command = ["pip", "install", *arguments, "--dry-run", *attempt.flags, "--", *lines]
        releases = hashes.would_install(run(job, command, attempt.name, cwd, alone=index["url"]))
        return {name: version for name, _, version in (release.partition("==") for release in releases)}

    with temporary_lines(cwd / _KEPT, wanted.constraints()):
        lines = open_versions.of_the_right_build(index, wanted.requirements(index), resolve)
        _install_from(job, attempt._replace(source={**index, "requirements": lines}), arguments, cwd)


def _logged_since(job: Job, start: int) -> str:
    return job.log.read_bytes()[start:].decode("utf-8", "replace")


def _install_from(job: Job, attempt: Attempt, arguments: Sequence[object], cwd: Path) -> None:
    """The request's `hashes` gain those of each release that is used for the first time."""
    url, known = attempt.source["url"], job.request.get("hashes")
    wanted = list(map(job.logins.take_from, attempt.source["requirements"]))  # they are written to files too

    def uv(words: Sequence[object], *requirements: str) -> list[str]:
        return run(job, [*words, *attempt.flags, "--", *requirements], attempt.name, cwd, alone=url)

    def pip_install(*more: str) -> list[str]:
        # Anyone can read a command line, and a URL can hold a token. A path stays, as a file's syntax would misread it.
        urls = [it for it in wanted if "://" in it]
        with temporary_lines(cwd / _URLS, urls):
            from_file = ["-r", _URLS] if urls else []
            return uv(["pip", "install", *arguments, *more, *from_file], *(it for it in wanted if it not in urls))

    if job.request.get("dry_run"):
        pip_install("--dry-run")
        return
    if known is None:
        pip_install()
        return
    releases = {release: release for release in hashes.would_install(pip_install("--dry-run"))}
    named = hashes.by_url(wanted)
    # A vendor may publish other files under the same name. A wheelhouse can hold those of either.
    own = known.setdefault("vendor" if url else "default", {})
    in_wheelhouse = attempt.place == "wheelhouse"
    vouched = set().union(*known.values()) if in_wheelhouse and not attempt.is_fallback else own
    # `==` would also match a wheelhouse's other builds of that version.
    unknown = [release.replace("==", "===") for release in releases if release not in vouched]
    for release, digests in hashes.learn(uv, [*unknown, *(it.requirement for it in named)], cwd).items():
        releases |= {it.requirement: release for it in named if it.package == release.partition("==")[0]}
        is_the_others = in_wheelhouse and set(digests) <= set(hashes.listed(known, release))
        if release not in vouched and not is_the_others:
            own[release] = digests
    start = job.log.stat().st_size
    with hashes.holding(known, releases, cwd) as held:
        try:
            pip_install(*held)
        except JobError as error:
            raise hashes.changed_file(_logged_since(job, start), attempt.name) or error from None


def _with_copies(job: Job, index: Json) -> Json:
    """A file that is named by its URL is taken from the wheelhouse, if that has it."""
    requirements = index["requirements"]
    for _, url, _ in hashes.by_url(requirements):
        copy = job.root / "wheelhouse" / Path(unquote(urlsplit(url).path)).name
        if job.request["wheelhouse"] and copy.is_file():
            requirements = [requirement.replace(url, copy.as_uri()) for requirement in requirements]
    return {**index, "requirements": requirements}


def _attempts(job: Job, indexes: Sequence[Json], cached: bool) -> Iterator[Attempt]:
    wheelhouse = ["--find-links", str(job.root / "wheelhouse")] if job.request["wheelhouse"] else []
    offline = job.request["offline"]
    # Without a wheelhouse an offline host can still find that it has all that is asked for.
    for index in indexes if wheelhouse or offline else ():
        flags = ["--offline", "--no-index", *wheelhouse]
        is_fallback = not index["url"] and index is not indexes[0]
        yield Attempt("the wheelhouse", _with_copies(job, index), flags, "wheelhouse", is_fallback)
    for index in indexes if cached else ():
        yield Attempt(f"the cache of {index['name']}", index, ["--offline", *wheelhouse], "cache")
    for index in () if offline else indexes:
        yield Attempt(index["name"], index, wheelhouse)
