"""What torch can use on a host whose cards have neither CUDA nor ROCm."""

from labrig.api import Context, Problem

_XPU_INDEX = "https://download.pytorch.org/whl/xpu"


def why_on_the_cpu(context: Context) -> str:
    """Return why torch does not use the cards, as a clause to follow "because"."""
    gpu = context.gpus[0]
    if context.machine.processor != "x86_64":
        return f"torch has no {'XPU' if gpu.vendor == 'intel' else 'ROCm'} build for {context.machine.processor}"
    if gpu.vendor == "intel":
        return f"{gpu} needs torch's XPU build, which labrig does not install"
    ignored = ", and rocm_version does not change that" * bool(context.settings.pinned("rocm_version"))
    return f"ROCm does not officially support {gpu}{ignored}"


def cpu_note(context: Context) -> Problem:
    message = (
        f"torch and everything built on it runs on the CPU, because {why_on_the_cpu(context)}; "
        "llama.cpp and Ollama use the GPU through Vulkan"
    )
    remedy = "set torch_variant: cpu to accept that"
    if context.vendor == "intel" and context.machine.processor == "x86_64":
        install = f"`pip install torch torchvision torchaudio --index-url {_XPU_INDEX}`"
        remedy = f"for torch on the GPU, run {install} in a venv of your own; or {remedy}"
    return Problem("torch-on-cpu", message, remedy, needs_action=False)
