"""Chooses llama.cpp's backends for a host, with what each needs from CMake and from the system."""

from dataclasses import dataclass, field, replace

from labrig.api import Context, Refusal, Step, ToolkitChoice, cuda_toolkit, rocm_toolkit, vulkan_sdk, within

from .vulkan import driver_tools

NAMES = ["cuda", "hip", "vulkan", "cpu"]
_NATIVE = {"nvidia": "cuda", "amd": "hip", "cpu": "cpu"}
_CUDA_LIBRARIES = ("bin/**/cudart64_*.dll", "bin/**/cublas64_*.dll", "bin/**/cublasLt64_*.dll")
# The driver has copies of these in System32, which Windows would take before any on PATH.
_HIP_LIBRARIES = ("bin/amdhip64*.dll", "bin/amd_comgr*.dll", "bin/rocm_kpack.dll")


class NoShaderCompiler(Refusal):
    """Raised when the Vulkan backend cannot be compiled on the host."""


@dataclass(frozen=True)
class Backend:
    """A backend to compile. `libraries` and `search_path` mean the same as in a CMakeBuild."""

    name: str
    why: str
    options: dict[str, str] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    tools: tuple[str, ...] = ()
    sdk: ToolkitChoice | None = None
    steps: tuple[Step, ...] = ()
    libraries: tuple[str, ...] = ()
    search_path: tuple[str, ...] = ()


def choose_backends(context: Context, oldest_hip: str) -> list[Backend]:
    settings, live = context.settings, context.live_pin.get("backend")
    if names := settings.pinned("llama_cpp_backend"):
        return [_backend(name, context, oldest_hip) for name in NAMES if name in names]
    if context.vulkan_only:
        return [_vulkan(context, f"because labrig has neither CUDA nor ROCm for {context.gpus[0]}")]
    must_be_native = settings.pinned("toolkit_path") or (context.vendor == "amd" and settings.pinned("rocm_install"))
    if live == "vulkan" and not must_be_native:
        return [_vulkan(context, "which is the live backend; set llama_cpp_backend to change it")]
    try:
        return [_backend(_NATIVE[context.vendor], context, oldest_hip)]
    except Refusal as refusal:
        if live or must_be_native:
            raise
        return [_vulkan(context, f"because {refusal}")]


def _backend(name: str, context: Context, oldest_hip: str) -> Backend:
    if name == "cpu":
        return Backend(name, "compiled for this CPU's instruction set")
    if name == "vulkan":
        return _vulkan(context, "as the settings ask")
    if name != _NATIVE.get(context.vendor):
        message = f"the {name} backend needs a kind of GPU that the host does not have"
        raise Refusal("wrong-backend", message, "correct llama_cpp_backend")
    if context.vulkan_only and not context.settings.pinned("toolkit_path"):
        remedy = "set llama_cpp_backend: vulkan, or set toolkit_path to a ROCm that supports the GPU"
        raise Refusal("wrong-backend", f"labrig has no ROCm for {context.gpus[0]}", remedy)
    return _cuda(context) if name == "cuda" else _hip(context, oldest_hip)


def _cuda(context: Context) -> Backend:
    torch = context.chosen.get("torch")
    sdk, targets = cuda_toolkit(context, torch.facts["runtime"] if torch else None), context.code_targets
    options = {
        "GGML_CUDA": "ON",
        "CMAKE_CUDA_ARCHITECTURES": ";".join(target.removeprefix("sm_") for target in targets),
        **context.system.cmake_compilers(sdk.toolkit),
    }
    if _cannot_decompress(context, sdk.toolkit.version):
        options["GGML_CUDA_COMPRESSION_MODE"] = "none"
    backend = Backend("cuda", f"compiled for {', '.join(targets)}, with {sdk}", options, sdk=sdk, steps=sdk.steps)
    if not context.machine.windows:
        return backend
    return replace(backend, env=context.system.toolkit_variables(sdk.toolkit), libraries=_CUDA_LIBRARIES)


def _cannot_decompress(context: Context, cuda: str) -> bool:
    """Return whether the driver is too old for ggml's compressed kernels, and would call them an invalid image."""
    row = context.catalogue.rows("cuda_compression")[0]
    return within(cuda, row["cuda"]) and bool(context.driver.too_old_for(row[context.system.kind]))


def _hip(context: Context, oldest: str) -> Backend:
    sdk, targets = rocm_toolkit(context, oldest), context.code_targets
    options = {"GGML_HIP": "ON", "GPU_TARGETS": ";".join(targets), **context.system.cmake_compilers(sdk.toolkit)}
    if context.source:
        options["AMDGPU_TARGETS"] = options["GPU_TARGETS"]  # the option's name in older trees
    backend = Backend("hip", f"compiled for {', '.join(targets)}, with {sdk}", sdk=sdk, steps=sdk.steps)
    if context.machine.windows:
        # OpenMP would need a DLL of LLVM's that ROCm lacks. rocBLAS must stay beside its kernels, and so is on PATH.
        options |= {"GGML_OPENMP": "OFF", "CMAKE_C_FLAGS": "-Wno-error=incompatible-pointer-types"}
        env, programs = context.system.toolkit_variables(sdk.toolkit), context.system.path(sdk.toolkit.path, "bin")
        return replace(backend, options=options, env=env, libraries=_HIP_LIBRARIES, search_path=(programs,))
    options["CMAKE_HIP_ARCHITECTURES"] = options["GPU_TARGETS"]  # older trees do not set this themselves
    # A distribution's ROCm is found unaided, and with ROCM_PATH=/usr its compiler loses the device libraries.
    env = {} if sdk.toolkit.path == "/usr" else dict.fromkeys(("ROCM_PATH", "HIP_PATH"), sdk.toolkit.path)
    return replace(backend, options=options, env=env)


def _vulkan(context: Context, reason: str) -> Backend:
    backend = Backend("vulkan", f"with Vulkan, {reason}", {"GGML_VULKAN": "ON"})
    if context.machine.windows:
        sdk = vulkan_sdk(context)
        return replace(backend, env={"VULKAN_SDK": sdk.toolkit.path}, steps=sdk.steps)
    if context.system.lacks(["glslc"]) and context.catalogue.row("systems_without_glslc", system=context.system.base):
        message = f"{context.machine.release} has no package of glslc, which compiles the Vulkan backend"
        raise NoShaderCompiler("no-glslc", message, "install LunarG's Vulkan SDK, which has glslc")
    return replace(backend, tools=context.require("glslc", "Vulkan headers", "SPIR-V headers", *driver_tools(context)))
