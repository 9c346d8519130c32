"""Conditions on how a host and its GPUs are set up, and on what the GPUs are doing."""

from collections.abc import Iterator

from labrig.doctor.conditions.registry import condition
from labrig.doctor.facts import Facts, Unknown

_SMALL_SHARED_MEMORY_MB = 1024
_BUSY_MEMORY_MB = 1024


@condition("the program runs in a container")
def container(facts: Facts) -> Iterator[str]:
    if "container" in facts.clues:
        yield "the log is from a container"
    elif facts.host and facts.host.diagnostics and facts.diagnostics.container:
        yield f"the host is a container ({facts.diagnostics.container})"
    elif not facts.is_own_step:
        raise Unknown  # a user's job may have run in a container on this host


@condition("the host is a virtual machine")
def virtual_machine(facts: Facts) -> Iterator[str]:
    if facts.diagnostics.is_virtual_machine:
        yield "the host is a virtual machine"


@condition("the host's /dev/shm is under 1 GB")
def small_shared_memory(facts: Facts) -> Iterator[str]:
    if (size := facts.diagnostics.shared_memory_mb) is not None and size < _SMALL_SHARED_MEMORY_MB:
        yield f"/dev/shm has {size} MB"


@condition("a GPU is in MIG mode")
def mig(facts: Facts) -> Iterator[str]:
    if facts.host and facts.host.diagnostics:
        if facts.diagnostics.has_mig:
            yield "a GPU is in MIG mode"
    elif not facts.gpus or any(gpu.arch in ("sm_80", "sm_90", "sm_100", "sm_103", "sm_120") for gpu in facts.gpus):
        raise Unknown


@condition("the GPU is a vGPU")
def vgpu(facts: Facts) -> Iterator[str]:
    if facts.diagnostics.has_vgpu:
        yield "the GPU is a vGPU"


@condition("a GPU's compute mode allows only one process, or none")
def exclusive_mode(facts: Facts) -> Iterator[str]:
    return (f"a GPU's compute mode is {mode}" for mode in facts.diagnostics.compute_modes if mode != "Default")


@condition("the IOMMU translates a GPU's addresses")
def iommu(facts: Facts) -> Iterator[str]:
    if facts.diagnostics.iommu_translates:
        yield "the IOMMU translates a GPU's addresses"


@condition("NVIDIA's module is loaded, and nvidia_uvm is not")
def no_uvm(facts: Facts) -> Iterator[str]:
    if facts.probed.nvidia.loaded and not facts.diagnostics.has_uvm:
        yield "nvidia_uvm is not loaded"


@condition("the versions of AMD's firmware are known")
def amd_firmware(facts: Facts) -> Iterator[str]:
    yield from (f"the firmware package is {package}" for package in facts.diagnostics.firmware_packages)
    yield from (f"the GPU's MES firmware is {version}" for version in facts.diagnostics.mes_firmware)


@condition("other processes hold GPU memory")
def gpu_in_use(facts: Facts) -> Iterator[str]:
    if not facts.machine.activity:
        raise Unknown
    for address, gpu in facts.machine.activity.gpus.items():
        for process in gpu.processes:
            if (process.memory_mb or 0) >= _BUSY_MEMORY_MB:
                owner = f" of {process.user}" if process.user else ""
                yield f"{process.command or 'a process'}{owner} now holds {process.memory_mb} MB on {address}"
