"""Plans the generation of a component that has its own programs, compiled or prebuilt."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from labrig.component.jobs import job
from labrig.component.recipes import BinaryArchive, CMakeBuild
from labrig.machine.installation import Generation
from labrig.plan.builds.build import Build
from labrig.plan.generation_steps import GPUS_CHANGED, environment_title, verb_for
from labrig.plan.model import NewGeneration, SlotPlan
from labrig.plan.parts import identity, is_outdated, part_of
from labrig.plan.stack import Stack
from labrig.shared.digest import key_of
from labrig.shared.requests import GenerationRequest, InstallArchives, InstallBuild, Part
from labrig.work.steps import Step


def plan_program(
    stack: Stack, name: str, recipe: CMakeBuild | BinaryArchive, build: Build, env: Mapping[str, str]
) -> SlotPlan:
    context = stack.context
    live = context.installation.live.get((stack.name, name))
    parts = {name: build.added_to(part_of(name, stack))}
    inputs: Sequence[object]
    if isinstance(recipe, BinaryArchive):
        env, inputs = {**recipe.runtime_env, **env}, [{"program": recipe.program, "program_env": recipe.program_env}]
    else:
        inputs = recipe.search_path
    key = key_of(build.artefact, identity(parts[name]), env, *inputs)
    optional = () if live or name in stack.listed else (f"{stack.name}/{name}",)
    # The programs need their toolkit's libraries, wherever they were compiled.
    plan = SlotPlan(name, [replace(step, optional=optional) for step in stack.chosen[name].steps])
    is_current = not is_outdated(live, key)
    why = _why_prove_again(live, name, parts[name]) if is_current else None
    if live and is_current and not why:
        plan.keep(stack, {name: build}, live)
        return plan

    plan.add_build(name, build, optional)
    if plan.later_steps:  # a compile's steps include the steps of the choice
        plan.steps = []
    request = _request(GenerationRequest(environment=stack.name, slot=name, key=key, env=env, parts=parts), recipe)
    job_name = f"{stack.name}-{name}-{key}"
    action = f"{verb_for(live)} {name} in" if live else f"Add {name} to"
    title, work = f"{action} {environment_title(stack.name)}", job(context, job_name, request)
    new = NewGeneration(job_name, parts, env, live, has_packages=False)
    plan.finish_with(Step(job_name, title, why or "", work, optional=optional), new)
    return plan


def _why_prove_again(live: Generation | None, name: str, part: Part) -> str | None:
    """Return a reason if the live proof lists other cards. A proof that finds its own cards has none in the key."""
    proof = live.parts[name]["proof"] if live else None
    before, now = (record["options"].get("cards") if record else None for record in (proof, part.proof))
    return GPUS_CHANGED if before and now and before != now else None


def _request(generation: GenerationRequest, recipe: CMakeBuild | BinaryArchive) -> GenerationRequest:
    if isinstance(recipe, BinaryArchive):
        return InstallArchives(
            **vars(generation),
            program=recipe.program,
            program_env=recipe.program_env,
            in_top_folders=recipe.in_top_folders,
            gpu_library=recipe.gpu_library,
            targets=recipe.targets,
        )
    return InstallBuild(
        **vars(generation),
        cpu_flags=recipe.cpu_flags,
        search_path=recipe.search_path,
        toolkit_path=recipe.toolkit.path if recipe.toolkit else None,
        libraries=recipe.libraries,
    )
