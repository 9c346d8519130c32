"""Chooses Ollama's backend for a host's cards, and the variables that restrict Ollama to that backend."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from labrig.api import Context, Refusal, Row, Unsuitable, numbers

from ..llama_cpp.vulkan import driver_tools
from ..torch.builds import override_target

_NATIVE = {"nvidia": "cuda", "amd": "rocm", "cpu": "cpu"}
# Left on, Vulkan would offer Ollama the cards that the settings leave out, and hide a broken CUDA or ROCm.
_WITHOUT_VULKAN = {"OLLAMA_VULKAN": "0"}


@dataclass(frozen=True)
class Backend:
    """An Ollama backend. `override` makes the cards report another target, so torch and llama.cpp must not see it."""

    name: str
    why: str
    env: Mapping[str, str]
    override: Mapping[str, str] = field(default_factory=dict)
    tools: tuple[str, ...] = ()


def choose_backend(context: Context, row: Row) -> Backend:
    backend = _backend(context, row)
    is_upstream_on_arm = context.machine.processor == "aarch64" and not context.source
    if is_upstream_on_arm and backend.name in ("rocm", "vulkan"):
        message = f"upstream's archive for aarch64 has no {backend.name} backend"
        raise Unsuitable("no-archive", message, "set ollama_backend: cpu, or set ollama_source to your own build")
    return backend


def _backend(context: Context, row: Row) -> Backend:
    asked = context.settings.pinned("ollama_backend")
    if context.vulkan_only and not asked:
        return _vulkan(context, f"because labrig has neither CUDA nor ROCm for {context.gpus[0]}")
    if context.vulkan_only and (context.vendor, asked) == ("amd", "rocm") and not context.source:
        raise Refusal(
            "wrong-backend", f"Ollama's ROCm libraries do not support {context.gpus[0]}", "set ollama_backend: vulkan"
        )
    native = _NATIVE.get(context.vendor)
    if asked not in (None, native, "cpu") and not (asked == "vulkan" and context.gpus):
        message = f"the {asked} backend needs a kind of GPU that the host does not have"
        raise Refusal("wrong-backend", message, "correct ollama_backend")
    match asked or native:
        case "cuda":
            return _cuda(context, row)
        case "rocm":
            return _rocm(context, row, is_asked_for=bool(asked))
        case "vulkan":
            return _vulkan(context, "as the settings ask")
    return Backend("cpu", "runs on the CPU", {**_WITHOUT_VULKAN, "OLLAMA_LLM_LIBRARY": "cpu"})


def _cuda(context: Context, row: Row) -> Backend:
    oldest_target, driver = min(map(numbers, context.targets)), context.driver.version
    enough = [version for target, version in row["oldest_driver"].items() if numbers(target) <= oldest_target]
    if driver and numbers(driver) < numbers(needed := min(enough, key=numbers)):
        message = f"Ollama's CUDA libraries need driver {needed} or newer for these GPUs, and the host has {driver}"
        raise Unsuitable(
            "driver-too-old", message, f"set driver_version to {needed} or later, or ollama_backend: vulkan"
        )
    return Backend("cuda", "with Ollama's own CUDA libraries", _WITHOUT_VULKAN)


def _rocm(context: Context, row: Row, *, is_asked_for: bool) -> Backend:
    why, listed = "with Ollama's own ROCm libraries", row["rocm_targets"][context.system.kind]
    if not (unlisted := [target for target in context.targets if target not in listed]):
        return Backend("rocm", why, _WITHOUT_VULKAN)
    if (gfx := override_target(context)) and gfx in listed:
        if (at_risk := _targets_that_hang(context)) and not (is_asked_for or _runs_rocm_already(context)):
            return _vulkan(context, f"because {', '.join(at_risk)} can hang when ROCm treats it as {gfx}")
        override = {"HSA_OVERRIDE_GFX_VERSION": f"{gfx[3:-2]}.{gfx[-2]}.{gfx[-1]}"}
        return Backend("rocm", f"{why}, which treat {', '.join(unlisted)} as {gfx}", _WITHOUT_VULKAN, override)
    if is_asked_for:
        return Backend("rocm", f"{why}, as the settings ask", _WITHOUT_VULKAN)
    return _vulkan(context, f"because Ollama's ROCm libraries do not list {', '.join(unlisted)} on this system")


def _targets_that_hang(context: Context) -> list[str]:
    at_risk = {target for family in context.catalogue.rows("families") for target in family.get("passes_badly", ())}
    return [target for target in context.targets if target in at_risk]


def _runs_rocm_already(context: Context) -> bool:
    """Return whether a generation uses ROCm. A live backend is kept until ollama_backend names another."""
    generations = context.installation.generations_of(context.environment).values()
    return any(generation.parts.get("ollama", {}).get("variant") == "rocm" for generation in generations)


def _vulkan(context: Context, reason: str) -> Backend:
    tools = context.require(*driver_tools(context))
    return Backend(
        "vulkan", f"with Vulkan, {reason}", {"OLLAMA_VULKAN": "1", "OLLAMA_LLM_LIBRARY": "vulkan"}, tools=tools
    )
