"""Names a build after all of its inputs, so that hosts can share builds that have the same name."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from labrig.component.recipes import JOBS, CMakeBuild, Recipe, WheelBuild
from labrig.plan.parts import packages_request
from labrig.plan.stack import Stack
from labrig.shared.digest import key_of
from labrig.shared.sources import Source
from labrig.versions import minor


def artefact_name(stack: Stack, name: str, recipe: Recipe, sources: Sequence[Source]) -> str:
    return f"{name}-{key_of(*_inputs(stack, recipe, sources))}"


def _inputs(stack: Stack, recipe: Recipe, sources: Sequence[Source]) -> Iterator[object]:
    yield stack.context.system.name, stack.context.machine.libc
    yield [source.identity for source in sources]
    yield [asdict(edit) for patch in recipe.patches for edit in patch.edits]
    yield recipe.arguments, {name: value for name, value in recipe.env.items() if name != JOBS}
    yield recipe.toolkit and recipe.toolkit.version, recipe.targets
    if isinstance(recipe, CMakeBuild):
        yield recipe.options, recipe.programs, recipe.cpu_flags
    if isinstance(recipe, WheelBuild):
        yield recipe.folder, recipe.options, recipe.requires, minor(stack.python_version)
        yield {folder: source.identity for folder, source in recipe.vendored.items()}
        yield [(stack.chosen[name].version, stack.chosen[name].variant) for name in recipe.against]
        # A base package's version is more exact than a choice's: it can name the commit of a vendor's build.
        yield list(map(packages_request(stack, ()).base_packages.get, recipe.against))
