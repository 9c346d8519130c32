"""flash-attn 2, with its CUDA kernels, or on ROCm the kernels of Composable Kernel (Instinct) or Triton (Radeon)."""

from dataclasses import replace

from labrig.api import (
    FROM_SOURCE,
    Choice,
    Context,
    Prebuilt,
    Proof,
    Refusal,
    Row,
    Source,
    Unsuitable,
    WheelBuild,
    minor,
    numbers,
    runs_on,
    within,
)

from ..torch.builds import TORCH_PINS
from ..torch.extensions import (
    TorchLibrary,
    backend,
    compiled,
    from_source,
    must_compile,
    needs_gpu,
    omit_remedy,
    require_nvidia,
)
from .wheels import ordered_wheels

UPSTREAM = "https://github.com/Dao-AILab/flash-attention"
# Without this variable, setup.py downloads any wheel that has a likely name.
ALWAYS_COMPILE = {"FLASH_ATTENTION_FORCE_BUILD": "TRUE"}
REQUIRES = ("setuptools", "wheel", "packaging", "psutil", "ninja")
# A single compile job has peaked at 6.9 GB.
MEGABYTES_PER_JOB = 7168
_TRITON = {"FLASH_ATTENTION_TRITON_AMD_ENABLE": "TRUE"}


class FlashAttention(TorchLibrary):
    name = "flash-attn"
    after = ("xformers", "triton")
    upstream = UPSTREAM
    pinned_by = ("flash_attn_version", "community_wheels", *TORCH_PINS)

    def choose(self, context: Context) -> Choice:
        if backend(context) == "cpu":
            raise needs_gpu(context)
        if backend(context) == "cuda":
            require_nvidia(context, oldest=context.catalogue.rows("flash_attn")[0]["cuda_targets"][0])
        row = _release(context)
        version, is_known = row["version"], row.get("sha256") is not None
        choice = Choice("build", "", version, pin={"version": version} if is_known else {})
        source = Source.sdist(self.name, version, row.get("sha256"))
        recipe = WheelBuild((source,), self.name, against=("torch",), requires=REQUIRES, env=ALWAYS_COMPILE)

        variant = "cuda" if backend(context) == "cuda" else "ck"
        if variant == "ck" and not set(context.code_targets) <= set(row["ck_targets"]):
            variant = "triton"
        evidence = context.evidence(row, variant, None if variant in row["built"] else "documented")
        choice = replace(choice, variant=variant, evidence=evidence, proof=Proof("flash_attn", {"kernels": variant}))
        if variant == "cuda":
            return _cuda(context, row, choice, recipe)
        return _composable_kernel(context, choice, recipe) if variant == "ck" else _triton(context, choice, recipe)


def _release(context: Context) -> Row:
    """Return the best release that the chosen xformers can be imported with."""
    xformers = context.chosen.get("xformers")
    allowed = xformers.facts["flash_attn"] if xformers and not context.source else ""
    known = sorted(context.catalogue.rows("flash_attn"), key=lambda row: _preference(context, row["version"]))
    if not (rows := context.releases(known)):
        if len(numbers(wanted := context.own("version"))) < 3:
            raise Refusal(
                "unknown-version", f"the catalogue has no {wanted}", "give the full version, with all three numbers"
            )
        # Any other version that the index has can be tried with the newest recipe.
        rows = [{**known[0], "version": wanted, "sha256": None, "built": (), "ran": {}}]
    if row := next((row for row in rows if within(row["version"], allowed)), None):
        return row
    message = (
        f"xformers {xformers and xformers.version} cannot be imported with flash-attn {rows[0]['version']}, "
        f"and needs {allowed}"
    )
    raise Refusal("xformers-conflict", message, "change flash_attn_version, or take xformers out of the stack")


