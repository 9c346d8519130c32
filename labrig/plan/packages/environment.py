"""Plans the generation that contains an environment's Python packages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from labrig.component.choices import Packages
from labrig.component.jobs import job
from labrig.component.loader import Tasks
from labrig.component.recipes import WheelBuild
from labrig.inputs.lock import PACKAGES, Lock, Pin, hash_pins
from labrig.inputs.wanted import wanted_packages
from labrig.machine.installation import Generation
from labrig.plan.builds.build import Build
from labrig.plan.builds.costs import size_of
from labrig.plan.generation_steps import environment_title, verb_for
from labrig.plan.model import NewGeneration, NewPackages, SlotPlan
from labrig.plan.needs import EXTRAS
from labrig.plan.packages import trees
from labrig.plan.packages.imports import imports_proof
from labrig.plan.packages.locked import (
    Parts,
    generation_key,
    key_to_compare,
    locked_versions,
    packages_asked,
    versions_beside,
    why_lock_differs,
)
from labrig.plan.packages.preflight import preflight_steps
from labrig.plan.packages.preview import or_else, previewed_versions
from labrig.plan.parts import is_outdated, packages_request
from labrig.plan.stack import Stack
from labrig.shared.checkouts import Checkout
from labrig.shared.digest import key_of
from labrig.shared.requests import InstallPackages, PackagesRequest, Part
from labrig.shared.requirements import package_of
from labrig.shared.specs import default_index
from labrig.work.steps import Step

SLOT = "python"


def plan_environment(
    stack: Stack, builds: Mapping[str, Build], env: Mapping[str, str], tasks: Tasks
) -> SlotPlan | None:
    context = stack.context
    live = context.installation.live.get((stack.name, SLOT))
    if not (request := environment_request(stack, builds, tasks)):
        return None

    parts, system, plan = request.parts, context.system.platform, SlotPlan(SLOT)
    setups = [trees.setup_key(part.checkout) for part in parts.values() if part.checkout]
    inputs = [env, context.settings["python_path"], *setups]
    asked, key = packages_asked(parts, system), generation_key(parts, system, inputs)

    is_current = not is_outdated(live, key_to_compare(live, parts, system, inputs))
    why, retried = why_lock_differs(live, stack.lock, asked, request.hashes) if live and is_current else None, []
    if live and is_current and not why:
        plan.keep(stack, builds, live)
        for name, checkout in trees.checkouts_of(stack).items():
            plan.entries[name]["variant"] = live.parts[name]["mode"]
            plan.pins += trees.source_pins(checkout, live.parts[name])
        plan.pins.append(Pin(PACKAGES, asked, live.record["packages"]))
        plan.pins += hash_pins(stack.platform, live.record.get("hashes", {}))
        if not (retried := list(live.left_out)):
            return plan
        why = why_retry(live)

    parts = add_build_steps(plan, stack, builds, parts, tasks, live)
    locked = locked_versions(stack.lock, asked) or versions_of_a_sibling(stack, asked, tasks)
    request, kept = replace(request, parts=parts, locked=locked), {}
    plan.packages = NewPackages(locked, is_complete=bool(locked_versions(stack.lock, asked)))
    if live and not locked and (previewed := previewed_versions(stack, request, live)) is not None:
        plan.packages, installed = NewPackages(previewed, is_complete=False), live.record.get("packages", {})
        kept = {name: version for name, version in installed.items() if previewed.get(name, version) == version}
        for package in (package_of(line) for line in wanted_packages(context.settings).lines if "://" in line):
            kept.pop(package, None)
    sources = [tree.source for checkout in trees.checkouts_of(stack).values() for tree in checkout.trees]
    name = f"{stack.name}-{SLOT}-{key}"

    def step(job_name: str, verb: str, why: str, pending: Sequence[str] = ()) -> Step:
        install = InstallPackages(
            environment=stack.name,
            slot=SLOT,
            key=key,
            env=env,
            left_out_before=tuple(retried),
            pending=tuple(pending),
            **vars(request),
        )
        work = job(context, job_name, install, downloads=True, sources=sources)
        if kept:
            work = or_else(job(context, job_name, replace(install, locked=kept), downloads=True), work)
        return Step(job_name, f"{verb} {environment_title(stack.name)}", why, work)

    if not retried:  # what was left out of the live generation has been resolved with that generation
        has_builds = bool(plan.steps or plan.later_steps)
        plan.steps[:0] = preflight_steps(stack, request, env, key_of(asked), has_builds=has_builds)
    verb = verb_for(live) if live else "Create"
    if not live and (pending := _second_generation(stack, builds, parts)):
        first = {part: parts[part] for part in parts if part not in pending}
        later = f"a later step adds {', '.join(pending)}"
        plan.steps.append(replace(step(f"{name}-first", verb, later, pending=pending), replan=True))
        plan.new_generations.append(NewGeneration(f"{name}-first", first, env, None))
        verb = "Update"
    optional = tuple(f"{stack.name}/{part}" for part in retried if stack.listed.isdisjoint(retried))
    plan.finish_with(replace(step(name, verb, why or ""), optional=optional), NewGeneration(name, parts, env, live))
    return plan


def versions_of_a_sibling(stack: Stack, asked: Mapping[str, Any], tasks: Tasks) -> dict[str, str]:
    """Return the locked versions of a host that differs from this host only in the libraries that `auto` chose."""
    automatic = {name for name, task in tasks.components.items() if task.auto and task.needs} - stack.listed
    if stack.context.settings["jupyter_kernel"] == "auto":  # whether the host has Jupyter is no reason either
        automatic |= {"ipykernel", EXTRAS}
    return versions_beside(stack.lock, asked, automatic, built=stack.recipes.keys())


def _second_generation(stack: Stack, builds: Mapping[str, Build], parts: Parts) -> list[str]:
    """Return the parts that wait for a compile, if the rest is worth installing without them.

    An application is not installed early, because the libraries decide how it starts.
    """
    pending: list[str] = []
    for name, part in parts.items():
        if (name in builds and builds[name].needs_a_compile) or not set(pending).isdisjoint(part.needs):
            pending.append(name)
    rest = [name for name in parts if name not in pending and (name == EXTRAS or not stack.chosen[name].runtime)]
    return pending if rest and not trees.checkouts_of(stack) else []


def why_retry(live: Generation) -> str:
    if live.pending:
        return f"the live generation was installed without waiting for {', '.join(live.left_out)}"
    return f"{', '.join(live.left_out)} failed last time, and is tried again"


def add_build_steps(
    plan: SlotPlan, stack: Stack, builds: Mapping[str, Build], parts: Parts, tasks: Tasks, live: Generation | None
) -> Parts:
    """Add the steps that get the builds, and return the parts with their `needs` and `optional` set."""
    marked = dict(parts)
    for name, part in parts.items():
        if component := tasks.components.get(name):
            optional = name not in stack.listed and not (live and name in live.parts)
            marked[name] = replace(part, needs=component.needs, optional=optional)
        if name in builds:
            plan.add_build(name, builds[name], (f"{stack.name}/{name}",) if marked[name].optional else ())
    return marked


def environment_request(stack: Stack, builds: Mapping[str, Build], tasks: Tasks) -> PackagesRequest | None:
    """Return the request for an environment's packages, or None if the stack has no Python package."""
    kinds, extras = (Packages, WheelBuild, Checkout), wanted_packages(stack.context.settings)
    names = [name for name, choice in stack.chosen.items() if isinstance(choice.install, kinds)]
    if not stack.runtime or not (extras.lines or tasks.components.keys() & names):
        return None
    request = packages_request(stack, _in_locked_order(names, stack.lock, tasks))
    parts = dict(request.parts)
    for name, part in parts.items():
        if part.indexes:
            parts[name] = replace(part, disk_megabytes=size_of(stack.context, name, stack.chosen[name]).disk)
    for name, wheel in stack.recipes.items():
        if isinstance(wheel, WheelBuild):
            part = builds[name].added_to(parts[name])
            parts[name] = replace(part, requirement=wheel.requirement, replaces=wheel.replaces)
    for name, checkout in trees.checkouts_of(stack).items():
        parts[name] = replace(parts[name], checkout=checkout, contents=trees.contents_key(checkout))
    if extras.lines:
        indexes = (default_index(extras.lines, extras.options),)
        parts[EXTRAS] = Part(proof=imports_proof(stack.context), indexes=indexes)
        if needs := stack.pins.get(EXTRAS):
            parts[EXTRAS] = replace(parts[EXTRAS], asked=needs.asked, pin=needs.chosen)
    return replace(request, parts=parts)


def _in_locked_order(names: list[str], lock: Lock, tasks: Tasks) -> list[str]:
    """Return the parts in the order that the lock has for them, if the tasks allow it. The order is part of the key."""
    earlier = {task.name: {*task.needs, *task.after} for task in tasks.all()}
    for pin in lock.pins:
        parts = pin.asked.get("parts") if pin.name == PACKAGES else None
        order = [name for name in parts if name != EXTRAS] if isinstance(parts, Mapping) else []
        if set(order) == set(names) and all(earlier[name].isdisjoint(order[at:]) for at, name in enumerate(order)):
            return order
    return names
