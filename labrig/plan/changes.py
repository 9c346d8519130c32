"""Lists what a plan or a rollback changes on a host: components, packages, variables, patches and services."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from packaging.requirements import Requirement

from labrig.credentials import redact_values
from labrig.inputs.wanted import wanted_packages
from labrig.machine.forks import version_text
from labrig.machine.installation import Generation
from labrig.machine.services import services_in
from labrig.plan.model import Change, EnvironmentPlan, HostPlan
from labrig.plan.needs import EXTRAS, PYTHON, applies_to_host
from labrig.plan.parts import packages_request, patch_keys
from labrig.plan.services import wanted_services
from labrig.plan.stack import Stack
from labrig.shared.paths import DEFAULT_ENVIRONMENT
from labrig.shared.requirements import package_of
from labrig.versions import within

ANY_VERSION = "*"
"""The version of a package that the host will choose."""

Contents = dict[tuple[str, str], str]
"""The value of everything in an environment, by its kind and name."""


def changes_of(plan: HostPlan) -> list[Change]:
    if not plan.steps or not plan.stacks or not plan.driver.usable:
        return []
    installation, stacks = plan.stacks[0].context.installation, {stack.name: stack for stack in plan.stacks}
    live: dict[str, list[Generation]] = {name: [] for name in stacks}
    for environment, generation in installation.live_or_adopted():
        live.setdefault(environment, []).append(generation)
    changes = []
    for name, generations in live.items():
        after = planned_contents(stacks[name], plan.environments[name], generations) if name in stacks else {}
        changes += between(name, contents_of(generations), after)
    return [*changes, *_service_changes(plan), *plan.changes]


def between(environment: str, before: Contents, after: Contents) -> list[Change]:
    keys = (key for key in {**after, **before} if before.get(key) != after.get(key))
    return [Change(environment, *key, before.get(key), after.get(key)) for key in keys]


def contents_of(generations: Iterable[Generation]) -> Contents:
    contents: Contents = {}
    for generation in generations:
        for name, part in generation.parts.items():
            if part["version"]:
                contents["component", name] = generation.version_of(name)
            contents |= {("patch", f"{name}/{patch}"): key for patch, key in part.get("patch_keys", {}).items()}
        contents |= _of_kind("package", generation.record.get("packages", {}))
        contents |= _of_kind("variable", redact_values(generation.record.get("env", {})))
    return contents


def requested_packages(generations: Iterable[Generation]) -> dict[str, str]:
    """Return the installed versions of the packages that the site asked for by name."""
    versions: dict[str, str] = {}
    for generation in generations:
        proof, installed = generation.parts.get(EXTRAS, {}).get("proof"), generation.record.get("packages", {})
        names = proof.get("options", {}).get("packages") if proof else None
        versions |= {
            name: installed[name] for name in map(str, names if isinstance(names, list) else ()) if name in installed
        }
    return versions


def planned_contents(stack: Stack, environment: EnvironmentPlan, generations: Collection[Generation]) -> Contents:
    before, parts = contents_of(generations), stack.live_parts
    has_python = bool(environment.packages or stack.context.adopted or PYTHON in environment.kept & parts.keys())
    contents: Contents = {}
    for name, choice in stack.chosen.items():
        if choice.version and choice.install and (has_python or not choice.runtime):
            release = environment.components[name].get("release")
            planned = version_text(choice.version, choice.variant, release)
            is_same = name in parts and (name in environment.kept or not stack.is_new(name))
            contents["component", name] = before.get(("component", name), planned) if is_same else planned
        # An older generation has no record of its patches.
        if name not in parts or "patch_keys" in parts[name]:
            # A prebuilt wheel has none of the patches that its compile would get.
            applied = {*environment.components[name].get("patches", ()), *parts.get(name, {}).get("patch_keys", ())}
            contents |= {
                ("patch", f"{name}/{patch}"): key for patch, key in patch_keys(choice).items() if patch in applied
            }
    installed = {name: version for (kind, name), version in before.items() if kind == "package"}
    contents |= _of_kind("package", _planned_packages(stack, environment, installed, generations) if has_python else {})
    return contents | _of_kind("variable", redact_values(environment.env) if contents else {})


def _planned_packages(
    stack: Stack, environment: EnvironmentPlan, installed: Mapping[str, str], generations: Collection[Generation]
) -> Mapping[str, str]:
    """Return the packages' versions. Unless the lock lists them all, a former dependency counts as staying."""
    if not (new := environment.packages):
        return installed
    if new.is_complete:
        return new.versions
    wanted = wanted_packages(stack.context.settings)
    dropped = requested_packages(generations).keys() - {*wanted.names, *new.versions}
    changing = {name for name in stack.chosen if stack.is_new(name)} | stack.live_parts.keys() - stack.chosen.keys()
    versions = {name: version for name, version in installed.items() if name not in dropped} | dict(new.versions)
    known = {**packages_request(stack, ()).base_packages, **versions}
    for requirement in map(Requirement, wanted.lines):
        name, specifier = package_of(requirement.name), str(requirement.specifier)
        is_met = name in known and within(known[name], specifier)
        if not is_met and name not in changing and applies_to_host(requirement, stack.context, wanted):
            versions[name] = specifier.removeprefix("==") or ANY_VERSION
    return versions


def _service_changes(plan: HostPlan) -> Iterator[Change]:
    wanted, present = wanted_services(plan.stacks), services_in(plan.stacks[0].context.installation)
    keys = [step.key for step in plan.steps]
    for name in {**wanted, **present}:
        before = ("running" if present[name].is_running else "stopped") if name in present else None
        if f"retire-{name}" in keys:
            yield Change(present[name].record.get("environment", DEFAULT_ENVIRONMENT), "service", name, before, None)
        elif name in wanted and f"service-{name}-{wanted[name].key}" in keys:
            yield Change(
                wanted[name].environment, "service", name, before, "restarted" if before == "running" else "running"
            )


def _of_kind(kind: str, values: Mapping[str, str]) -> Contents:
    return {(kind, name): value for name, value in values.items()}