def _preference(context: Context, version: str) -> tuple[bool, ...]:
    """Return a sort key that ranks releases: in the wheelhouse, then with upstream's wheel, then with any wheel."""
    folder = context.wheelhouse
    is_local = folder and any(any(folder.glob(f"flash_attn-{version}{suffix}")) for suffix in (".tar.gz", "+*.whl"))
    if context.settings["build_policy"] == FROM_SOURCE or must_compile(context, version):
        return not is_local, True, True
    return not is_local, not _url_wheels(context, version, community=False), not _wheels(context, version)


def _wheels(context: Context, version: str) -> tuple[Prebuilt, ...]:
    return ordered_wheels(context, version, *(_url_wheels(context, version, community=flag) for flag in (False, True)))


def _url_wheels(context: Context, version: str, *, community: bool) -> list[Prebuilt]:
    torch, wheels = context.chosen["torch"], []
    for row in context.system.rows("flash_attn_wheels", version=version):
        suits_torch = torch.version in row["torch"] and torch.variant in row["variants"]
        is_for_the_processor = row.get("processor", "x86_64") == context.machine.processor
        if suits_torch and is_for_the_processor and bool(row.get("community")) == community:
            for python in row["pythons"]:
                tag, series = f"cp{python.replace('.', '')}", minor(torch.version or "")
                url = row["url"].format(version=version, torch=series, cuda=torch.variant, python=tag)
                source = Source.archive(url, row.get("sha256", {}).get(python))
                wheels.append(Prebuilt(source, f"=={python}.*", evidence=row["evidence"]))
    return wheels


def _cuda(context: Context, row: Row, choice: Choice, recipe: WheelBuild) -> Choice:
    # flash-attn builds for one target of each GPU generation, and that generation's later GPUs run the same code.
    archs = [arch for arch in row["cuda_targets"] if any(runs_on([arch], target) for target in context.targets)]
    if unbuilt := [target for target in context.targets if not runs_on(archs, target)]:
        raise Unsuitable(
            "wrong-gpu", f"flash-attn {row['version']} cannot be built for {unbuilt[0]}", omit_remedy(context)
        )
    env = {"FLASH_ATTN_CUDA_ARCHS": ";".join(str(numbers(arch)[0]) for arch in archs), "NVCC_THREADS": "1"}
    recipe = replace(_large_build(recipe, env | {"BUILD_TARGET": "cuda"}), prebuilt=_wheels(context, row["version"]))
    torch = context.chosen["torch"].version or "0"
    if context.machine.windows and within(torch, ">=2.9"):
        recipe = replace(recipe, patches=context.patches("flags for MSVC", row["version"]))
    choice = replace(choice, why=f"compiled for {', '.join(archs)}")
    return compiled(context, choice, recipe, targets=archs, asks_for_cxx17=within(torch, ">=2.14"))


def _composable_kernel(context: Context, choice: Choice, recipe: WheelBuild) -> Choice:
    env = {"BUILD_TARGET": "rocm", "GPU_ARCHS": ";".join(context.code_targets)}
    why = f"Composable Kernel's kernels for {', '.join(context.code_targets)}"
    return compiled(context, replace(choice, why=why), _large_build(recipe, env))


def _triton(context: Context, choice: Choice, recipe: WheelBuild) -> Choice:
    if context.machine.windows and "triton" not in context.chosen:  # on Linux, torch brings its own
        raise Unsuitable("needs-component", "flash-attn needs triton on AMD GPUs", "add triton to the stack")
    why = f"the Triton backend, because Composable Kernel does not support {', '.join(context.code_targets)}"
    # flash-attn reads this variable at import too. Triton compiles a launcher in C.
    choice = replace(choice, why=why, env=_TRITON, tools=context.require("C compiler"), needs_python_headers=True)
    return from_source(context, choice, replace(recipe, env={**recipe.env, **_TRITON, "BUILD_TARGET": "rocm"}))


def _large_build(recipe: WheelBuild, env: dict[str, str]) -> WheelBuild:
    return replace(recipe, env={**recipe.env, **env}, megabytes_per_job=MEGABYTES_PER_JOB, disk_megabytes=8000)
