"""Leaves out the optional parts of an environment that fail, and discards the prebuilt wheels that fail."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from labrig.shared.errors import JobError, PrebuiltError
from labrig.shared.records import Failure
from labrig.shared.requests import InstallPackages, Part
from worker.build import artefacts
from worker.job import Job

# uv's messages for a wheel that is damaged, is for another system, or has requirements that cannot be met.
_BAD_WHEEL = re.compile(r"unsatisfiable|incompatible|Failed to (read|install|extract)")
Failures = dict[str, Failure]
"""The parts that are left out, each with the reason."""


class LeftOut(Exception):
    pass


def remaining(job: Job[InstallPackages], left_out: Failures) -> dict[str, Part]:
    return {name: part for name, part in job.request.parts.items() if name not in left_out}


def blames_the_wheel(error: JobError) -> bool:
    """Return whether the wheel caused an error, as opposed to a silent index. The last attempt's output decides."""
    return any(map(_BAD_WHEEL.search, error.evidence[2:] or error.evidence))


@contextmanager
def rejecting(
    name: str, job: Job[InstallPackages], is_to_blame: Callable[[JobError], bool] = lambda _: True
) -> Iterator[None]:
    """Discard a prebuilt wheel if the block fails, so that a later run does not reuse the wheel."""
    part = job.request.parts[name]
    try:
        yield
    except JobError as error:
        if not part.has_a_fallback or error.state != "failed" or not is_to_blame(error):
            raise
        artefacts.discard(job.root, part.artefact)
        raise PrebuiltError(part.artefact, f"the prebuilt {name} cannot be used: {error}", error.evidence) from error


@contextmanager
def leaving_out(name: str, job: Job[InstallPackages], left_out: Failures) -> Iterator[None]:
    parts = job.request.parts
    try:
        yield
    except JobError as error:
        if not parts[name].optional or error.state != "failed":
            raise
        left_out[name] = {"message": str(error), "evidence": error.evidence}
        for other, part in parts.items():
            if not left_out.keys().isdisjoint(part.needs):
                left_out.setdefault(other, {"message": f"it needs {name}", "evidence": []})
        job.phase(f"leaving out {name}: {error}")
        raise LeftOut from error
