"""Applies a site's patches and build settings to a task's choice, in the same way for every component."""

from dataclasses import replace

from labrig.component.choices import Choice
from labrig.component.context import Context
from labrig.component.recipes import Prebuilt, Recipe, WheelBuild
from labrig.errors import Problem, Refusal
from labrig.inputs.patches import suits
from labrig.shared.checkouts import Checkout


def with_overrides(choice: Choice, context: Context) -> Choice:
    version = None if context.source else choice.version
    patches, installed = context.own("patches"), context.own("installed_patches")
    notes = [
        Problem(
            "patch-unused",
            f"{patch.name} is for {context.task} {patch.versions}, so it is not applied to {version}",
            "widen the patch's `versions` if it also suits this version",
            needs_action=False,
        )
        for patch in (*patches, *installed)
        if not suits(patch, version)
    ]
    install, is_a_fork = choice.install, bool(context.own("source") or context.own("ref"))
    if isinstance(install, Recipe):
        install = replace(
            install,
            arguments=(*install.arguments, *context.own("build_args")),
            env={**install.env, **context.own("build_env")},
            # The site's patches were written against upstream's tree, not against labrig's changes to it.
            patches=(*(patch for patch in patches if suits(patch, version)), *install.patches),
        )
    if isinstance(install, Checkout):
        main, *others = install.trees
        main = replace(main, patches=(*(patch for patch in patches if suits(patch, version)), *main.patches))
        install = replace(install, trees=(main, *others))
    if isinstance(install, WheelBuild):
        install = replace(install, requires=(*install.requires, *context.own("build_requires")))
        if context.changes_the_build(version):
            install = replace(install, prebuilt=())
        if install.many_jobs and not install.many_jobs.env.keys().isdisjoint(context.own("build_env")):
            install = replace(install, many_jobs=None)
    if context.source and context.source.is_wheel:
        install, choice = _wheel_from_source(choice, context), replace(choice, steps=())
    return replace(
        choice,
        install=install,
        is_customised=choice.is_customised or is_a_fork or context.changes_the_build(version),
        installed_patches=(*(patch for patch in installed if suits(patch, version)), *choice.installed_patches),
        notes=(*choice.notes, *notes),
    )


def _wheel_from_source(choice: Choice, context: Context) -> WheelBuild:
    """Return a recipe for the wheel that the site names, whatever it was built for. Its proof decides if it works."""
    assert context.source
    if not isinstance(choice.install, WheelBuild) or context.changes_the_build(None):
        message = f"{context.source.name} is a wheel, which cannot be compiled or have its source patched"
        raise Refusal("wheel-as-source", message, "name a source tree, or remove the patches and build settings")
    requirement, replaces = choice.install.requirement, choice.install.replaces
    return WheelBuild((), requirement, prebuilt=(Prebuilt(context.source),), replaces=replaces)
