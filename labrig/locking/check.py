"""Finds what the lock lacks for a site, without asking any index."""

from collections.abc import Iterator

from labrig.errors import HostError, Problem
from labrig.fetch.resolving import Resolver, source_requests
from labrig.inputs.lock import PACKAGES, SOURCE
from labrig.inputs.settings import is_path
from labrig.listing import first_few
from labrig.locking.environments import Environment
from labrig.locking.lock_diff import HostResult, lock_contents
from labrig.locking.targets import Target, TargetPlanner, Targets
from labrig.machine.installation import qualified
from labrig.plan.needs import EXTRAS
from labrig.shared.requirements import package_of
from labrig.shared.url_tokens import masked
from labrig.site.site import Site

_REMEDY = "run `labrig lock` with the same hosts, and commit labrig.lock"


def check_lock(targets: Targets) -> dict[str, HostResult]:
    site = targets.site
    hosts = {name: HostResult(outcome.stopped, outcome.problems) for name, outcome in targets.outcomes.items()}
    planner = TargetPlanner(site, site.lock, Resolver(site, network=False))
    for target in targets.targets:
        host = hosts[target.name]
        try:
            plan = planner.plan(target)
        except HostError as error:
            host.fail(error, "fix the error and run the command again")
            continue
        if plan.stopped in ("refused", "held"):
            host.stopped, host.problems = plan.stopped, plan.problems[:1]
            continue
        environments = [Environment(site, stack) for stack in plan.stacks if stack.runtime]
        host.before = host.after = lock_contents(site, site.lock, environments)
        lacking = [
            *_unlocked_sources(site, target),
            *(each for found in environments for each in _unlocked(site, found)),
        ]
        host.problems += [Problem("not-locked", f"the lock lacks {text}", _REMEDY) for text in dict.fromkeys(lacking)]
    return hosts


def _unlocked_sources(site: Site, target: Target) -> Iterator[str]:
    for name, request in source_requests(site, target.settings):
        is_a_plain_path = is_path(request.location) and not request.ref
        if not is_a_plain_path and not site.lock.chosen(SOURCE, masked(request.asked)):
            yield f"the source of {name}, {request.public}"


def _unlocked(site: Site, environment: Environment) -> Iterator[str]:
    stack, lock = environment.stack, site.lock
    for name, pin in stack.pins.items():
        # Where a toolkit lies differs between hosts that take the same choice.
        choice = {key: value for key, value in pin.chosen.items() if key != "toolkit_path"}
        if name != EXTRAS and not any(choice.items() <= each.items() for each in lock.chosen(name, pin.asked)):
            yield f"the version of {qualified(stack.name, name)}"
    if environment.parts and not lock.chosen(PACKAGES, environment.asked):  # a layered environment's list may be empty
        yield f"the packages of the {stack.name} environment"
    hashed = {release.partition("+")[0] for files in lock.hashes(stack.platform).values() for release in files}
    # A repository has no file to hash, and a lower layer's packages are not installed.
    lines = environment.asked.get("requirements", ())
    exempt = {*(package_of(line) for line in lines if "git+" in line), *environment.request.base_packages}
    releases = (f"{name}=={version}" for name, version in environment.locked.items() if name not in exempt)
    if unhashed := [release for release in releases if release not in hashed]:
        system, python = stack.platform.values()
        yield f"the hashes of {first_few(unhashed, 3)} for {system} and Python {python}"
