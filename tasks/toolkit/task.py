"""Gives users the nvcc or hipcc that matches their torch, with a C++ compiler, Python's headers and Ninja."""

from dataclasses import replace

from labrig.api import (
    Choice,
    Component,
    Context,
    Packages,
    Proof,
    ToolkitChoice,
    cuda_toolkit,
    minor,
    numbers,
    rocm_toolkit,
    within,
)
from labrig.shared.requests import Commands
from labrig.shared.specs import default_index

from ..torch.extensions import backend

# torch.utils.cpp_extension imports setuptools and runs ninja.
_PACKAGES = Packages((default_index(["ninja", "setuptools"]),))


class Toolkit(Component):
    name = "toolkit"
    needs = ("torch",)
    auto = False

    def choose(self, context: Context) -> Choice:
        sdk = _sdk(context)
        toolkit, system = sdk.toolkit if sdk else None, context.system
        toolset = system.toolset(toolkit)
        commands = Commands(from_packages=("ninja",), toolset=toolset)
        choice = Choice(
            "install",
            "a C++ compiler and Ninja, because torch uses no GPU",
            variant=backend(context),
            install=_PACKAGES,
            proof=_proof(context),
            tools=context.require(*system.compilers(toolkit)),
            needs_python_headers=True,
            # An update of Visual Studio moves the toolset's folders. This variable then changes the generation's key.
            env={"LABRIG_TOOLSET": toolset.version} if toolset else {},
            commands=commands,
        )
        if not sdk:
            return choice
        compiler = "nvcc" if backend(context) == "cuda" else "hipcc"
        program = system.path(sdk.toolkit.path, "bin", compiler + system.program_suffix)
        # From 13.2 on, CUDA's headers refuse MSVC's traditional preprocessor.
        is_strict = context.machine.windows and compiler == "nvcc" and within(sdk.toolkit.version, ">=13.2")
        flags = {"NVCC_APPEND_FLAGS": "-Xcompiler=/Zc:preprocessor"} if is_strict else {}
        return replace(
            choice,
            why=f"{compiler} of {sdk}",
            version=sdk.toolkit.version,
            env={**choice.env, **system.toolkit_variables(sdk.toolkit), **flags},
            commands=replace(commands, programs={compiler: program}),
            steps=sdk.steps,
            pin={"toolkit": sdk.toolkit.version, "toolkit_path": sdk.toolkit.path},
        )


def _sdk(context: Context) -> ToolkitChoice | None:
    if backend(context) == "cpu":
        return None
    runtime = minor(context.chosen["torch"].facts["runtime"])
    if backend(context) == "cuda":
        return cuda_toolkit(context, runtime, same_major=True)
    return rocm_toolkit(context, runtime, runtime)


def _proof(context: Context) -> Proof:
    oldest = numbers(context.catalogue.rows("triton")[0]["oldest_nvidia_target"])
    is_too_old = backend(context) == "cuda" and any(numbers(target) < oldest for target in context.targets)
    # Each run compiles, so NVIDIA cards of one kind share a run. HIP's check of the device needs a run for each card.
    per_gpu = backend(context) == "hip" or (backend(context) == "cuda" and len(context.targets) > 1)
    return Proof("toolkit", {"backend": backend(context), "triton": not is_too_old}, per_gpu=per_gpu, seconds=900)
