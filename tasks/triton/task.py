"""Triton, in the version that torch was built with, from triton-windows on Windows; or compiled, on request."""

from dataclasses import replace

from labrig.api import (
    Choice,
    Context,
    Index,
    Packages,
    Proof,
    Refusal,
    Row,
    Unsuitable,
    WheelBuild,
    matches,
    minor,
    within,
)

from ..torch.extensions import (
    TorchLibrary,
    backend,
    from_source,
    must_compile,
    needs_gpu,
    omit_remedy,
    require_nvidia,
    toolkit,
)

# The names of the Triton in torch's ROCm builds, and of the port to Windows.
OTHER_NAMES = ("triton-rocm", "pytorch-triton-rocm", "pytorch-triton", "triton-windows")
# Earlier releases have no wheel for aarch64 in the default index, and torch does not depend on them there.
_ON_AARCH64 = ">=3.5"


class Triton(TorchLibrary):
    name = "triton"
    upstream = "https://github.com/triton-lang/triton"
    pinned_by = ("triton_version",)

    def choose(self, context: Context) -> Choice:
        row = context.catalogue.rows("triton")[0]
        if backend(context) == "cpu":
            raise needs_gpu(context)
        if context.vendor == "nvidia":
            require_nvidia(context, oldest=row["oldest_nvidia_target"])
        choice = _for_windows(context) if context.machine.windows else _with_torch(context, row)
        if context.vendor == "nvidia" and not context.machine.windows and not context.source:
            choice = _with_assembler(context, choice)
        # Triton compiles a launcher in C the first time that each kernel runs.
        choice = replace(choice, proof=Proof("triton"), needs_python_headers=True)
        return _compile(context, choice) if must_compile(context, choice.version) else choice


def _version(context: Context, known: str | None) -> tuple[str | None, str]:
    """Return the version for the plan, and its specifier. `triton_version` can narrow a series, such as 3.8."""
    wanted = context.settings.pinned("triton_version")
    if known and wanted and known == minor(known) and matches(wanted, known):
        known = wanted
    elif wanted and not (known and matches(known, wanted)):
        torch = context.chosen["torch"].version
        message = f"triton_version is {wanted}, but torch {torch} needs {known or 'its own build'}"
        raise Refusal("triton-conflict", message, "set triton_version: auto, and pin torch_version")
    return known, f"=={known}.*" if str(known).replace(".", "").isdigit() else f"=={known}"


def _with_torch(context: Context, row: Row) -> Choice:
    torch = context.chosen["torch"]
    version, specifier = _version(context, torch.facts["triton"])
    if context.machine.processor == "aarch64" and not context.source and not within(version or "0", _ON_AARCH64):
        message = f"torch {torch.version} comes without Triton on aarch64"
        raise Unsuitable("wrong-torch", message, f"set torch_version: auto, or {omit_remedy(context)}")
    # torch's metadata decides which release is installed. AMD's builds can bring Triton under another name.
    constraints: tuple[str, ...] = ("triton",)
    if torch.how == "keep":
        constraints = (f"triton=={version}",)
    elif context.vendor == "amd" or context.settings.pinned("triton_version"):
        constraints += (f"triton{specifier}",)
    return Choice(
        torch.how,
        f"the Triton that comes with torch {torch.version}",
        version,
        evidence=context.evidence(row, version or "", torch.evidence if torch.evidence != "run" else None),
        # torch depends on its own Triton, from its own index, so there is nothing more to install.
        install=Packages(constraints=constraints if version else ()),
        tools=context.require("C compiler"),
    )


def _with_assembler(context: Context, choice: Choice) -> Choice:
    """Return `choice` with a toolkit's ptxas, if Triton's own does not know a card and the site has named no other."""
    if not choice.version or "TRITON_PTXAS_PATH" in context.settings["runtime_env"]:
        return choice
    for row in context.catalogue.rows("triton_assemblers"):
        if within(choice.version, row["triton"]) and (newer := set(context.targets) & set(row["targets"])):
            problem = f"the ptxas of Triton {choice.version} does not know {min(newer)}"
            try:
                sdk = toolkit(context)
            except Unsuitable:
                sdk = None
            if not sdk or not within(sdk.toolkit.version, row["cuda"]):
                message = f"{problem}, and no CUDA {row['cuda']} toolkit can be used with this torch"
                remedy = "set torch_version: auto, or set TRITON_PTXAS_PATH in runtime_env to a newer ptxas"
                raise Unsuitable("old-ptxas", message, remedy)
            return replace(
                choice,
                why=f"{choice.why}; {problem}, so Triton uses the ptxas of {sdk}",
                env={"TRITON_PTXAS_PATH": context.system.path(sdk.toolkit.path, "bin", "ptxas")},
                steps=sdk.steps,
                pin={"toolkit": sdk.toolkit.version, "toolkit_path": sdk.toolkit.path},
            )
    return choice


def _for_windows(context: Context) -> Choice:
    torch, is_amd = context.chosen["torch"].version or "0", context.vendor == "amd"
    rows = [row for row in context.system.rows("triton") if row["amd"] or not is_amd]
    if not (row := next((row for row in rows if within(torch, row["torch"])), None)):
        message = f"triton-windows has no release for torch {torch}{' on AMD GPUs' * is_amd}"
        raise Unsuitable("wrong-torch", message, f"set torch_version: auto, or {omit_remedy(context)}")
    version, specifier = _version(context, row["version"])
    index = Index("the default index", (f"triton-windows{specifier}",), chooses=("triton-windows",))
    return Choice(
        "wheel",
        f"the triton-windows release for torch {torch}",
        version,
        evidence=row["evidence"],
        install=Packages((index,), (*index.chooses, *index.requirements)),
        # For NVIDIA, triton-windows includes a small compiler. AMD's clang needs Microsoft's headers.
        tools=context.require("C compiler") if is_amd else (),
        python=row["python"],
    )


def _compile(context: Context, choice: Choice) -> Choice:
    """Return a build of Triton, which downloads LLVM and NVIDIA's assembler unless variables name local copies."""
    if not context.source:
        message = "torch's own Triton has no source that could be patched or built"
        raise Refusal("needs-source", message, "set triton_ref to a tag, or triton_source to a source tree")
    recipe = WheelBuild(
        (),
        "triton",
        folder="python" if choice.version and within(choice.version, "<3.4") else "",
        requires=("setuptools", "wheel", "cmake>=3.20,<4", "ninja", "pybind11", "nanobind", "lit"),
        env={"TRITON_BUILD_PROTON": "OFF"},
        replaces=OTHER_NAMES,
        megabytes_per_job=3000,
        disk_megabytes=15000,
    )
    tools = context.require("C compiler", *([] if context.source.is_wheel else ["C++ compiler", "zlib headers"]))
    return from_source(context, replace(choice, why="compiled in place of torch's own Triton", tools=tools), recipe)
