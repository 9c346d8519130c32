"""Conditions on the system and its cards."""

from collections.abc import Iterator

from labrig.doctor.conditions.registry import condition
from labrig.doctor.facts import Facts, Unknown
from labrig.versions import numbers


@condition("the host runs Windows")
def windows(facts: Facts) -> Iterator[str]:
    if not facts.host and "windows" in facts.clues:
        yield "the log is from Windows"
    elif not facts.host and "linux" in facts.clues:
        return
    elif facts.machine.release.id == "windows":
        yield f"the host runs {facts.machine.release}"


@condition("the host is WSL2")
def wsl(facts: Facts) -> Iterator[str]:
    if "wsl" in facts.clues:
        yield "the log is from WSL2"
    elif facts.machine.wsl:
        yield f"the host is {facts.machine.release} under WSL2"


@condition("the host has a GPU")
def cards(facts: Facts) -> Iterator[str]:
    return (f"the host has {gpu}" for gpu in facts.gpus)


@condition("the host has no GPU")
def no_card(facts: Facts) -> Iterator[str]:
    if not facts.gpus:
        yield "the host has no GPU"


@condition("all of the host's GPUs are from AMD")
def amd_only(facts: Facts) -> Iterator[str]:
    if all(gpu.vendor == "amd" for gpu in facts.gpus):
        yield from (f"the host has {gpu}, and no NVIDIA GPU" for gpu in facts.gpus)


@condition("the GPU is from AMD")
def amd(facts: Facts) -> Iterator[str]:
    if "amd" in facts.clues:
        yield "the log is from an AMD GPU"
    elif not facts.gpus:
        raise Unknown
    else:
        yield from amd_only(facts)


@condition("the host has several GPUs")
def several_gpus(facts: Facts) -> Iterator[str]:
    if not facts.machine.cards:
        raise Unknown
    if len(facts.gpus) > 1:
        yield f"the host has {len(facts.gpus)} GPUs"


@condition("the GPU is older than Ampere (RTX 30, A100)")
def before_ampere(facts: Facts) -> Iterator[str]:
    if not facts.gpus:
        raise Unknown
    old = (gpu for gpu in facts.gpus if gpu.vendor == "nvidia" and gpu.arch and numbers(gpu.arch) < (80,))
    return (f"{gpu} is older than Ampere" for gpu in old)


@condition("the GPU is part of a Ryzen AI CPU (gfx1150 to gfx1153)")
def ryzen_ai(facts: Facts) -> Iterator[str]:
    return (f"the host has {gpu}" for gpu in facts.gpus if gpu.family == "rdna3_5")


@condition("the GPU is Blackwell (RTX 50, B200)")
def blackwell(facts: Facts) -> Iterator[str]:
    return (f"{gpu} is Blackwell" for gpu in facts.gpus if gpu.family == "blackwell")


@condition("the host has AMD's integrated graphics beside a discrete AMD GPU")
def integrated_beside_card(facts: Facts) -> Iterator[str]:
    amd_gpus = [gpu for gpu in facts.gpus if gpu.vendor == "amd"]
    # labrig supports nearly every discrete card that ROCm does, so a GPU of no family counts as an older APU.
    apus = [gpu for gpu in amd_gpus if gpu.integrated or not gpu.family]
    for card in (gpu for gpu in amd_gpus if gpu not in apus):
        number = f", which is device {card.selector}" if card.selector else ""
        yield from (f"{apu} is beside {card}{number}" for apu in apus)


@condition("the host's memory is known")
def memory(facts: Facts) -> Iterator[str]:
    yield f"the host has {facts.machine.ram_mb / 1024:.0f} GB of memory for {facts.machine.cpus} CPUs"


@condition("the CPU lacks AVX2 or AVX-512")
def narrow_processor(facts: Facts) -> Iterator[str]:
    flags = facts.probed.cpu_flags
    if facts.machine.processor != "x86_64":
        return
    if flags and (lacking := [flag for flag in ("avx2", "avx512f") if flag not in flags]):
        yield f"the CPU lacks {' and '.join(lacking)}"
