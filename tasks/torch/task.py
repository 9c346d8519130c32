"""PyTorch, with torchvision and torchaudio."""

from collections.abc import Iterator, Mapping

from labrig.api import Choice, Component, Context, Packages, Proof, Refusal, Settings, minor

from .builds import TORCH_PINS, Build, advice, choose_build, gfx_override
from .packages import COMPANIONS, FAMILY, OPTIONAL, is_in_default_index, packages
from .vulkan_only import why_on_the_cpu

BACKENDS = {"nvidia": "cuda", "amd": "hip", "cpu": "cpu"}
_TRANSFER_SECONDS = 120


class Torch(Component):
    name = "torch"
    pinned_by = TORCH_PINS

    def conflicts(self, settings: Settings) -> Iterator[tuple[str, str]]:
        if settings["torch_version"] == "existing" and not settings.pinned("python_path"):
            yield "torch_version", "`existing` expects python_path to name the interpreter that has torch"

    def follows(self, settings: Settings) -> dict[str, str]:
        if (version := settings.pinned("torch_version")) == "existing":
            return {}
        return dict.fromkeys(FAMILY, "") | ({"torch": f"=={version}.*"} if version else {})

    def choose(self, context: Context) -> Choice:
        if context.settings["torch_version"] == "existing":
            return _existing(context)
        release, variant = build = choose_build(context)
        backend, override = BACKENDS[variant["vendor"]], gfx_override(context, build)
        is_resolved = is_in_default_index(context, build)
        options = {"backend": backend, "companions": COMPANIONS, "optional": OPTIONAL}
        return Choice(
            "wheel",
            _why(context, build, override),
            release["version"],
            variant["name"],
            evidence=context.evidence(release, variant["name"], None if is_resolved else "documented"),
            install=packages(context, build),
            proof=_proof(context, options),
            precheck=_precheck(context, backend, variant.get("runtime")),
            wanted_tools=_wanted_tools(context, backend),
            python=release["python"],
            env={"HSA_OVERRIDE_GFX_VERSION": f"{override[3:-2]}.{override[-2]}.{override[-1]}"} if override else {},
            targets=(override,) if override else (),
            remarks=_remarks(context, backend),
            notes=advice(context, build),
            pin=build.pin(),
            facts=_facts(backend, variant.get("hip", variant.get("runtime")), release.get("triton")),
        )


def _proof(context: Context, options: Mapping[str, object]) -> Proof:
    is_on_gpu = options["backend"] != "cpu"
    # The proof has up to three stages, and each has its own limit.
    stage = {"backend": options["backend"], "seconds": _TRANSFER_SECONDS}
    together = Proof("between_gpus", stage, seconds=4 * _TRANSFER_SECONDS)
    return Proof(
        "torch", options, is_on_gpu, together=together if is_on_gpu and context.settings["multi_gpu_proof"] else None
    )


def _remarks(context: Context, backend: str) -> tuple[str, ...]:
    if backend == "cpu" or len(context.gpus) < 2 or not context.settings["multi_gpu_proof"]:
        return ()
    return (f"the proof includes a copy and an all-reduce between the {len(context.gpus)} GPUs",)


def _wanted_tools(context: Context, backend: str) -> tuple[str, ...]:
    """Return the tools that torch can do without. torch.compile needs a compiler, which on Windows takes gigabytes."""
    is_default_stack = context.settings["stack"] == "auto" and not context.machine.windows
    return ("libatomic",) * (backend == "hip") + context.system.compilers(None) * is_default_stack


def _precheck(context: Context, backend: str, runtime: str | None) -> Proof | None:
    """Return the check of GPU access, if any. On Windows, AMD's driver can be opened only through torch's libraries."""
    if backend == "cpu" or (backend == "hip" and context.machine.windows):
        return None
    return Proof("gpu_access", {"backend": backend, "runtime": runtime}, seconds=120)


def _facts(backend: str, runtime: str | None, triton: str | None) -> dict[str, str | None]:
    """Return what libraries need to know: `cuda`, `hip` or `cpu`; its release as torch reports it; torch's Triton."""
    return {"backend": backend, "runtime": runtime, "triton": triton}


def _why(context: Context, build: Build, override: str | None) -> str:
    targets = ", ".join(context.targets)
    if override:
        return f"the build has no kernels for {targets}, so ROCm treats the GPUs as {override}"
    if context.vulkan_only and build.variant["vendor"] == "cpu":
        return f"the CPU build, because {why_on_the_cpu(context)}"
    if build.pin() in context.pins:
        return "pinned by the lock"
    if build.variant["vendor"] == "cpu":
        return f"the CPU build, because {_why_cpu(context)}"
    driver = f" and driver {context.driver.version}" if context.vendor == "nvidia" else ""
    return f"the preferred build for {targets}{driver}"


def _why_cpu(context: Context) -> str:
    if context.gpus:
        return "torch_variant is cpu"
    return "gpu_vendor is cpu" if context.settings["gpu_vendor"] == "cpu" else "the host has no usable GPU"


def _existing(context: Context) -> Choice:
    base = context.named_interpreter()
    if not base or "torch" not in base.packages:
        message = "torch_version is existing, but python_path has no torch"
        raise Refusal("no-torch", message, "set python_path to a Python that has torch")
    backend, runtime = base.torch_backend or ("cpu", "")
    is_on_the_cpu = context.vulkan_only and (backend, context.vendor) != ("hip", "amd")
    if not context.gpus or is_on_the_cpu or context.settings["torch_variant"] == "cpu":
        backend = "cpu"
    elif backend != BACKENDS[context.vendor]:
        message = f"the torch of {base.path} is a {backend} build, and the host has {context.gpus[0]}"
        raise Refusal("wrong-torch", message, "change python_path, or set torch_variant: cpu")
    version = base.packages["torch"].partition("+")[0]
    variant = {"cuda": f"cu{runtime.replace('.', '')}", "hip": f"hip{minor(runtime)}", "cpu": "cpu"}[backend]
    present = [name for name in FAMILY if name in base.packages]
    return Choice(
        "keep",
        f"already installed in {base.path}",
        version,
        variant,
        evidence=context.evidence(context.catalogue.row("torch", version=version) or {}, variant, "documented"),
        install=Packages(constraints=tuple(f"{name}=={base.packages[name]}" for name in present), layered_on=base),
        proof=_proof(context, {"backend": backend, "companions": present[1:]}),
        precheck=_precheck(context, backend, runtime),
        remarks=_remarks(context, backend),
        facts=_facts(backend, runtime, base.packages.get("triton") or base.packages.get("triton-windows")),
    )
