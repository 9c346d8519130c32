"""Plans the generation that holds an environment's Python packages."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any

from labrig.digest import key_of
from labrig.inputs.lock import PACKAGES, Lock, Pin, hash_pins
from labrig.machine.installation import Generation
from labrig.plan import trees
from labrig.plan.builds import Build
from labrig.plan.checkouts import Checkout
from labrig.plan.choices import Index, Packages
from labrig.plan.imports import imports_proof
from labrig.plan.jobs import identity, job, packages_request, part_request, why_replace
from labrig.plan.locked_packages import (
    key_to_compare,
    locked_versions,
    packages_asked,
    versions_beside,
    why_astray,
    why_other_files,
)
from labrig.plan.model import SlotPlan
from labrig.plan.preflight import preflight_steps
from labrig.plan.recipes import WheelBuild
from labrig.plan.stack import Stack
from labrig.plan.tasks import Tasks
from labrig.work.steps import Step

SLOT = "python"
EXTRAS = "python_packages"

Parts = dict[str, dict[str, Any]]


def plan_environment(
    stack: Stack, builds: Mapping[str, Build], env: Mapping[str, str], tasks: Tasks, lock: Lock
) -> SlotPlan | None:
    context = stack.context
    live = context.installation.live.get((stack.name, SLOT))
    if not (request := environment_request(stack, builds, tasks)):
        return None

    parts: Parts = request["parts"]
    asked = packages_asked(parts, context.system.kind)
    setups = [part["setup"] for part in parts.values() if "setup" in part]

    def key_for(asked: Mapping[str, Any], parts: Parts) -> str:
        return key_of(asked, *made_of(parts), env, context.settings["python_path"], *setups)

    key = key_for(asked, parts)
    resolutions, locked = lock.chosen(PACKAGES, asked), locked_versions(lock, asked)

    plan = SlotPlan(SLOT)
    why, retried = why_replace(live, key_to_compare(live, parts, context.system.kind, key_for), parts), []
    if live and not why:
        hashes = live.record.get("hashes", {})  # an earlier labrig recorded none
        why = why_astray(live.record["packages"], resolutions, locked) or why_other_files(hashes, request["hashes"])
    if live and not why:
        keep(plan, stack, builds, live)
        for name, checkout in trees.checkouts_of(stack).items():
            plan.entries[name]["variant"] = live.parts[name]["mode"]
            plan.pins += trees.source_pins(checkout, live.parts[name])
        plan.pins += [Pin(PACKAGES, asked, live.record["packages"]), *hash_pins(stack.platform, hashes)]
        if not (retried := list(live.left_out)):
            return plan
        why = why_retry(live)

    provide(plan, stack, builds, parts, tasks, live)
    request |= {"kind": "environment", "environment": stack.name, "slot": SLOT, "key": key}
    locked = locked or versions_of_a_sibling(stack, asked, tasks)
    request |= {"locked": locked, "env": env, "left_out_before": retried, "pending": []}
    name = f"{stack.name}-{SLOT}-{key}"

    def step(job_name: str, names: Iterable[str], why: str, **more: Any) -> Step:
        work = trees.after_sending_trees(stack, job(context, job_name, request | more, downloads=True))
        return Step(job_name, f"Install and prove {', '.join(names)}, then switch", why, work)

    plan.steps[:0] = preflight_steps(stack, request, key_of(asked), has_builds=bool(plan.steps or plan.later_steps))
    if not live and (pending := _second_generation(stack, builds, parts)):
        first = [part for part in parts if part not in pending]
        why = f"nothing is installed yet, and these need not wait for {', '.join(pending)}"
        plan.steps.append(replace(step(f"{name}-first", first, why, pending=pending), replan=True))
        plan.generations.append(set(first))
        why = f"it adds {', '.join(pending)} in a second generation"
    optional = tuple(f"{stack.name}/{part}" for part in retried if stack.listed.isdisjoint(retried))
    plan.finish_with(replace(step(name, parts, why or ""), optional=optional), parts)
    return plan


def versions_of_a_sibling(stack: Stack, asked: Mapping[str, Any], tasks: Tasks) -> dict[str, str]:
    """What the lock holds for a host that differs from this one only in the libraries that `auto` has given it."""
    automatic = {name for name, task in tasks.components.items() if task.auto and task.needs} - stack.listed
    return versions_beside(stack.lock, asked, automatic, built=stack.recipes.keys())


def _second_generation(stack: Stack, builds: Mapping[str, Build], parts: Parts) -> list[str]:
    """The parts that wait for a compile, if the rest is worth having without them.

    An application is not: the libraries decide how it starts.
    """
    pending: list[str] = []
    for name, part in parts.items():
        if (name in builds and builds[name].needs_a_compile) or not set(pending).isdisjoint(part["needs"]):
            pending.append(name)
    rest = [name for name in parts if name not in pending and (name == EXTRAS or not stack.chosen[name].runtime)]
    return pending if rest and not trees.checkouts_of(stack) else []


def why_retry(live: Generation) -> str:
    if live.pending:
        return f"it adds {', '.join(live.left_out)} in a second generation"
    return f"{', '.join(live.left_out)} failed last time, and is tried again"


def made_of(parts: Parts) -> list[object]:
    """For a key."""
    changes = [(part.get("artefact"), [patch["edits"] for patch in part["patches"]]) for part in parts.values()]
    return [list(map(identity, parts.values())), changes]


def keep(plan: SlotPlan, stack: Stack, builds: Mapping[str, Build], live: Generation) -> None:
    plan.entries = {name: {"how": "keep"} for name in live.parts}
    plan.pins = [stack.pins[name] for name in live.parts if name in stack.pins]
    plan.pins += [pin for name in live.parts if name in builds for pin in builds[name].pins(live.parts[name])]


def provide(
    plan: SlotPlan, stack: Stack, builds: Mapping[str, Build], parts: Parts, tasks: Tasks, live: Generation | None
) -> None:
    """Say which parts may be left out, and add the steps that bring the builds."""
    for name, part in parts.items():
        component = tasks.components.get(name)
        part["needs"] = component.needs if component else ()
        part["optional"] = bool(component and name not in stack.listed and not (live and name in live.parts))
        if name in builds:
            supply = builds[name].supply((f"{stack.name}/{name}",) if part["optional"] else ())
            (plan.later_steps if supply.compiles else plan.steps).extend(supply.steps)
            plan.entries.setdefault(name, {"how": supply.how})


def environment_request(stack: Stack, builds: Mapping[str, Build], tasks: Tasks) -> dict[str, Any] | None:
    """What is to be installed, if the stack has any Python package."""
    names = [name for name, it in stack.chosen.items() if isinstance(it.install, (Packages, WheelBuild, Checkout))]
    if not stack.runtime or not (stack.context.settings[EXTRAS] or tasks.components.keys() & names):
        return None
    request = packages_request(stack, names)
    _complete(request["parts"], stack, builds)
    return request


def _complete(parts: Parts, stack: Stack, builds: Mapping[str, Build]) -> None:
    """Add all that does not come from an index: proofs, patches, wheels, trees. Then the site's own requirements."""
    for name, part in parts.items():
        choice = stack.chosen[name]
        part |= part_request(name, stack) | {"patches": list(map(asdict, choice.installed_patches))}
        if isinstance(wheel := choice.install, WheelBuild):
            part |= builds[name].as_part() | {"requirement": wheel.requirement, "replaces": wheel.replaces}
    for name, checkout in trees.checkouts_of(stack).items():
        parts[name] |= trees.as_part(checkout)
    if extras := stack.context.settings[EXTRAS]:
        parts[EXTRAS] = {"version": None, "variant": None, "pin": {}, "asked": None, "patches": []}
        parts[EXTRAS]["proof"] = imports_proof(stack.context)
        parts[EXTRAS] |= {"indexes": [asdict(Index("the default index", tuple(extras)))], "constraints": ()}
