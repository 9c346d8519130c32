"""llama.cpp from upstream's release archives, for a site that compiles nothing or a host that cannot compile."""

from labrig.api import BinaryArchive, Choice, Context, Proof, Refusal, Row, Source, Unsuitable, within

from .vulkan import cards_to_prove, driver_tools

_REMEDY = "set build_policy: prebuilt-first to compile llama.cpp"
# A GPU host gets the CPU archive only on request.
_BACKENDS = {"nvidia": ["cuda", "vulkan"], "amd": ["vulkan"], "intel": ["vulkan"], "cpu": ["cpu"]}
_TOOLS = {"linux": ("OpenMP runtime", "OpenSSL library"), "windows": ("VC++ runtime",)}


def archive_choice(context: Context, release: Row, cannot_compile: str = "") -> Choice:
    """Return the choice of an archive. `cannot_compile` is the reason, if the site would have allowed a compile."""
    reason = cannot_compile or "build_policy is prebuilt-only"
    try:
        row, rejections = _archive(context, release, reason)
    except Unsuitable as refusal:
        if cannot_compile:
            raise Refusal("no-glslc", str(refusal), "install LunarG's Vulkan SDK, which has glslc") from None
        raise
    backend = row["backend"]
    recipe = BinaryArchive(
        tuple(Source.archive(f"{row['url']}/{file}") for file in row["files"]),
        "llama-server",
        in_top_folders=context.system.kind == "linux",
        gpu_library="*ggml-cuda.*" if backend == "cuda" else "",
        targets=tuple(context.code_targets) if backend == "cuda" else (),
        disk_megabytes=3000 if backend == "cuda" else 300,
    )
    tools = list(_TOOLS[context.system.kind])
    if backend == "vulkan" and not context.machine.windows:
        tools += ["Vulkan loader", *driver_tools(context)]
    options = {"backends": [backend], "fork": False, "operations": False}
    options |= cards_to_prove(context) if backend == "vulkan" else {}
    return Choice(
        "download",
        "; ".join([f"upstream's {row['files'][0]}, because {reason}", *rejections[:1]]),
        release["version"],
        backend,
        evidence="documented",
        install=recipe,
        proof=Proof("llama_cpp", options, per_gpu=backend == "cuda", seconds=900),
        tools=context.require(*tools),
        pin={"archive": backend, "version": release["version"], "commit": release["commit"]},
    )


def _archive(context: Context, release: Row, reason: str) -> tuple[Row, list[str]]:
    """Return the best archive, and the reasons why the archives of preferred backends were rejected."""
    asked = context.settings.pinned("llama_cpp_backend")
    if asked and len(asked) > 1:
        raise Unsuitable("not-prebuilt", "each of upstream's archives has only one backend", _REMEDY)
    rows = context.catalogue.rows("llama_cpp_archives", version=release["version"], system=context.system.kind)
    rows = [row for row in rows if row.get("processor", "x86_64") == context.machine.processor]
    backends = asked or _BACKENDS[context.vendor]
    errors: list[str] = []
    for row in (row for backend in backends for row in rows if row["backend"] == backend):
        if not (error := _archive_error(context, row)):
            return row, errors if row["backend"] != backends[0] else []
        errors.append(f"{row['files'][0]} {error}")
    message = "; ".join(errors[-2:]) or f"labrig knows no {' or '.join(backends)} archive of {release['version']}"
    raise Unsuitable("not-prebuilt", f"{reason}, and {message}", _REMEDY)


def _archive_error(context: Context, row: Row) -> str | None:
    if "libc" in row and not within(context.machine.libc, row["libc"]):
        return f"needs glibc {row['libc']}, and the host has {context.machine.libc}"
    if row["backend"] == "vulkan" and len(context.vulkan_gpus) < len(context.gpus):
        return "cannot use an Instinct GPU, which has no Vulkan driver"
    if row["backend"] != "cuda":
        return None
    if context.vendor != "nvidia":
        return "needs an NVIDIA GPU"
    has_machine_code = set(context.targets) <= set(row["targets"])
    if not (oldest := row["driver"] if has_machine_code else row.get("driver_for_ptx")):
        return f"has no machine code for {', '.join(context.targets)}"
    return context.driver.too_old_for(oldest)
