"""Helpers for the libraries on top of torch: choosing a version, and compiling it for the chosen torch."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import ClassVar

from labrig.api import (
    ALL_SETTINGS,
    PREBUILT_ONLY,
    Choice,
    Component,
    Context,
    Packages,
    Refusal,
    Row,
    ToolkitChoice,
    Unsuitable,
    WheelBuild,
    cuda_toolkit,
    install_tools,
    minor,
    numbers,
    rocm_toolkit,
    within,
)
from labrig.shared.specs import default_index

_NEEDS_CXX20 = {"linux": ">=2.14", "windows": ">=2.13"}


class TorchLibrary(Component):
    """A library on top of torch, which a site can take from a fork, patch and compile."""

    needs: ClassVar[tuple[str, ...]] = ("torch",)
    takes = ALL_SETTINGS


def omit_remedy(context: Context) -> str:
    return f"take {context.task} out of the stack"


def needs_gpu(context: Context) -> Unsuitable:
    """Return the refusal of a library beside a CPU torch."""
    reason = f"{context.task} needs a GPU"
    if context.vulkan_only:
        reason = f"{context.task} needs CUDA or ROCm, and labrig has neither for {context.gpus[0]}"
    return Unsuitable("needs-gpu", reason, omit_remedy(context))


def backend(context: Context) -> str:
    return str(context.chosen["torch"].facts["backend"])


def require_nvidia(context: Context, oldest: str = "sm_50", only: Collection[str] = ()) -> None:
    if backend(context) != "cuda":
        code = "needs-gpu" if backend(context) == "cpu" else "needs-nvidia"
        raise Unsuitable(code, f"{context.task} needs an NVIDIA GPU", omit_remedy(context))
    for gpu in context.gpus:
        if numbers(gpu.arch or "") < numbers(oldest):
            raise Unsuitable(
                "gpu-too-old", f"{context.task} needs {oldest} or newer, but the host has {gpu}", omit_remedy(context)
            )
        if only and gpu.arch not in only:
            raise Unsuitable(
                "wrong-gpu",
                f"{context.task} supports only {', '.join(only)}, but the host has {gpu}",
                omit_remedy(context),
            )


def require_git(context: Context, *, asked_for: bool) -> None:
    """Refuse a git source on an offline host, unless it is asked for or live: a cache or the wheelhouse may have it."""
    if context.settings["offline"] and not (asked_for or context.source or context.live_pin):
        raise Unsuitable(
            "offline",
            "the host is offline, and the source is only in git",
            f"set {context.own_name('source')} to a local copy",
        )


def known_releases(context: Context, table: str) -> list[Row]:
    rows = context.catalogue.rows(table)
    if not (found := context.releases(rows)):
        message = f"the catalogue has {', '.join(row['version'] for row in rows)}, not {context.own('version')}"
        raise Refusal(
            "unknown-version",
            message,
            f"add a row for that version in catalogue/, or set {context.own_name('ref')} to its tag",
        )
    return found


def must_compile(context: Context, version: str | None) -> bool:
    return bool(context.source) or context.changes_the_build(version)


def wheel_choice(requirement: str, version: str, why: str) -> Choice:
    """Return the choice that installs and locks this version from the default index."""
    packages = Packages((default_index([f"{requirement}=={version}"]),))
    return Choice("wheel", why, version, install=packages, pin={"version": version})


def from_source(context: Context, choice: Choice, recipe: WheelBuild) -> Choice:
    """Return `choice` as a build by `recipe`, from the site's own source if the site names one."""
    if must_compile(context, choice.version):
        recipe = replace(recipe, prebuilt=())
    if source := context.source:
        recipe = replace(recipe, sources=(source,))
        why = f"{choice.why}; from {source.name}"
        choice = replace(choice, why=why, version=source.identity[:12], evidence="documented", pin={})
    tools = ["git"] if any(source.kind == "git" for source in (*recipe.sources, *recipe.vendored.values())) else []
    return replace(choice, how="build", install=recipe, tools=(*choice.tools, *context.require(*tools)))


def compiled(
    context: Context, choice: Choice, recipe: WheelBuild, targets: Sequence[str] = (), *, asks_for_cxx17: bool = True
) -> Choice:
    """Return `choice` as a GPU build for `targets`, or else for each card. Without a toolkit, use a prebuilt wheel."""
    if context.source and context.source.is_wheel:
        return from_source(context, choice, recipe)
    needs_cxx20 = within(context.chosen["torch"].version or "0", _NEEDS_CXX20[context.system.kind])
    if recipe.against and needs_cxx20 and asks_for_cxx17:
        recipe = replace(recipe, patches=(*recipe.patches, *context.patches("c++20", choice.version)))
    targets = tuple(targets or context.code_targets)
    recipe = replace(recipe, prebuilt=tuple(replace(wheel, targets=targets) for wheel in recipe.prebuilt))
    try:
        sdk = toolkit(context)
        compilers = context.require(*context.system.compilers(sdk.toolkit))
        targeted = replace(recipe, toolkit=sdk.toolkit, targets=targets)
        if context.machine.windows and backend(context) == "cuda" and within(sdk.toolkit.version, ">=13.2"):
            # This toolkit's headers refuse MSVC's traditional preprocessor.
            targeted = replace(targeted, env={"NVCC_APPEND_FLAGS": "-Xcompiler=/Zc:preprocessor", **recipe.env})
        built = from_source(context, replace(choice, why=f"{choice.why}, with {sdk}", tools=compilers), targeted)
    except Unsuitable:
        if must_compile(context, choice.version) or not (pythons := _prebuilt_for(context, recipe)):
            raise
        return replace(choice, how="download", install=replace(recipe, sources=(), patches=()), python=pythons)
    pin = {**built.pin, "toolkit": sdk.toolkit.version, "toolkit_path": sdk.toolkit.path}
    # Compilers are installed only if the compile happens. Visual Studio alone takes longer to install than torch.
    steps = (
        () if context.settings["build_policy"] == PREBUILT_ONLY else (*install_tools(context, built.tools), *sdk.steps)
    )
    return replace(built, pin=pin, needs_python_headers=True, steps=steps, tools=choice.tools)


def toolkit(context: Context) -> ToolkitChoice:
    runtime = minor(context.chosen["torch"].facts["runtime"])
    try:
        if backend(context) == "cuda":
            return cuda_toolkit(context, runtime, same_major=True)
        return rocm_toolkit(context, runtime, runtime)
    except Refusal as refusal:
        raise Unsuitable(
            "no-toolkit", f"{context.task} must be compiled, but {refusal}", refusal.problem.remedy
        ) from None


def arch_list(targets: Collection[str]) -> str:
    """Return the targets in the format of TORCH_CUDA_ARCH_LIST."""
    return ";".join(f"{target[3:-1]}.{target[-1]}" for target in sorted(set(targets), key=numbers))


def _prebuilt_for(context: Context, recipe: WheelBuild) -> str | None:
    """Return the range of Pythons that have a prebuilt wheel, or None if the host cannot have any of them."""
    named = context.named_interpreter()
    fixed = named.version if named else context.settings.pinned("python_version")
    pythons = [fixed] if fixed else [row["version"] for row in context.catalogue.rows("python")]
    minors = {numbers(py)[1] for py in pythons if any(within(minor(py), wheel.python) for wheel in recipe.prebuilt)}
    if not minors:
        return None
    gaps = [f"!=3.{gap}.*" for gap in range(min(minors), max(minors)) if gap not in minors]
    return ",".join([f">=3.{min(minors)}", f"<3.{max(minors) + 1}", *gaps])
