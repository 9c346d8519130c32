"""The CMake options that name a CPU's instruction sets, and the CPU flags that the resulting build needs."""

from collections.abc import Mapping

from labrig.api import Context, Refusal

# ggml does not declare these for MSVC, whose AVX2 brings the first two.
_NOT_FOR_MSVC = ("GGML_FMA", "GGML_F16C", "GGML_AMX")
_ARM_OPTION, _ALL_VARIANTS = "GGML_CPU_ARM_ARCH", "GGML_CPU_ALL_VARIANTS"
# The beginnings of the flags in /proc/cpuinfo that a native build can depend on.
_NATIVE_FLAGS = {
    "x86_64": ("avx", "amx", "sse", "bmi", "fma", "f16c"),
    "aarch64": ("asimd", "atomics", "bf16", "fphp", "i8mm", "lrcpc", "sha3", "sme", "sve"),
}


def instruction_options(context: Context, *, is_msvc: bool) -> dict[str, str]:
    """Return the options that turn on every instruction set that both ggml and the CPU have."""
    has_all = context.machine.cpu_flags.issuperset
    if context.machine.processor == "aarch64":
        if _is_on(context.settings["llama_cpp_options"].get(_ALL_VARIANTS) or ""):
            return {}  # or ggml would build every variant for this CPU
        extensions = [name for name, flags in _arm_extensions(context).items() if has_all(flags)]
        # No CPU has one of these extensions without Armv8.2.
        return {_ARM_OPTION: "+".join(["armv8.2-a" if extensions else "armv8-a", *extensions])}
    return {
        option: "ON" if has_all(flags) else "OFF"
        for option, flags in _x86_options(context).items()
        if not (is_msvc and option.startswith(_NOT_FOR_MSVC))
    }


def needed_cpu_flags(context: Context, options: Mapping[str, str]) -> tuple[str, ...]:
    """Return the CPU flags that a host must have to run the build."""
    machine = context.machine
    enabled = {name for name, value in options.items() if _is_on(value)}
    if _ALL_VARIANTS in enabled:
        return ()
    if machine.processor == "aarch64":
        flags_of, asked = _arm_extensions(context), set(options.get(_ARM_OPTION, "").split("+"))
    else:
        flags_of, asked = _x86_options(context), enabled
    flags = {flag for name in asked & flags_of.keys() for flag in flags_of[name]}
    if lacking := flags - machine.cpu_flags:
        message = f"llama_cpp_options asks for {', '.join(sorted(lacking))}, which the CPU lacks"
        raise Refusal("cpu-lacks-instructions", message, "remove that option from llama_cpp_options")
    if "GGML_NATIVE" in enabled:
        flags |= {flag for flag in machine.cpu_flags if flag.startswith(_NATIVE_FLAGS[machine.processor])}
    return tuple(sorted(flags))


def _is_on(value: str) -> bool:
    return value.upper() in ("ON", "TRUE", "YES", "Y", "1")


def _x86_options(context: Context) -> Mapping[str, list[str]]:
    return dict(context.catalogue.rows("ggml_instructions")[0]["options"])


def _arm_extensions(context: Context) -> Mapping[str, list[str]]:
    return dict(context.catalogue.rows("ggml_arm_extensions")[0]["extensions"])
