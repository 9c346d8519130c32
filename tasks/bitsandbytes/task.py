"""bitsandbytes, from its wheel, which has a library for each CUDA and ROCm release; or compiled, on request."""

from dataclasses import replace

from labrig.api import Choice, Context, Proof, Row, Source, Unsuitable, WheelBuild, minor, numbers, runs_on

from ..torch.extensions import (
    TorchLibrary,
    backend,
    compiled,
    from_source,
    known_releases,
    must_compile,
    toolkit,
    wheel_choice,
)

_REMEDY = "take bitsandbytes out of the stack, or compile it by setting bitsandbytes_ref to a tag"


class Bitsandbytes(TorchLibrary):
    name = "bitsandbytes"
    upstream = "https://github.com/bitsandbytes-foundation/bitsandbytes"
    pinned_by = ("bitsandbytes_version",)

    def choose(self, context: Context) -> Choice:
        row, kind = known_releases(context, "bitsandbytes")[0], backend(context)
        choice = wheel_choice(self.name, row["version"], "the wheel has CPU kernels")
        proof = Proof("bitsandbytes", {"backend": kind}, per_gpu=kind != "cpu")
        choice = replace(choice, evidence=context.evidence(row, kind), proof=proof, python=row["python"])
        if must_compile(context, row["version"]):
            # bitsandbytes has no sdist, and its tags are its version numbers.
            source = Source.archive(f"{self.upstream}/archive/refs/tags/{row['version']}.tar.gz")
            return _compile(context, replace(choice, why="compiled as the settings ask", evidence="documented"), source)
        return choice if kind == "cpu" else replace(choice, why=_check_library(context, row, kind))


def _compile(context: Context, choice: Choice, source: Source) -> Choice:
    """Return a choice in which CMake builds the library, without linking torch, and the wheel then packs it."""
    kind, targets = backend(context), context.code_targets
    options = {"COMPUTE_BACKEND": kind, "CMAKE_BUILD_TYPE": "Release"}
    requires = ("scikit-build-core", "setuptools", "wheel", "trove-classifiers", "ninja")
    recipe = WheelBuild((source,), "bitsandbytes", requires=requires, env={"BNB_SKIP_CMAKE": "1"}, options=options)
    if context.source and context.source.is_wheel:
        return from_source(context, choice, recipe)
    choice = replace(choice, tools=context.require("C compiler", "C++ compiler", "CMake"))
    if kind == "cpu":
        return from_source(context, choice, recipe)

    sdk = toolkit(context).toolkit
    options |= context.system.cmake_compilers(sdk)
    options["COMPUTE_CAPABILITY" if kind == "cuda" else "BNB_ROCM_ARCH"] = ";".join(targets).replace("sm_", "")
    # The library is named after the toolkit, and looked for under torch's release.
    if sdk.version != minor(context.chosen["torch"].facts["runtime"]):
        choice = replace(choice, env={"BNB_CUDA_VERSION": sdk.version.replace(".", "")})
    return compiled(context, choice, replace(recipe, options=options, megabytes_per_job=3000))


def _check_library(context: Context, row: Row, kind: str) -> str:
    """Check that the wheel has a library for the cards, and return the plan's reason. Import succeeds without one."""
    runtime = context.chosen["torch"].facts["runtime"]
    in_wheel = row["binaries"].get("aarch64", {}) if context.machine.processor == "aarch64" else row["binaries"]
    binaries = in_wheel.get(kind, {})
    if context.machine.windows and kind == "hip":
        binaries = next((windows[kind] for windows in context.system.rows("bitsandbytes", version=row["version"])), {})
    # bitsandbytes loads the newest library that is not newer than torch's runtime, within that major version.
    usable = [name for name in binaries if numbers(runtime)[:1] <= numbers(name) <= numbers(runtime)]
    if not usable:
        raise Unsuitable("no-binary", f"the wheel has no library for {kind.upper()} {runtime}", _REMEDY)
    library = max(usable, key=numbers)
    for target in context.code_targets:
        if not runs_on(binaries[library], target):
            raise Unsuitable(
                "no-binary", f"the wheel's {kind.upper()} {library} library has no kernels for {target}", _REMEDY
            )
        for bad in row.get("known_bad", ()):
            if (bad["library"], bad["target"]) == (library, target):
                raise Unsuitable(
                    "known-bad", f"on {target}, the wheel's {kind.upper()} {library} library {bad['why']}", _REMEDY
                )
    return f"the wheel has kernels for {', '.join(context.code_targets)} and {kind.upper()} {runtime}"
